package drover;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.InputStream;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.pig.JVMReuseImpl;
import org.apache.pig.PigRunner;
import org.apache.pig.impl.PigContext;
import org.joda.time.DateTimeZone;

/**
 * Runs Pig with the same arguments once for each byte that the gateway sends, and ends each run
 * with a line on both outputs: a NUL, `exit` and the code. Standard output is a socket, so it
 * carries those bytes too.
 */
public class WarmPig {
  public static void main(String[] arguments) {
    try (InputStream requests = new FileInputStream(FileDescriptor.out)) {
      while (requests.read() >= 0) {
        String end = "\n\0exit " + run(arguments);
        System.out.println(end);
        System.err.println(end);
      }
    } catch (Throwable error) {
      error.printStackTrace();
    }
    Runtime.getRuntime().halt(1);
  }

  private static int run(String[] arguments) throws Exception {
    OneJobAtATime.beginScript();
    // Most of a script's state belongs to its thread.
    FutureTask<Integer> script =
        new FutureTask<>(() -> PigRunner.run(arguments, null).getReturnCode());
    new Thread(script, "script").start();
    int code = script.get();

    new JVMReuseImpl().cleanupStaticData();
    DateTimeZone.setDefault(DateTimeZone.UTC);
    ((Closeable) PigContext.getClassLoader()).close();
    FileSystem.closeAll();
    // Each holds on to all of a script's plans.
    ShutdownHookManager.get().clearShutdownHooks();
    return code;
  }
}
