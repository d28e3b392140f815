package drover;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.hive.ql.io.ProxyLocalFileSystem;

/**
 * Local files without the hidden .crc beside each, which makes a file unreadable once its owner
 * edits it.
 */
public class PlainFileSystem extends ProxyLocalFileSystem {
  public PlainFileSystem() {
    fs = new WithoutShell();
    super.setWriteChecksum(false);
    super.setVerifyChecksum(false);
  }

  /** `DFS -cp` would turn both on again, for all that is written after it too. */
  @Override
  public void setWriteChecksum(boolean wanted) {}

  @Override
  public void setVerifyChecksum(boolean wanted) {}

  /** The same for Hadoop's other file API, through which Tez sets up each task. */
  public static class ForFileContext extends DelegateToFileSystem {
    public ForFileContext(URI uri, Configuration configuration)
        throws IOException, URISyntaxException {
      super(uri, new WithoutShell(), configuration, "file", false);
    }

    @Override
    public int getUriDefaultPort() {
      return -1;
    }

    @Override
    public boolean isValidName(String name) {
      return true;
    }
  }
}
