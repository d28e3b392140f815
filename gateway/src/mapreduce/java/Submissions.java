package drover.mapreduce;

import static org.apache.hadoop.mapreduce.MRJobConfig.JOB_TAGS;
import static org.apache.hadoop.mapreduce.MRJobConfig.NUM_MAPS;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Enumeration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;

/**
 * Stands between a driver and the cluster, or local mode, to complete each job's settings and to
 * have it followed.
 */
public final class Submissions extends ClientProtocolProvider {

  private static Program program;
  private static Request request;

  /**
   * Hadoop takes the first provider that its class path lists. It lists them once, and is then
   * shown only this one.
   */
  static void intercept(Program program, Request request)
      throws IOException, ClassNotFoundException {
    Submissions.program = program;
    Submissions.request = request;
    Thread.currentThread()
        .setContextClassLoader(
            new ClassLoader(program) {
              @Override
              public Enumeration<URL> getResources(String name) throws IOException {
                return super.getResources(
                    name.endsWith(ClientProtocolProvider.class.getName())
                        ? "drover-provider"
                        : name);
              }
            });
    Class.forName(Cluster.class.getName());
    Thread.currentThread().setContextClassLoader(program);
  }

  @Override
  public ClientProtocol create(Configuration job) throws IOException {
    return create(null, job);
  }

  @Override
  public ClientProtocol create(InetSocketAddress address, Configuration job) throws IOException {
    if (request.get("isSandbox") != null) {
      job.set(MRConfig.FRAMEWORK_NAME, MRConfig.LOCAL_FRAMEWORK_NAME);
    }
    // Local mode sets this to 1.
    String maps = job.get(NUM_MAPS);
    for (ClientProtocolProvider provider :
        ServiceLoader.load(ClientProtocolProvider.class, program)) {
      ClientProtocol real = address == null ? provider.create(job) : provider.create(address, job);
      if (real != null) {
        if (request.get("maps") != null && maps != null) {
          job.set(NUM_MAPS, maps);
        }
        return (ClientProtocol)
            Proxy.newProxyInstance(
                program, new Class<?>[] {ClientProtocol.class}, new Client(real, job));
      }
    }
    return null;
  }

  /** The real one stays open, since its job may still have to be followed. */
  @Override
  public void close(ClientProtocol client) {}

  private static final class Client implements InvocationHandler {

    private final ClientProtocol real;

    /** For a client that submits a job, these are that job's very settings. */
    private final Configuration job;

    Client(ClientProtocol real, Configuration job) {
      this.real = real;
      this.job = job;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
      boolean isLocal = real instanceof LocalJobRunner;
      // This comes before the job's files, splits and settings are written.
      if (method.getName().equals("getNewJobID")) {
        MapCount.apply((JobConf) job, request);
        if (isLocal) {
          LocalTasks.listen();
        } else {
          prepareForCluster((JobConf) job);
        }
      }
      Object result;
      try {
        result = method.invoke(real, arguments);
      } catch (InvocationTargetException wrapped) {
        throw wrapped.getCause();
      }
      if (method.getName().equals("submitJob")) {
        Follower.start((JobID) arguments[0], real, (JobConf) job, program);
      }
      if (result instanceof JobStatus) {
        Follower.observe((JobStatus) result);
      }
      return result;
    }
  }

  private static void prepareForCluster(JobConf job) throws Exception {
    List<File> jars = new ArrayList<>();
    if (job.getJar() == null) {
      job.setJar(program.jar.toString());
    } else if (!job.getJar().equals(program.jar.toString())) {
      jars.add(program.jar);
    }
    program.extras.forEach(extra -> jars.add(new File(extra)));
    jars.add(new File(request.get("ownJar")));
    jars.forEach(jar -> add(job, "tmpjars", jar.toURI().toString()));
    request.all("tag").forEach(tag -> add(job, JOB_TAGS, tag));
  }

  private static void add(JobConf job, String key, String value) {
    Collection<String> values = new LinkedHashSet<>(job.getTrimmedStringCollection(key));
    values.add(value);
    job.set(key, String.join(",", values));
  }
}
