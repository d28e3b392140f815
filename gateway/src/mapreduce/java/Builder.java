package drover.mapreduce;

import java.io.BufferedInputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.apache.hadoop.util.StringUtils;

/**
 * Builds program after program, and runs none of their code. Standard output is a socket, so it
 * carries the requests too. Each answer ends with `built` or `failed`.
 */
public final class Builder {

  private final Compiler compiler;

  private Builder(String classPath, String release) {
    compiler = new Compiler(classPath, release);
  }

  public static void main(String[] arguments) throws IOException {
    Gateway.claimOutput();
    InputStream requests = new BufferedInputStream(new FileInputStream(FileDescriptor.out));
    Request setup = new Request(requests);
    Builder builder = new Builder(setup.get("classPath"), setup.get("release"));
    while (true) {
      Request request = new Request(requests);
      try {
        Gateway.send("built", builder.build(request));
      } catch (Refusal refusal) {
        Gateway.fail(refusal.getMessage(), null);
      } catch (Throwable error) {
        String trace = StringUtils.stringifyException(error);
        Gateway.fail(Causes.explain(trace, name -> false), trace);
      }
    }
  }

  /**
   * Returns the binary names of the classes to run, by their keys in a request to {@link Launcher}.
   */
  private Map<String, String> build(Request request) throws IOException {
    Map<String, String> jars = request.pairs("jar");
    jars.forEach((path, name) -> Jars.check(new File(path), name));
    boolean hasSources = request.get("mapper") != null;
    if (hasSources) {
      compiler.compile(
          request.pairs("source"), request.all("extra"), new File(request.get("program")));
    }
    try (Program program = Program.toInspect(request)) {
      return hasSources
          ? new Stages(program, request).check()
          : MainClass.choose(program, jars.get(request.get("program")), request.get("mainClass"));
    }
  }
}
