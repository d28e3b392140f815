package drover.mapreduce;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the gateway asks for: texts by key. `request.rs` writes it. */
final class Request {

  private final Map<String, List<String>> texts = new LinkedHashMap<>();

  Request(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    for (String key = text(in); !key.isEmpty(); key = text(in)) {
      texts.computeIfAbsent(key, absent -> new ArrayList<>()).add(text(in));
    }
  }

  private static String text(DataInputStream in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return new String(bytes, UTF_8);
  }

  List<String> all(String key) {
    return texts.getOrDefault(key, Collections.emptyList());
  }

  /** Null if there is none. */
  String get(String key) {
    return all(key).isEmpty() ? null : all(key).get(0);
  }

  Integer number(String key) {
    return get(key) == null ? null : Integer.valueOf(get(key));
  }

  /** A later pair wins. */
  Map<String, String> pairs(String key) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (int at = 0; at < all(key).size(); at += 2) {
      pairs.put(all(key).get(at), all(key).get(at + 1));
    }
    return pairs;
  }
}
