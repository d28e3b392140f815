package drover;

import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.mapred.Master;
import org.apache.hadoop.mapreduce.v2.api.HSClientProtocol;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetDelegationTokenRequest;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.apache.hadoop.yarn.util.Records;

/**
 * The current user's tokens for a cluster with Kerberos. They let code act as that user alone,
 * where the gateway's own ticket would let it act as anyone.
 */
class Delegation {
  private final Configuration conf;
  private final Credentials tokens = new Credentials();

  /** YARN, which keeps them alive while an application runs. */
  private final String renewer;

  Delegation(Configuration conf) throws IOException {
    this.conf = conf;
    renewer = Master.getMasterPrincipal(conf);
    FileSystem.get(conf).addDelegationTokens(renewer, tokens);
    for (String other : conf.getTrimmedStrings("mapreduce.job.hdfs-servers"))
      new Path(other).getFileSystem(conf).addDelegationTokens(renewer, tokens);
  }

  void addYarn(YarnClient yarn) throws IOException, YarnException {
    add(
        ClientRMProxy.getRMDelegationTokenService(conf),
        yarn.getRMDelegationToken(new Text(renewer)));
    // A client that has YARN's token submits no job without the history server's.
    InetSocketAddress address = NetUtils.createSocketAddr(conf.get("mapreduce.jobhistory.address"));
    HSClientProtocol history =
        (HSClientProtocol) YarnRPC.create(conf).getProxy(HSClientProtocol.class, address, conf);
    try {
      GetDelegationTokenRequest request = Records.newRecord(GetDelegationTokenRequest.class);
      request.setRenewer(renewer);
      add(
          SecurityUtil.buildTokenService(address),
          history.getDelegationToken(request).getDelegationToken());
    } finally {
      RPC.stopProxy(history);
    }
  }

  private void add(Text service, Token token) {
    tokens.addToken(service, ConverterUtils.convertFromYarn(token, service));
  }

  void write(String file) throws IOException {
    tokens.writeTokenStorageFile(new Path(new File(file).toURI()), conf);
  }
}
