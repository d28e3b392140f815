import java.io.IOException;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.Reducer;

/** Adds up the counts of a key. Sums of sums are the same, so it is the combiner too. */
public class SumReducer extends Reducer<Text, LongWritable, Text, LongWritable> {
  @Override
  protected void reduce(Text key, Iterable<LongWritable> counts, Context context)
      throws IOException, InterruptedException {
    long sum = 0;
    for (LongWritable count : counts) {
      sum += count.get();
    }
    context.write(key, new LongWritable(sum));
  }
}
