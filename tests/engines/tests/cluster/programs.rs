//! The tests' own MapReduce programs.

use std::fs;
use std::sync::LazyLock;

use drover_engine_tests::Engine;
use drover_engine_tests::flow::{Flow, declared};
use drover_engine_tests::sandbox::build_jar;
use serde_json::json;

/// Its first argument says what it does. It never tells how its job ended.
const DRIVER: &str = r#"
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

public class Driver extends Mapper<LongWritable, Text, Text, NullWritable> {
  protected void map(LongWritable at, Text line, Context context) throws java.io.IOException, InterruptedException {
    if (context.getJobName().equals("sleep")) Thread.sleep(3_600_000);
    if (context.getJobName().equals("fail")) {
      System.err.println("looking at " + line);
      throw new java.io.IOException(new IllegalStateException("no use for " + line));
    }
    context.write(line, NullWritable.get());
  }

  public static void main(String[] arguments) throws Exception {
    Job job = Job.getInstance(new Configuration(), arguments[0]);
    if (arguments[0].equals("sleep")) job.getConfiguration().set("mapreduce.job.tags", "its-own");
    job.setJarByClass(Driver.class);
    job.setMapperClass(Driver.class);
    job.setNumReduceTasks(0);
    FileInputFormat.setInputPaths(job, arguments[1]);
    FileOutputFormat.setOutputPath(job, new Path(arguments[2]));
    job.waitForCompletion(false);
  }
}"#;

static JAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    // Pig's jars include Hadoop's.
    build_jar(Engine::Pig, &folder.path().join("driver.jar"), &[("Driver", DRIVER)]);
    fs::read(folder.path().join("driver.jar")).unwrap()
});

/// A node that runs the driver, which is also `in/driver.jar` of the workflow.
pub fn jar<'a>(flow: &'a mut Flow, name: &str, task: &str) -> &'a mut Flow {
    let (jar, arguments) = (flow.path("in/driver.jar"), [task, "${input}", "${output}"]);
    let fields = json!({ "jar": jar, "args": arguments, "columns": declared("n int") });
    flow.file("in/driver.jar", &*JAR).node(name, "mapReduceJar", fields)
}

/// A node whose mapper does `body` with each `line`.
pub fn java<'a>(flow: &'a mut Flow, name: &str, columns: &str, body: &str) -> &'a mut Flow {
    let source = format!(
        "import java.io.IOException;
        import org.apache.hadoop.io.*;
        public class Map extends org.apache.hadoop.mapreduce.Mapper<LongWritable, Text, Text, NullWritable> {{
          protected void map(LongWritable at, Text line, Context context) throws IOException, InterruptedException {{
            {body}
          }}
        }}"
    );
    let fields = json!({ "sources": { "Map.java": source }, "mapper": "Map", "columns": declared(columns) });
    flow.node(name, "mapReduceJava", fields)
}
