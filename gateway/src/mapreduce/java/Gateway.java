package drover.mapreduce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** Sends the messages of `message.rs`, each as a line of JSON after a NUL, on standard output. */
final class Gateway {

  private static final OutputStream OUT = new FileOutputStream(FileDescriptor.out);
  private static final int TEXT_LIMIT = 64 << 10;

  private Gateway() {}

  /** Keeps whatever else prints from landing in the middle of a message. */
  static void claimOutput() {
    System.setOut(System.err);
  }

  static synchronized void send(String kind, Object content) {
    try {
      OUT.write(("\n\0" + json(object(kind, content)) + "\n").getBytes(UTF_8));
    } catch (IOException gatewayIsGone) {
      Runtime.getRuntime().halt(1);
    }
  }

  static void fail(String message, String detail) {
    send("failed", object("message", message, "detail", detail));
  }

  static Map<String, Object> object(Object... keysAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int at = 0; at < keysAndValues.length; at += 2) {
      object.put((String) keysAndValues[at], keysAndValues[at + 1]);
    }
    return object;
  }

  private static String json(Object value) {
    if (value instanceof Map) {
      return ((Map<?, ?>) value)
          .entrySet().stream()
              .map(it -> json(it.getKey()) + ":" + json(it.getValue()))
              .collect(joining(",", "{", "}"));
    }
    if (value instanceof Collection) {
      return ((Collection<?>) value).stream().map(Gateway::json).collect(joining(",", "[", "]"));
    }
    if (!(value instanceof String)) {
      return String.valueOf(value);
    }
    StringBuilder quoted = new StringBuilder("\"");
    ((String) value)
        .chars()
        .limit(TEXT_LIMIT)
        .forEach(
            c -> {
              quoted.append(
                  c < ' ' || c == '"' || c == '\\'
                      ? String.format("\\u%04x", c)
                      : String.valueOf((char) c));
            });
    return quoted.append('"').toString();
  }
}
