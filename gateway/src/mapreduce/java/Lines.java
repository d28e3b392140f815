package drover.mapreduce;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TextInputFormat;
import org.apache.hadoop.mapreduce.security.TokenCache;

/**
 * TextInputFormat for exactly as many maps as are wanted. Mappers cast their split to FileSplit, so
 * each split is a plain one, and the pieces of further files that its map reads after it are noted
 * in the job's settings.
 */
public class Lines extends TextInputFormat {

  static final String LITERAL_PATHS = "drover.input.literal";
  static final String MAPS = "drover.input.maps";

  @Override
  protected FileStatus[] listStatus(JobConf job) throws IOException {
    if (!job.getBoolean(LITERAL_PATHS, false)) {
      return super.listStatus(job);
    }
    Path[] paths = getInputPaths(job);
    TokenCache.obtainTokensForNamenodes(job.getCredentials(), paths, job);
    List<FileStatus> files = new ArrayList<>();
    for (Path path : paths) {
      addFiles(path.getFileSystem(job).getFileStatus(path), job, files);
    }
    return files.toArray(new FileStatus[0]);
  }

  private static void addFiles(FileStatus status, JobConf job, List<FileStatus> files)
      throws IOException {
    if (!status.isDirectory()) {
      files.add(status);
      return;
    }
    Path folder = status.getPath();
    FileStatus[] children =
        folder.getFileSystem(job).listStatus(folder, it -> !it.getName().matches("(?s)[._].*"));
    Arrays.sort(children);
    for (FileStatus child : children) {
      addFiles(child, job, files);
    }
  }

  @Override
  public InputSplit[] getSplits(JobConf job, int hint) throws IOException {
    if (job.get(MAPS) == null) {
      return super.getSplits(job, 1);
    }
    return Shares.splits(Arrays.asList(listStatus(job)), job, file -> isSplitable(null, file))
        .toArray(new InputSplit[0]);
  }

  @Override
  public RecordReader<LongWritable, Text> getRecordReader(
      InputSplit split, JobConf job, Reporter reporter) throws IOException {
    List<FileSplit> share = Shares.recall((FileSplit) split, job);
    return new RecordReader<LongWritable, Text>() {
      private int piece;
      private RecordReader<LongWritable, Text> reader = open();

      private RecordReader<LongWritable, Text> open() throws IOException {
        return Lines.super.getRecordReader(share.get(piece), job, reporter);
      }

      @Override
      public boolean next(LongWritable offset, Text line) throws IOException {
        while (!reader.next(offset, line)) {
          if (piece + 1 == share.size()) {
            return false;
          }
          reader.close();
          piece++;
          reader = open();
        }
        return true;
      }

      @Override
      public LongWritable createKey() {
        return new LongWritable();
      }

      @Override
      public Text createValue() {
        return new Text();
      }

      @Override
      public long getPos() throws IOException {
        return reader.getPos();
      }

      @Override
      public float getProgress() throws IOException {
        return (piece + reader.getProgress()) / share.size();
      }

      @Override
      public void close() throws IOException {
        reader.close();
      }
    };
  }
}
