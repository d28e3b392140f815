package drover.mapreduce;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/** Follows one job to its end, whatever its driver does, and reports it. */
final class Follower {

  /** Those of the jobs that have not been reported yet. */
  private static final Map<String, Follower> ALL = new ConcurrentHashMap<>();

  private static final int LOCAL_PAUSE_MILLIS = 20;
  private static final int CLUSTER_PAUSE_MILLIS = 500;
  private static final int EVENTS_PER_CALL = 1000;

  private final JobID id;
  private final ClientProtocol client;
  private final JobConf job;
  private final Program program;
  private final boolean isLocal;
  private final CountDownLatch reported = new CountDownLatch(1);
  private long percent;

  private Follower(JobID id, ClientProtocol client, JobConf job, Program program) {
    this.id = id;
    this.client = client;
    this.job = job;
    this.program = program;
    isLocal = client instanceof LocalJobRunner;
  }

  static void start(JobID id, ClientProtocol client, JobConf job, Program program) {
    Follower follower = new Follower(id, client, job, program);
    ALL.put(id.toString(), follower);
    Gateway.send("log", "Running " + follower + " as " + id);
    if (!follower.isLocal) {
      Gateway.send("application", id.toString().replaceFirst("job", "application"));
    }
    Thread thread = new Thread(follower::poll, "drover " + id);
    thread.setDaemon(true);
    thread.start();
  }

  /**
   * A job is reported before its driver learns that it has ended, so a task's exception comes
   * before the driver's.
   */
  static void observe(JobStatus status) {
    Follower follower = ALL.get(String.valueOf(status.getJobID()));
    if (follower != null) {
      follower.update(status);
    }
  }

  static void awaitAll() throws InterruptedException {
    while (!ALL.isEmpty()) {
      for (Follower follower : ALL.values()) {
        follower.reported.await();
      }
    }
  }

  private void poll() {
    try {
      while (!reported.await(
          isLocal ? LOCAL_PAUSE_MILLIS : CLUSTER_PAUSE_MILLIS, TimeUnit.MILLISECONDS)) {
        // On a cluster, the client has retried before it throws.
        update(client.getJobStatus(id));
        if (isLocal) {
          LocalTasks.check(job.getLong(MRJobConfig.TASK_TIMEOUT, 600_000), program);
        }
      }
    } catch (Throwable error) {
      if (reported.getCount() > 0) {
        Gateway.fail("cannot learn how " + this + " ended: " + error, null);
      }
    }
  }

  private synchronized void update(JobStatus status) {
    if (reported.getCount() == 0) {
      return;
    }
    float maps = status.getMapProgress();
    long now =
        Math.round(
            100 * (job.getNumReduceTasks() == 0 ? maps : (maps + status.getReduceProgress()) / 2));
    if (now > percent) {
      percent = now;
      Gateway.send("progress", Math.min(1, percent / 100.0));
    }
    if (status.isJobComplete()) {
      sendCounters();
      if (status.getState() != JobStatus.State.SUCCEEDED) {
        fail(status);
      }
      ALL.remove(id.toString());
      reported.countDown();
    }
  }

  private void sendCounters() {
    List<Object> list = new ArrayList<>();
    try {
      Counters counters = client.getJobCounters(id);
      for (CounterGroup group : counters == null ? new Counters() : counters) {
        for (Counter counter : group) {
          list.add(
              Gateway.object(
                  "group",
                  group.getDisplayName(),
                  "name",
                  counter.getDisplayName(),
                  "value",
                  counter.getValue()));
        }
      }
    } catch (Exception error) {
      Gateway.send("warning", "the counters of " + this + " are not known: " + error.getMessage());
    }
    // By now, the count of maps is that of the splits.
    Gateway.send(
        "counters",
        Gateway.object(
            "id",
            id.toString(),
            "name",
            job.getJobName(),
            "maps",
            job.getNumMapTasks(),
            "reduces",
            job.getNumReduceTasks(),
            "counters",
            list));
  }

  private void fail(JobStatus status) {
    if (status.getState() == JobStatus.State.KILLED) {
      Gateway.fail(this + " was killed", status.getFailureInfo());
      return;
    }
    String trace;
    try {
      trace = isLocal ? LocalTasks.awaitTrace() : taskDiagnostics();
    } catch (IOException | InterruptedException unknown) {
      trace = null;
    }
    if (trace == null) {
      trace = isLocal ? "Hadoop gives no reason why " + this + " failed" : status.getFailureInfo();
    }
    Gateway.fail(Causes.explain(trace, program::owns), this + " failed: " + trace);
  }

  /** Those of the last attempt that failed. */
  private String taskDiagnostics() throws IOException, InterruptedException {
    TaskCompletionEvent last = null;
    TaskCompletionEvent[] events;
    for (int from = 0;
        (events = client.getTaskCompletionEvents(id, from, EVENTS_PER_CALL)).length > 0;
        from += events.length) {
      for (TaskCompletionEvent event : events) {
        if (event.getStatus() == TaskCompletionEvent.Status.FAILED
            || event.getStatus() == TaskCompletionEvent.Status.TIPFAILED) {
          last = event;
        }
      }
    }
    return last == null
        ? null
        : String.join("\n", client.getTaskDiagnostics(last.getTaskAttemptId()));
  }

  @Override
  public String toString() {
    return job.getJobName().isEmpty() ? "the job" : "the job `" + job.getJobName() + "`";
  }
}
