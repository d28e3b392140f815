import java.io.IOException;
import java.util.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.Reducer;

/** Pairs each left row of a key with each right row. The rows of one key must fit in memory. */
public class JoinReducer extends Reducer<Text, Text, NullWritable, Text> {
  @Override
  protected void reduce(Text key, Iterable<Text> rows, Context context)
      throws IOException, InterruptedException {
    List<String> lefts = new ArrayList<>();
    List<String> rights = new ArrayList<>();
    for (Text row : rows) {
      String marked = row.toString();
      // After the mark, each field has a tab before it.
      (marked.startsWith("L") ? lefts : rights).add(marked.substring(1));
    }
    for (String left : lefts) {
      for (String right : rights) {
        context.write(NullWritable.get(), new Text((left + right).substring(1)));
      }
    }
  }
}
