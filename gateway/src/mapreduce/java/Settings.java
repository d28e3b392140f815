package drover.mapreduce;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * Makes the step's settings the last of Hadoop's defaults, so that they reach every `new
 * Configuration()`.
 */
final class Settings {

  private static final String RESOURCE = "drover-step.xml";
  private static final String NOT_XML = "(?s).*[\\x00-\\x08\\x0B\\x0C\\x0E-\\x1F\\uFFFE\\uFFFF].*";

  private Settings() {}

  static void install(Program program, Request request) throws IOException {
    Map<String, String> own = request.pairs("setting");
    for (String[] count :
        new String[][] {{"maps", MRJobConfig.NUM_MAPS}, {"reduces", MRJobConfig.NUM_REDUCES}}) {
      if (request.get(count[0]) != null) {
        own.remove(count[1]);
        own.put(count[1], request.get(count[0]));
      }
    }
    addSiteFiles();
    Configuration all = new Configuration(false);
    request.pairs("default").forEach(all::set);
    own.forEach(
        (key, value) -> {
          if (key.trim().isEmpty() || (key + value).matches(NOT_XML)) {
            throw new Refusal(
                "the setting `%s` has no name or holds a control character, and Hadoop keeps"
                    + " settings as XML",
                key);
          }
          all.set(key, value);
        });
    File folder = new File("drover-settings").getAbsoluteFile();
    folder.mkdir();
    try (OutputStream out = new FileOutputStream(new File(folder, RESOURCE))) {
      all.writeXml(out);
    }
    program.add(folder);
    Configuration.addDefaultResource(RESOURCE);
    if (!own.isEmpty()) {
      Configuration read = new Configuration();
      own.forEach((key, value) -> verify(read, key, all.getRaw(key)));
    }
  }

  /** These classes add their files when they are loaded, and would then win. */
  private static void addSiteFiles() {
    for (String name :
        new String[] {JobConf.class.getName(), "org.apache.hadoop.hdfs.HdfsConfiguration"}) {
      try {
        Class.forName(name);
      } catch (ClassNotFoundException absent) {
        // Then it adds none.
      }
    }
  }

  private static void verify(Configuration read, String key, String value) {
    String raw = read.getRaw(key);
    // Hadoop's files cannot tell an empty value from none.
    if (value.isEmpty()) {
      Gateway.send("warning", "the setting `" + key + "` is empty, so Hadoop ignores it");
    } else if (!value.equals(raw)) {
      throw new Refusal("the site does not let a job change the setting `%s`", key);
    } else if (!value.equals(read.get(key))) {
      throw new Refusal(
          "Hadoop would replace the ${...} in the setting `%s`, and has no way to quote it", key);
    }
  }
}
