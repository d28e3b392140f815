package drover.mapreduce;

import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.util.StringUtils;

/**
 * Runs one program, as `hadoop jar` would, and then sees its jobs to their end. The gateway kills
 * the process at the first `failed`. Short of that, the last message is `ended`, or `stopped` after
 * a signal.
 */
public final class Launcher {

  private static final byte[] SEQUENCE_FILE = {'S', 'E', 'Q', 6};

  private final Request request;
  private final Program program;
  private final Thread main = Thread.currentThread();

  private Launcher(Request request) throws IOException {
    this.request = request;
    program = Program.toRun(request);
  }

  public static void main(String[] arguments) throws IOException {
    Gateway.claimOutput();
    try (InputStream request = new BufferedInputStream(new FileInputStream(arguments[0]))) {
      new Launcher(new Request(request)).run();
    }
  }

  private void run() {
    main.setContextClassLoader(program);
    try {
      Settings.install(program, request);
      Submissions.intercept(program, request);
      // Ahead of the hook that closes the file systems. The gateway has the time limit.
      ShutdownHookManager.get()
          .addShutdownHook(this::end, Integer.MAX_VALUE, Integer.MAX_VALUE, TimeUnit.SECONDS);
      if (request.get("mainClass") == null) {
        Driver.submit(program, request);
      } else {
        Class<?> mainClass = Class.forName(request.get("mainClass"), true, program);
        MainClass.mainOf(mainClass)
            .invoke(null, (Object) request.all("argument").toArray(new String[0]));
      }
      Follower.awaitAll();
    } catch (Throwable error) {
      fail(error instanceof InvocationTargetException ? error.getCause() : error);
    }
  }

  private void fail(Throwable error) {
    if (error instanceof Refusal) {
      Gateway.fail(error.getMessage(), null);
    } else {
      String trace = StringUtils.stringifyException(error);
      Gateway.fail(Causes.explain(trace, program::owns), trace);
    }
  }

  private void end() {
    Thread.currentThread().setContextClassLoader(program);
    for (Map.Entry<Thread, StackTraceElement[]> thread : Thread.getAllStackTraces().entrySet()) {
      StackTraceElement[] frames = thread.getValue();
      if (LocalTasks.isTask(frames)
          && Arrays.toString(frames).contains("java.lang.Runtime.exit(")) {
        Gateway.fail(
            Causes.place(frames, program::owns)
                + "a task called System.exit, and so did not finish",
            null);
        return;
      }
      if (thread.getKey().getName().equals("SIGTERM handler")) {
        String task = LocalTasks.place(program);
        Gateway.send(
            "stopped", task.isEmpty() ? Causes.place(main.getStackTrace(), program::owns) : task);
        return;
      }
    }
    try {
      Follower.awaitAll();
      Gateway.send(
          "ended", Gateway.object("lacksOutput", request.get("output") != null && !checkOutput()));
    } catch (Throwable error) {
      fail(error);
    }
  }

  /** Returns whether there is any. */
  private boolean checkOutput() throws IOException {
    Path output = new Path(request.get("output"));
    FileSystem files = output.getFileSystem(new Configuration());
    if (!files.exists(output)) {
      return false;
    }
    for (FileStatus file : files.listStatus(output, it -> it.getName().matches("part-(.-)?0+"))) {
      if (file.isFile() && file.getLen() >= SEQUENCE_FILE.length) {
        byte[] start = new byte[SEQUENCE_FILE.length];
        try (FSDataInputStream in = files.open(file.getPath())) {
          in.readFully(start);
        }
        if (Arrays.equals(start, SEQUENCE_FILE)) {
          throw new Refusal(
              "the program wrote sequence files, and its rows are read as text: use"
                  + " TextOutputFormat");
        }
      }
    }
    return true;
  }
}
