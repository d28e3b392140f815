package drover;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.io.ProxyLocalFileSystem;

public class PlainFileSystem extends ProxyLocalFileSystem {
  public PlainFileSystem() {
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }
}
