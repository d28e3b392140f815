import java.io.IOException;
import java.util.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Writes each row under its key, with L or R before it for the input that it came from. */
public class SideMapper extends Mapper<LongWritable, Text, Text, Text> {
  static final String NULL = "\\N";
@KEYS@
  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    String folder = ((FileSplit) context.getInputSplit()).getPath().getParent().getName();
    boolean isLeft = folder.equals("input1");
    List<String> fields = new ArrayList<>(Arrays.asList(line.toString().split("\t", -1)));
    // The output has the key once, among the left fields.
    String key = isLeft ? fields.get(LEFT_KEY) : fields.remove(RIGHT_KEY);
    if (!key.equals(NULL)) {
      fields.add(0, isLeft ? "L" : "R");
      context.write(new Text(key), new Text(String.join("\t", fields)));
    }
  }
}
