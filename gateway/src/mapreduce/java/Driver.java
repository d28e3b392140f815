package drover.mapreduce;

import static drover.mapreduce.Stage.KEY;
import static drover.mapreduce.Stage.VALUE;
import static org.apache.hadoop.mapreduce.MRJobConfig.COMBINE_CLASS_ATTR;
import static org.apache.hadoop.mapreduce.MRJobConfig.MAP_CLASS_ATTR;
import static org.apache.hadoop.mapreduce.MRJobConfig.REDUCE_CLASS_ATTR;

import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;

/** Drover's own driver: one job, from lines of text to lines of text. */
final class Driver {

  private Driver() {}

  static void submit(Program program, Request request) throws Exception {
    Stages stages = new Stages(program, request);
    JobConf job = new JobConf();
    if (job.getJobName().isEmpty()) {
      job.setJobName(request.get("name"));
    }
    if (request.get("reduces") == null) {
      job.setNumReduceTasks(stages.reducer == null ? 0 : Math.max(1, job.getNumReduceTasks()));
    }

    boolean isOldApi = stages.mapper.isOldApi;
    set(job, isOldApi ? "mapred.mapper.class" : MAP_CLASS_ATTR, stages.mapper);
    if (job.getNumReduceTasks() > 0) {
      set(job, isOldApi ? "mapred.combiner.class" : COMBINE_CLASS_ATTR, stages.combiner);
      set(job, isOldApi ? "mapred.reducer.class" : REDUCE_CLASS_ATTR, stages.reducer);
      job.setUseNewReducer(!isOldApi);
      job.setMapOutputKeyClass(stages.shuffled(KEY));
      job.setMapOutputValueClass(stages.shuffled(VALUE));
    } else if (stages.reducer != null || stages.combiner != null) {
      Gateway.send(
          "warning",
          "the job has no reduces, so "
              + (stages.reducer != null ? stages.reducer : stages.combiner)
              + " does not run");
    }

    // Both APIs keep their paths under the same keys.
    FileInputFormat.setInputPaths(
        job, request.all("input").stream().map(Path::new).toArray(Path[]::new));
    FileOutputFormat.setOutputPath(job, new Path(request.get("output")));
    job.setBoolean(Lines.LITERAL_PATHS, true);
    Job.getInstance(job).submit();
  }

  private static void set(JobConf job, String key, Stage stage) {
    if (stage != null) {
      job.set(key, stage.type.getName());
    }
  }
}
