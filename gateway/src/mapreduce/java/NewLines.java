package drover.mapreduce;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;

/** {@link Lines} for the `mapreduce` API. */
public class NewLines extends TextInputFormat {

  @Override
  protected List<FileStatus> listStatus(JobContext job) throws IOException {
    JobConf settings = (JobConf) job.getConfiguration();
    return settings.getBoolean(Lines.LITERAL_PATHS, false)
        ? Arrays.asList(new Lines().listStatus(settings))
        : super.listStatus(job);
  }

  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException {
    if (job.getConfiguration().get(Lines.MAPS) == null) {
      return super.getSplits(job);
    }
    List<InputSplit> splits = new ArrayList<>();
    for (org.apache.hadoop.mapred.FileSplit split :
        Shares.splits(listStatus(job), job.getConfiguration(), file -> isSplitable(job, file))) {
      splits.add(
          new FileSplit(
              split.getPath(), split.getStart(), split.getLength(), split.getLocations()));
    }
    return splits;
  }

  @Override
  public RecordReader<LongWritable, Text> createRecordReader(
      InputSplit unused, TaskAttemptContext task) {
    if (task.getConfiguration().get(Lines.MAPS) == null) {
      return super.createRecordReader(unused, task);
    }
    return new RecordReader<LongWritable, Text>() {
      private final LongWritable offset = new LongWritable();
      private final Text line = new Text();
      private org.apache.hadoop.mapred.RecordReader<LongWritable, Text> reader;

      @Override
      public void initialize(InputSplit split, TaskAttemptContext context) throws IOException {
        JobConf job = new JobConf(context.getConfiguration());
        reader =
            new Lines()
                .getRecordReader(
                    new org.apache.hadoop.mapred.FileSplit((FileSplit) split), job, Reporter.NULL);
      }

      @Override
      public boolean nextKeyValue() throws IOException {
        return reader.next(offset, line);
      }

      @Override
      public LongWritable getCurrentKey() {
        return offset;
      }

      @Override
      public Text getCurrentValue() {
        return line;
      }

      @Override
      public float getProgress() throws IOException {
        return reader == null ? 0 : reader.getProgress();
      }

      @Override
      public void close() throws IOException {
        if (reader != null) {
          reader.close();
        }
      }
    };
  }
}
