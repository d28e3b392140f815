package drover;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.LocalClientProtocolProvider;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.security.Credentials;

/**
 * Hadoop's local mode, with each job waiting for the one before. Pig's tasks keep their counters
 * and settings in static fields, so jobs that run side by side in one JVM take each other's.
 */
public class OneJobAtATime extends LocalClientProtocolProvider {
  private static final long PAUSE_NANOSECONDS = 1_000_000;

  /**
   * Of the script's latest job, unless that failed before it was submitted. Hadoop updates it in
   * place.
   */
  private static JobStatus latest;

  private static boolean isFirst;

  static synchronized void beginScript() {
    latest = null;
    isFirst = true;
  }

  /**
   * A job that began after a failure would be killed, and its tasks would run on into the next
   * script.
   */
  private static synchronized void awaitTurn() {
    while (latest != null && !latest.isJobComplete()) {
      LockSupport.parkNanos(PAUSE_NANOSECONDS);
    }
    if (!isFirst && (latest == null || latest.getState() != JobStatus.State.SUCCEEDED)) {
      throw new IllegalStateException("Failing ready job for -stop_on_failure");
    }
    latest = null;
    isFirst = false;
  }

  private static synchronized JobStatus follow(JobStatus job) {
    return latest = job;
  }

  @Override
  public ClientProtocol create(Configuration configuration) throws IOException {
    return new LocalJobRunner(configuration) {
      @Override
      public JobID getNewJobID() {
        awaitTurn();
        return super.getNewJobID();
      }

      @Override
      public JobStatus submitJob(JobID id, String folder, Credentials credentials)
          throws IOException {
        return follow(super.submitJob(id, folder, credentials));
      }
    };
  }
}
