package drover;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URL;
import java.util.Collections;
import java.util.HashSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.security.authentication.client.ConnectionConfigurator;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.logaggregation.ContainerLogsRequest;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;

/**
 * A container's logs lie on its node, until YARN moves them to the cluster's file system, if it
 * does.
 */
class ContainerLogs {
  private static final int TIMEOUT_MILLIS = 10_000;
  private static final String START = "LogContents:\n", END = "End of LogType:";

  private final Configuration conf;
  private final YarnClient yarn;
  private final ApplicationReport report;

  ContainerLogs(Configuration conf, YarnClient yarn, ApplicationReport report) {
    this.conf = conf;
    this.yarn = yarn;
    this.report = report;
  }

  String tail(String container, String node, String file, int bytes) throws Exception {
    String text;
    try {
      text = fromNode(container, node, file, bytes);
    } catch (Exception error) {
      if (!conf.getBoolean(YarnConfiguration.LOG_AGGREGATION_ENABLED, false)) throw error;
      text = aggregated(container, node, file, bytes);
    }
    int start = text.indexOf(START), end = text.lastIndexOf(END);
    return (start >= 0 && end > start ? text.substring(start + START.length(), end) : text).trim();
  }

  private String fromNode(String container, String node, String file, int bytes) throws Exception {
    NodeReport host =
        yarn.getNodeReports().stream()
            .filter(it -> it.getNodeId().toString().equals(node))
            .findAny()
            .orElseThrow(() -> new IOException("YARN does not say on which node it lies"));
    SSLFactory tls =
        YarnConfiguration.useHttps(conf) ? new SSLFactory(SSLFactory.Mode.CLIENT, conf) : null;
    if (tls != null) tls.init();
    try {
      ConnectionConfigurator setUp =
          connection -> {
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            connection.setInstanceFollowRedirects(false);
            return tls == null ? connection : tls.configure(connection);
          };
      URL url =
          new URL(
              (tls == null ? "http://" : "https://")
                  + host.getHttpAddress()
                  + "/ws/v1/node/containers/"
                  + container
                  + "/logs/"
                  + file
                  + "?size=-"
                  + bytes);
      AuthenticatedURL.Token token = new AuthenticatedURL.Token();
      HttpURLConnection connection = new AuthenticatedURL(null, setUp).openConnection(url, token);
      if (connection.getResponseCode() != 200)
        throw new IOException(url + " answers " + connection.getResponseCode());
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      IOUtils.copyBytes(connection.getInputStream(), text, 8192, true);
      return text.toString("UTF-8");
    } finally {
      if (tls != null) tls.destroy();
    }
  }

  private String aggregated(String container, String node, String file, int bytes)
      throws Exception {
    ContainerLogsRequest request = new ContainerLogsRequest();
    request.setAppId(report.getApplicationId());
    request.setAppOwner(report.getUser());
    request.setContainerId(container);
    request.setNodeId(node);
    request.setLogTypes(new HashSet<>(Collections.singleton(file)));
    request.setBytes(-bytes);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    boolean isFound =
        new LogAggregationFileControllerFactory(conf)
            .getFileControllerForRead(report.getApplicationId(), report.getUser())
            .readAggregatedLogs(request, text);
    if (!isFound) throw new IOException("neither its node nor the aggregated logs have " + file);
    return text.toString("UTF-8");
  }
}
