import java.io.IOException;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.*;

/** Gets each row as a line of tab-separated fields, and writes one field as its key. */
public class KeyMapper extends MapReduceBase
    implements Mapper<LongWritable, Text, Text, LongWritable> {
@PLACES@
  @Override
  public void map(
      LongWritable offset, Text line, OutputCollector<Text, LongWritable> out, Reporter reporter)
      throws IOException {
    String[] fields = line.toString().split("\t", -1);
    out.collect(new Text(fields[@FIELD@]), new LongWritable(1));
  }
}
