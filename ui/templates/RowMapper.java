import java.io.IOException;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.Mapper;

/** Gets each row as a line of tab-separated fields, and may write any number of lines. */
public class RowMapper extends Mapper<LongWritable, Text, NullWritable, Text> {
  static final String NULL = "\\N";
@PLACES@
  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    String[] fields = line.toString().split("\t", -1);
    if (fields[@FIELD@].equals(NULL)) {
      context.getCounter("Rows", "With a null").increment(1);
    }
    context.write(NullWritable.get(), new Text(String.join("\t", fields)));
  }
}
