import com.unboundid.ldap.listener.InMemoryDirectoryServer;
import com.unboundid.ldap.listener.InMemoryDirectoryServerConfig;
import com.unboundid.ldap.listener.InMemoryListenerConfig;
import java.net.InetAddress;
import javax.net.ssl.SSLContext;

/**
 * {@code Ldap PORT TLS_PORT USER:PASSWORD...} serves {@code uid=USER,dc=example,dc=test} on
 * loopback, with the JVM's own key store for TLS and StartTLS, and prints its port.
 */
public class Ldap {
  private static final String BASE = "dc=example,dc=test";

  public static void main(String[] arguments) throws Exception {
    InMemoryDirectoryServerConfig config = new InMemoryDirectoryServerConfig(BASE);
    int port = Integer.parseInt(arguments[0]);
    InetAddress host = InetAddress.getLoopbackAddress();
    SSLContext tls = SSLContext.getDefault();
    config.setListenerConfigs(
        InMemoryListenerConfig.createLDAPConfig("ldap", host, port, tls.getSocketFactory()),
        InMemoryListenerConfig.createLDAPSConfig(
            "ldaps", host, Integer.parseInt(arguments[1]), tls.getServerSocketFactory(), null));
    config.setSchema(null);
    InMemoryDirectoryServer server = new InMemoryDirectoryServer(config);
    server.add("dn: " + BASE, "objectClass: domain");
    for (int i = 2; i < arguments.length; i++) {
      String[] login = arguments[i].split(":", 2);
      String uid = "uid: " + login[0];
      server.add("dn: uid=" + login[0] + "," + BASE, uid, "userPassword: " + login[1]);
    }
    server.startListening();
    System.out.println(server.getListenPort());
  }
}
