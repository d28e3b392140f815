package drover.mapreduce;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.hadoop.util.StringUtils;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;

/** Local mode tells only its log why a job failed, and that a task still makes progress. */
final class LocalTasks extends AppenderSkeleton {

  private static final CountDownLatch TRACED = new CountDownLatch(1);
  private static final String TASK_CLASSES = "org\\.apache\\.hadoop\\.mapred\\.(Map|Reduce)Task.*";
  private static final int TRACE_SECONDS = 10;
  private static volatile String trace;

  /** Whether the job's state tells of that failure. */
  private static volatile boolean isAnnounced;

  private static volatile long lastSign;

  static void listen() {
    lastSign = System.nanoTime();
    attach();
  }

  /** Undoes whatever a driver has done to silence that one logger. */
  private static synchronized void attach() {
    Logger logger = Logger.getLogger(LocalJobRunner.class);
    if (logger.getAppender("drover") == null) {
      LocalTasks appender = new LocalTasks();
      appender.setName("drover");
      logger.addAppender(appender);
    }
    logger.setLevel(Level.INFO);
    logger.setAdditivity(false);
    if (logger.getLoggerRepository().isDisabled(Level.INFO_INT)) {
      logger.getLoggerRepository().setThreshold(Level.INFO);
    }
  }

  @Override
  protected void append(LoggingEvent event) {
    lastSign = System.nanoTime();
    if (event.getThrowableInformation() != null && trace == null) {
      isAnnounced = event.getLevel() == Level.WARN;
      Throwable error = event.getThrowableInformation().getThrowable();
      trace =
          StringUtils.stringifyException(
              error.getClass() == Exception.class && error.getCause() != null
                  ? error.getCause()
                  : error);
      TRACED.countDown();
    }
  }

  /** The log comes a moment after the job's state. */
  static String awaitTrace() throws InterruptedException {
    TRACED.await(TRACE_SECONDS, TimeUnit.SECONDS);
    return trace;
  }

  static void check(long timeoutMillis, Program program) {
    attach();
    // A job whose output format cannot be created stays running for ever.
    if (trace != null && !isAnnounced) {
      Gateway.fail(Causes.explain(trace, program::owns), trace);
    }
    if (timeoutMillis > 0
        && TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastSign) > timeoutMillis) {
      Gateway.fail(place(program) + Causes.stalled(timeoutMillis / 1000), null);
    }
  }

  static boolean isTask(StackTraceElement[] frames) {
    return Arrays.stream(frames).anyMatch(it -> it.getClassName().matches(TASK_CLASSES));
  }

  /** Where in the program a task is now. */
  static String place(Program program) {
    return Thread.getAllStackTraces().values().stream()
        .filter(LocalTasks::isTask)
        .map(frames -> Causes.place(frames, program::owns))
        .max(String::compareTo)
        .orElse("");
  }

  @Override
  public boolean requiresLayout() {
    return false;
  }

  @Override
  public void close() {}
}
