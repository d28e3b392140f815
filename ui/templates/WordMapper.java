import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.Mapper;

/** Gets each row as a line of tab-separated fields, and writes each word of one field. */
public class WordMapper extends Mapper<LongWritable, Text, Text, LongWritable> {
  static final String NULL = "\\N";
@PLACES@
  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    String text = line.toString().split("\t", -1)[@FIELD@];
    if (text.equals(NULL)) {
      context.getCounter("Rows", "With no text").increment(1);
      return;
    }
    for (String word : text.toLowerCase(Locale.ROOT).split("[^\\p{L}\\p{N}]+")) {
      if (!word.isEmpty()) {
        context.write(new Text(word), new LongWritable(1));
      }
    }
  }
}
