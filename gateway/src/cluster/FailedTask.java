package drover;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.v2.LogParams;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.YarnClient;

/** The attempt that failed an application: its name, its stack trace, and the end of its log. */
class FailedTask {
  private static final int LOG_BYTES = 16 << 10;

  /** As much of a Tez master's log is searched for the attempt. */
  private static final int MASTER_BYTES = 8 << 20;

  /** Where no task has failed, or none can be found, YARN's own words stand in. */
  String name = "the application master";

  String trace;
  String log;

  private String lastWords = "";
  private final ContainerLogs logs;
  private final ApplicationReport report;

  FailedTask(Configuration conf, YarnClient yarn, ApplicationId id, String tezTask)
      throws Exception {
    report = yarn.getApplicationReport(id);
    logs = new ContainerLogs(conf, yarn, report);
    trace = log = report.getDiagnostics();
    try {
      if (tezTask.isEmpty()) inMapReduce(conf, yarn);
      else inTez(yarn, tezTask);
    } catch (Exception error) {
      log =
          (trace + "\nThe task's log cannot be fetched: " + String.valueOf(error).split("\n")[0])
              .trim();
    }
    trace = trace.replaceFirst("^\\s*\\[[-\\d :.]+]", "");
    Matcher exit =
        Pattern.compile("(?s)Exception from container-launch.*?Exit code: (\\d+)").matcher(trace);
    // YARN's own first line does not say even that.
    if (exit.find())
      trace =
          "the JVM of " + name + " exited with code " + exit.group(1) + lastWords + "\n" + trace;
  }

  private void inMapReduce(Configuration conf, YarnClient yarn) throws Exception {
    Matcher task = Pattern.compile("Task failed task_(\\w+)").matcher(trace);
    if (!task.find()) {
      log = tails(master(yarn).toString(), null, "syslog");
      return;
    }
    name = "task_" + task.group(1);
    // Neither YARN nor the client is told why its last attempt failed, but the history server
    // knows.
    JobID id = JobID.forName(report.getApplicationId().toString().replace("application", "job"));
    Cluster cluster = new Cluster(conf);
    try {
      Job job = cluster.getJob(id);
      TaskAttemptID attempt = lastFailure(job);
      name = attempt.toString();
      trace = String.join("\n", job.getTaskDiagnostics(attempt));
      LogParams place = cluster.getLogParams(id, attempt);
      log = tails(place.getContainerId(), place.getNodeId(), "syslog");
    } finally {
      cluster.close();
    }
  }

  private TaskAttemptID lastFailure(Job job) throws Exception {
    TaskAttemptID found = TaskAttemptID.forName(name.replace("task", "attempt") + "_0");
    TaskCompletionEvent[] events;
    for (int from = 0;
        (events = job.getTaskCompletionEvents(from, 1000)).length > 0;
        from += events.length) {
      for (TaskCompletionEvent event : events) {
        TaskAttemptID attempt = event.getTaskAttemptId();
        boolean hasFailed = event.getStatus().name().endsWith("FAILED");
        if (hasFailed && attempt.getTaskID().equals(found.getTaskID())) found = attempt;
      }
    }
    return found;
  }

  /** Only its master's log tells where Tez ran an attempt. */
  private void inTez(YarnClient yarn, String task) throws Exception {
    name = task;
    String[] parts = task.split("_");
    ContainerId master = master(yarn);
    String node = yarn.getContainerReport(master).getAssignedNode().toString();
    String file = String.join("_", "syslog_dag", parts[1], parts[2], parts[3]);
    String history = logs.tail(master.toString(), node, file, MASTER_BYTES);
    String attempt = task.replace("task", "attempt") + "_\\d+";
    name = search(history, "taskAttemptId=(" + attempt + "), .*?status=FAILED").group(1);
    Matcher start =
        search(history, "taskAttemptId=" + name + ", .*?containerId=(\\w+), nodeId=([^,\\s]+)");
    log = tails(start.group(1), start.group(2), "syslog_" + name);
  }

  private static Matcher search(String history, String pattern) throws IOException {
    Matcher found = Pattern.compile(pattern).matcher(history);
    if (!found.find()) throw new IOException("the log of Tez does not say where it ran");
    return found;
  }

  private ContainerId master(YarnClient yarn) throws Exception {
    return yarn.getApplicationAttemptReport(report.getCurrentApplicationAttemptId())
        .getAMContainerId();
  }

  private String tails(String container, String node, String ownLog) throws Exception {
    StringBuilder text = new StringBuilder();
    for (String file : new String[] {ownLog, "stdout", "stderr"}) {
      String tail = logs.tail(container, node, file, LOG_BYTES);
      if (tail.isEmpty()) continue;
      text.append("== ").append(file).append(" ==\n").append(tail).append("\n");
      if (!file.equals(ownLog))
        lastWords = ", after printing: " + tail.substring(tail.lastIndexOf('\n') + 1);
    }
    return text.toString();
  }
}
