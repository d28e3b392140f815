import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.Service;
import org.apache.hive.service.cli.thrift.ThriftCLIService;
import org.apache.hive.service.server.HiveServer2;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** Starts what each line of a file names. One JVM for them all saves minutes. */
public class Servers {
  public static void main(String[] arguments) {
    try {
      for (String line : Files.readAllLines(Paths.get(arguments[0]))) {
        start(line.split(" +"));
      }
      Files.createFile(Paths.get("ready"));
    } catch (Throwable error) {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private static void start(String[] words) throws Exception {
    int port = Integer.parseInt(words[1]);
    if (words[0].equals("zookeeper")) {
      java.io.File folder = Files.createDirectory(Paths.get("zookeeper")).toFile();
      ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", port), 0)
          .startup(new ZooKeeperServer(folder, folder, 2000));
      return;
    }
    HiveConf conf = new HiveConf();
    conf.setInt("hive.server2.thrift.port", port);
    conf.setInt("hive.server2.thrift.http.port", port);
    for (int i = 2; i < words.length; i++) {
      String[] setting = words[i].split("=", 2);
      conf.set(setting[0].replaceFirst("^[.]", "hive.server2."), setting[1]);
    }
    boolean registers = conf.get("hive.server2.zookeeper.namespace").startsWith("test-");
    conf.setBoolean("hive.server2.support.dynamic.service.discovery", registers);
    HiveServer2 server = new HiveServer2();
    server.init(conf);
    server.start();
    while (!listens(port)) {
      Thread.sleep(20);
    }
    // As after a crash, the port is closed while ZooKeeper still has the record.
    for (Service service : server.getServices()) {
      while (words[0].equals("crashed") && service instanceof ThriftCLIService && listens(port)) {
        service.stop();
        Thread.sleep(20);
      }
    }
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket("127.0.0.1", port)) {
      return socket.isConnected();
    } catch (java.io.IOException refused) {
      return false;
    }
  }
}
