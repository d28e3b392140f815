import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.*;

/** Adds up the counts of a key. */
public class CountReducer extends MapReduceBase
    implements Reducer<Text, LongWritable, Text, LongWritable> {
  @Override
  public void reduce(
      Text key, Iterator<LongWritable> counts, OutputCollector<Text, LongWritable> out,
      Reporter reporter) throws IOException {
    long sum = 0;
    while (counts.hasNext()) {
      sum += counts.next().get();
    }
    out.collect(key, new LongWritable(sum));
  }
}
