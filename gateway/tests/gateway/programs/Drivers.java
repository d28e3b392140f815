import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Main classes, sound and unsound. None uses ToolRunner or names its jar. */
public class Drivers {
  public static class Twice extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      int number = Integer.parseInt(line.toString()); // parses
      context.write(line, new Text(InLib.twice(number) + InClasses.unit() + InExtra.mark()));
    }
  }

  static Job job(String[] paths) throws IOException {
    Job job = Job.getInstance(new Configuration(), "twice");
    job.setMapperClass(Twice.class);
    job.setOutputKeyClass(Text.class);
    FileInputFormat.addInputPath(job, new Path(paths[0]));
    FileOutputFormat.setOutputPath(job, new Path(paths[1]));
    return job;
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments.length != 2) {
      System.err.println("Usage: drivers <in> <out>");
      return;
    }
    System.exit(job(arguments).waitForCompletion(true) ? 0 : 1);
  }

  public static class Careless {
    public static void main(String[] arguments) throws Exception {
      org.apache.log4j.LogManager.resetConfiguration();
      org.apache.log4j.LogManager.getLoggerRepository().setThreshold(org.apache.log4j.Level.OFF);
      job(arguments).submit();
      System.exit(0);
    }
  }

  public static class Echo {
    public static void main(String[] arguments) throws Exception {
      String said = String.join("|", arguments) + "|" + new Configuration().get("motto");
      Files.write(
          Paths.get(arguments[0]), (said + "|" + System.getenv("DROVER_TOKEN")).getBytes("UTF-8"));
      for (int line = 0; line < 20_000; line++) System.out.printf("%100d%n", line);
      System.exit(7);
    }
  }

  public static class Endless {
    public static void main(String[] arguments) {
      while (arguments != null) continue;
    }
  }

  public static class Loud {
    static {
      Runtime.getRuntime().halt(1);
    }

    public static void main(String[] arguments) {}
  }
}

class InLib {
  static int twice(int number) {
    return 2 * number;
  }
}

class InClasses {
  static String unit() {
    return " kg";
  }
}

class InExtra {
  static String mark() {
    return "!";
  }
}
