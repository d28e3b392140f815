package drover;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.MessageDigest;
import javax.security.sasl.AuthenticationException;
import org.apache.hive.service.auth.PasswdAuthenticationProvider;

/**
 * Any account of the machine can reach Hive's port, but only the sandbox's can read its password.
 */
public class OwnersPassword implements PasswdAuthenticationProvider {
  /** From Hive's working folder. */
  private static final String FILE = "../../hive-password";

  @Override
  public void Authenticate(String user, String password) throws AuthenticationException {
    try {
      String right = new String(Files.readAllBytes(Paths.get(FILE)), UTF_8).trim();
      if (right.isEmpty()
          || !MessageDigest.isEqual(right.getBytes(UTF_8), password.getBytes(UTF_8)))
        throw new AuthenticationException("the password is not the one in hive-password");
    } catch (IOException error) {
      throw new AuthenticationException("the sandbox's password cannot be read", error);
    }
  }
}
