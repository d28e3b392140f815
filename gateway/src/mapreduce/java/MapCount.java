package drover.mapreduce;

import static org.apache.hadoop.mapreduce.MRJobConfig.INPUT_FORMAT_CLASS_ATTR;
import static org.apache.hadoop.mapreduce.lib.input.FileInputFormat.SPLIT_MAXSIZE;
import static org.apache.hadoop.mapreduce.lib.input.FileInputFormat.SPLIT_MINSIZE;

import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.DelegatingInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.util.ReflectionUtils;

/** Gives a job the maps that the step asks for. Hadoop's own setting for that is a hint at best. */
final class MapCount {

  private MapCount() {}

  static void apply(JobConf job, Request request) throws Exception {
    Integer maps = setsSplitSizes(job) ? null : request.number("maps");
    if (maps == null && !job.getBoolean(Lines.LITERAL_PATHS, false)) {
      return;
    }
    boolean isOldApi = !job.getUseNewMapper();
    Class<?> text =
        isOldApi ? org.apache.hadoop.mapred.TextInputFormat.class : TextInputFormat.class;
    String key = isOldApi ? "mapred.input.format.class" : INPUT_FORMAT_CLASS_ATTR;
    Class<?> format = job.getClass(key, text);
    if (format == text) {
      job.set(key, (isOldApi ? Lines.class : NewLines.class).getName());
      if (maps != null) {
        job.setInt(Lines.MAPS, maps);
        for (String input : request.all("input")) {
          Shares.POOLS.add(new Path(input).getFileSystem(job).makeQualified(new Path(input)));
        }
      }
    } else if (maps != null
        && (FileInputFormat.class.isAssignableFrom(format)
            || format == DelegatingInputFormat.class)) {
      long bytes = 0;
      for (InputSplit split :
          ((InputFormat<?, ?>) ReflectionUtils.newInstance(format, job))
              .getSplits(Job.getInstance(job))) {
        bytes += split.getLength();
      }
      job.setLong(SPLIT_MINSIZE, bytes / maps + 1);
      job.setLong(SPLIT_MAXSIZE, bytes / maps + 1);
    }
  }

  /** A driver that does may depend on them, say to read each file whole. */
  private static boolean setsSplitSizes(JobConf job) {
    return Stream.of(SPLIT_MINSIZE, SPLIT_MAXSIZE)
        .anyMatch(key -> !Objects.equals(job.get(key), new JobConf().get(key)));
  }
}
