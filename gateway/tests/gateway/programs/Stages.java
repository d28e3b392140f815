package shop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Mappers and reducers, sound and unsound. */
public class Stages {
  public abstract static class Splitter<V> extends Mapper<Object, Text, Text, V> {
    abstract V one();

    @Override
    protected void map(Object offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (String word : line.toString().split(" ")) {
        context.getCounter("Shop", "words").increment(1);
        context.write(new Text(word), one());
      }
    }
  }

  public static class Words extends Splitter<LongWritable> {
    LongWritable one() {
      return new LongWritable(1);
    }
  }

  public static class OldWords extends MapReduceBase
      implements org.apache.hadoop.mapred.Mapper<LongWritable, Text, Text, IntWritable> {
    public void map(
        LongWritable offset, Text line, OutputCollector<Text, IntWritable> out, Reporter reporter)
        throws IOException {
      for (String word : line.toString().split(" "))
        out.collect(new Text(word), new IntWritable(1));
    }
  }

  public static class OldCount extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<Text, IntWritable, Text, Text> {
    public void reduce(
        Text word, Iterator<IntWritable> ones, OutputCollector<Text, Text> out, Reporter reporter)
        throws IOException {
      int count = 0;
      while (ones.hasNext()) count += ones.next().get();
      out.collect(word, new Text("" + count));
    }
  }

  /** Notes its folder once, as a mapper that joins two inputs does. */
  public static class Tagged extends Mapper<LongWritable, Text, String, Text> {
    private String folder;

    @Override
    protected void setup(Context context) {
      folder = ((FileSplit) context.getInputSplit()).getPath().getParent().getName();
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(folder, line);
    }
  }

  public static class Wild extends Mapper<LongWritable, Text, Text, Text> {
    static final List<long[]> HOARD = new ArrayList<>();

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException {
      String deed = context.getConfiguration().get("deed");
      System.out.println("about to " + deed);
      if (deed.equals("throw")) Integer.parseInt("many"); // throws
      if (deed.equals("exit")) System.exit(0); // exits
      while (deed.equals("hoard")) HOARD.add(new long[1 << 17]);
      while (deed.equals("loop")) continue; // loops
    }
  }

  public class Inner extends Mapper<Object, Text, Text, Text> {}

  public static class Picky extends Mapper<Object, Text, Text, Text> {
    Picky(int needed) {}
  }

  public static class Keyed extends Mapper<Text, Text, Text, Text> {}

  public static class Vague extends Mapper<Object, Text, Text, Writable> {}

  public static class Mean extends Reducer<Text, LongWritable, Text, DoubleWritable> {}

  static class Twin {}

  static class Other {
    static class Twin {}
  }
}
