package drover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Reader;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;

/**
 * Answers the gateway's questions about YARN and the file system. Standard output is a socket, from
 * which it reads lines of a number, a user and words, and to which it writes the number and JSON.
 * Its settings are in its environment.
 */
public class ClusterClient {
  /**
   * The gateway asks again, so Hadoop's own quarter of an hour of retries would only hide the
   * reason.
   */
  private static final String[] IMPATIENCE = {
    "yarn.resourcemanager.connect.max-wait.ms=2000",
    "yarn.resourcemanager.connect.retry-interval.ms=500",
    "yarn.client.failover-max-attempts=6",
    "yarn.client.application-client-protocol.poll-timeout-ms=5000",
    "yarn.timeline-service.enabled=false",
    "mapreduce.client.max-retries=1",
    "ipc.client.connect.max.retries=1",
    "ipc.client.connect.max.retries.on.timeouts=1",
    "ipc.client.connect.timeout=5000",
    "ipc.client.rpc-timeout.ms=30000",
  };

  private static final EnumSet<YarnApplicationState> ENDED =
      EnumSet.of(
          YarnApplicationState.FINISHED, YarnApplicationState.FAILED, YarnApplicationState.KILLED);
  private static final String SETTING = "DROVER_SETTING_";
  private static final OutputStream LOG = System.err;

  /** Where a thread's standard error goes. Hadoop's shell gives its reasons nowhere else. */
  private static final ThreadLocal<OutputStream> ERRORS = ThreadLocal.withInitial(() -> LOG);

  private final Configuration conf = new YarnConfiguration(new JobConf());

  /** The latest question about the applications of each job that runs, by its tag. */
  private final Map<String, String[]> jobs = new ConcurrentHashMap<>();

  /**
   * Hadoop keeps file systems and connections for each of these objects, so a user has only one.
   */
  private final Map<String, UserGroupInformation> users = new HashMap<>();

  private final Map<UserGroupInformation, YarnClient> yarns = new HashMap<>();

  public static void main(String[] none) throws Exception {
    PrintStream answers = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8");
    System.setOut(System.err);
    System.setErr(
        new PrintStream(
            new OutputStream() {
              @Override
              public void write(int octet) throws IOException {
                ERRORS.get().write(octet);
              }
            },
            true,
            "UTF-8"));
    ClusterClient client = new ClusterClient();
    List<String> settings = new ArrayList<>(Arrays.asList(IMPATIENCE));
    for (int at = 0; System.getenv(SETTING + at) != null; at++)
      settings.add(System.getenv(SETTING + at));
    settings.stream()
        .map(setting -> setting.split("=", 2))
        .forEach(pair -> client.conf.set(pair[0], pair[1]));
    ExecutorService threads = Executors.newCachedThreadPool();
    Reader socket = new InputStreamReader(new FileInputStream(FileDescriptor.out), UTF_8);
    try {
      BufferedReader questions = new BufferedReader(socket);
      for (String line; (line = questions.readLine()) != null; ) {
        String[] words = line.split("\t", -1);
        // Here, so that it keeps its order with `forget`.
        if (words[2].equals("applications")) client.jobs.put(words[3], words);
        if (words[2].equals("forget")) client.jobs.remove(words[3]);
        threads.execute(() -> answers.print("\n" + words[0] + "\t" + client.reply(words) + "\n"));
      }
    } finally {
      client.killOrphans();
      System.exit(0);
    }
  }

  private String reply(String... words) {
    try {
      String[] rest = Arrays.copyOfRange(words, 3, words.length);
      return object("Ok", as(words[1], () -> answer(words[2], rest)));
    } catch (Throwable error) {
      String reason =
          error.getMessage() == null || error instanceof Error
              ? error.toString()
              : error.getMessage();
      return object("Err", quote(reason.split("\n|; For more details see")[0]));
    }
  }

  private String answer(String question, String[] words) throws Exception {
    switch (question) {
      case "site":
        return object(
            "hasYarn", hasYarn(), "fileSystem", quote(FileSystem.getDefaultUri(conf).toString()));
      case "applications":
        return array(
            find(words[0], words[1] + "," + words[2]).stream().map(ClusterClient::describe));
      case "failedTask":
        FailedTask found =
            new FailedTask(conf, yarn(), ApplicationId.fromString(words[0]), words[1]);
        return object(
            "task", quote(found.name), "trace", quote(found.trace), "log", quote(found.log));
      case "kill":
        yarn().killApplication(ApplicationId.fromString(words[0]));
        return "null";
      case "fs":
        fs(words);
        return "null";
      case "list":
        return list(words[0], words[1].toLowerCase(Locale.ROOT), Integer.parseInt(words[2]));
      case "delegate":
        if (!UserGroupInformation.isSecurityEnabled()) return "false";
        Delegation delegation = new Delegation(conf);
        if (hasYarn()) delegation.addYarn(yarn());
        delegation.write(words[0]);
        return "true";
      case "forget":
        return "null";
      default:
        throw new IllegalArgumentException(question);
    }
  }

  private boolean hasYarn() {
    return "yarn".equals(conf.get("mapreduce.framework.name"));
  }

  /** With no name, it is the gateway's own user. */
  private <T> T as(String name, PrivilegedExceptionAction<T> action) throws Exception {
    if (name.isEmpty()) return action.run();
    try {
      return proxy(name).doAs(action);
    } catch (UndeclaredThrowableException wrapped) {
      throw (Exception) wrapped.getCause();
    }
  }

  private synchronized UserGroupInformation proxy(String name) throws IOException {
    UserGroupInformation gateway = UserGroupInformation.getLoginUser();
    return users.computeIfAbsent(name, it -> UserGroupInformation.createProxyUser(it, gateway));
  }

  private synchronized YarnClient yarn() throws IOException {
    return yarns.computeIfAbsent(
        UserGroupInformation.getCurrentUser(),
        user -> {
          YarnClient client = YarnClient.createYarnClient();
          client.init(conf);
          client.start();
          return client;
        });
  }

  private Collection<ApplicationReport> find(String tag, String ids) throws Exception {
    Map<String, ApplicationReport> found = new TreeMap<>();
    for (ApplicationReport report :
        yarn().getApplications(null, null, Collections.singleton(tag))) {
      if (report.getApplicationTags().contains(tag))
        found.put(report.getApplicationId().toString(), report);
    }
    for (String id : ids.split(",")) {
      if (id.isEmpty() || found.containsKey(id)) continue;
      try {
        found.put(id, yarn().getApplicationReport(ApplicationId.fromString(id)));
      } catch (ApplicationNotFoundException forgotten) {
        // It does not run.
      }
    }
    return found.values();
  }

  /**
   * The gateway has died, and its launchers with it. A submission that was under way may still
   * arrive.
   */
  private void killOrphans() throws InterruptedException {
    for (int round = 0; round < 3 && !jobs.isEmpty(); round++) {
      for (String[] job : jobs.values()) {
        try {
          for (ApplicationReport report : as(job[1], () -> find(job[3], job[4]))) {
            // A refusal is only a reply, so it spares none of the others.
            if (isLive(report)) reply("", job[1], "kill", report.getApplicationId().toString());
          }
        } catch (Exception error) {
          // Nobody is left to tell.
        }
      }
      Thread.sleep(1000);
    }
  }

  private void fs(String[] arguments) throws Exception {
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    ERRORS.set(said);
    try {
      if (new FsShell(new Configuration(conf)).run(arguments) != 0) {
        String name = arguments[0].substring(1) + ": ", text = said.toString("UTF-8");
        throw new IOException(
            text.contains(name) ? text.substring(text.indexOf(name)) : name + text);
      }
    } finally {
      ERRORS.remove();
    }
  }

  /** A folder may hold millions, so they come in batches and only the first are kept. */
  private String list(String folder, String search, int most) throws IOException {
    Path path = new Path(folder);
    RemoteIterator<FileStatus> found = path.getFileSystem(conf).listStatusIterator(path);
    TreeMap<String, String> kept = new TreeMap<>();
    int total = 0;
    while (found.hasNext()) {
      FileStatus file = found.next();
      if (!file.getPath().getName().toLowerCase(Locale.ROOT).contains(search)) continue;
      String name =
          folder.startsWith("/") ? file.getPath().toUri().getPath() : file.getPath().toString();
      String kind = quote(file.isDirectory() ? "folder" : "file");
      Long bytes = file.isDirectory() ? null : file.getLen();
      kept.put(name, object("name", quote(name), "kind", kind, "bytes", bytes));
      if (++total > most) kept.pollLastEntry();
    }
    return "[" + array(kept.values().stream()) + "," + total + "]";
  }

  private static String describe(ApplicationReport report) {
    String url = report.getTrackingUrl();
    float progress = report.getProgress();
    String application =
        object(
            "id", quote(report.getApplicationId().toString()),
            "name", quote(report.getName()),
            "state", quote(state(report)),
            "fraction", Float.isFinite(progress) ? progress : 0,
            "url", url != null && url.matches("https?://.{1,1000}") ? quote(url) : null);
    return object(
        "application", application,
        "tags", array(report.getApplicationTags().stream().map(ClusterClient::quote)),
        "isTez", "TEZ".equalsIgnoreCase(report.getApplicationType()),
        "isLive", isLive(report));
  }

  private static boolean isLive(ApplicationReport report) {
    return !ENDED.contains(report.getYarnApplicationState());
  }

  /** An application whose task has failed is `FINISHED` too. */
  private static String state(ApplicationReport report) {
    YarnApplicationState state = report.getYarnApplicationState();
    if (isLive(report)) return state == YarnApplicationState.RUNNING ? "running" : "waiting";
    FinalApplicationStatus status = report.getFinalApplicationStatus();
    if (state == YarnApplicationState.KILLED || status == FinalApplicationStatus.KILLED)
      return "killed";
    return status == FinalApplicationStatus.SUCCEEDED ? "succeeded" : "failed";
  }

  /** Takes names and their values, which are JSON already. */
  private static String object(Object... fields) {
    StringJoiner json = new StringJoiner(",", "{", "}");
    for (int at = 0; at < fields.length; at += 2)
      json.add("\"" + fields[at] + "\":" + fields[at + 1]);
    return json.toString();
  }

  private static String array(Stream<String> items) {
    return items.collect(joining(",", "[", "]"));
  }

  private static String quote(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (char c : String.valueOf(text).toCharArray()) {
      json.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
    }
    return json.append('"').toString();
  }
}
