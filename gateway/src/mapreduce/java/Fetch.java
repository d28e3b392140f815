package drover.mapreduce;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Map;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.StringUtils;

/**
 * Copies jars from Hadoop's file systems. It has a JVM of its own, so that a slow cluster holds up
 * no other build.
 */
public final class Fetch {

  @SuppressWarnings("deprecation") // An older Hadoop's commons-io has only this constructor.
  public static void main(String[] arguments) throws IOException {
    Gateway.claimOutput();
    Request request = new Request(Files.newInputStream(Paths.get(arguments[0])));
    Configuration settings = new Configuration();
    request.pairs("default").forEach(settings::set);
    long limit = Long.parseLong(request.get("limit"));
    for (Map.Entry<String, String> copy : request.pairs("copy").entrySet()) {
      String uri = copy.getValue();
      try {
        FileSystem files = new Path(uri).getFileSystem(settings);
        FileStatus jar = files.getFileStatus(new Path(uri));
        if (!jar.isFile() || jar.getLen() > limit) {
          String tooLarge = "larger than " + (limit >> 20) + " MiB";
          Gateway.fail("`" + uri + "` is " + (jar.isFile() ? tooLarge : "a folder"), null);
          return;
        }
        try (InputStream in = files.open(jar.getPath())) {
          Files.copy(new BoundedInputStream(in, jar.getLen()), Paths.get(copy.getKey()));
        }
      } catch (FileNotFoundException absent) {
        Gateway.fail("there is no file `" + uri + "`", null);
      } catch (IOException | RuntimeException error) {
        String trace = StringUtils.stringifyException(error);
        Gateway.fail("cannot read `" + uri + "`: " + Causes.explain(trace, name -> false), trace);
      }
    }
    Gateway.send("ended", Gateway.object("lacksOutput", false));
  }
}
