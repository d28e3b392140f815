package drover;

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
  String name = "application master";
  String trace;
  String log;

  private final ContainerLogs logs;
  private final ApplicationReport report;

  FailedTask(Configuration conf, YarnClient yarn, ApplicationId id, String tezTask) throws Exception {
    report = yarn.getApplicationReport(id);
    logs = new ContainerLogs(conf, yarn, report);
    trace = log = report.getDiagnostics();
    try {
      if (tezTask.isEmpty()) inMapReduce(conf);
      else inTez(yarn, tezTask);
    } catch (Exception error) {
      log = (trace + "\nThe task's log cannot be fetched: " + String.valueOf(error).split("\n")[0]).trim();
    }
  }

  private void inMapReduce(Configuration conf) throws Exception {
    // With one attempt a task, only the history server knows why it failed.
    Matcher task = Pattern.compile("Task failed task_(\\w+)").matcher(trace);
    if (!task.find()) return;
    name = "task_" + task.group(1);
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
    for (int from = 0; (events = job.getTaskCompletionEvents(from, 1000)).length > 0; from += events.length) {
      for (TaskCompletionEvent event : events) {
        TaskAttemptID attempt = event.getTaskAttemptId();
        if (attempt.getTaskID().equals(found.getTaskID()) && event.getStatus().name().endsWith("FAILED")) found = attempt;
      }
    }
    return found;
  }

  /** Only its master's log tells where Tez ran an attempt. */
  private void inTez(YarnClient yarn, String task) throws Exception {
    name = task;
    String[] parts = task.split("_");
    ContainerId master = yarn.getApplicationAttemptReport(report.getCurrentApplicationAttemptId()).getAMContainerId();
    String node = yarn.getContainerReport(master).getAssignedNode().toString();
    String history = logs.tail(master.toString(), node, String.join("_", "syslog_dag", parts[1], parts[2], parts[3]), MASTER_BYTES);
    String attempt = task.replace("task", "attempt") + "_\\d+";
    Matcher found = Pattern.compile(
        "(?s)taskAttemptId=(" + attempt + "), [^\n]*?status=FAILED.*?containerId=(\\w+), nodeId=([^,]+),").matcher(history);
    if (!found.find()) throw new IllegalStateException("the log of Tez does not say where it ran");
    name = found.group(1);
    log = tails(found.group(2), found.group(3), "syslog_" + name);
  }

  private String tails(String container, String node, String ownLog) throws Exception {
    StringBuilder text = new StringBuilder();
    for (String file : new String[] {ownLog, "stdout", "stderr"}) {
      String tail = logs.tail(container, node, file, LOG_BYTES);
      if (!tail.isEmpty()) text.append("== ").append(file).append(" ==\n").append(tail).append("\n");
    }
    return text.toString();
  }
}
