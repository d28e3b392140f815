package drover;

import org.apache.hadoop.fs.LocalFileSystem;

/**
 * Local files without the hidden .crc beside each, even for the `fs` commands, which turn checksums
 * on.
 */
public class BareFileSystem extends LocalFileSystem {
  public BareFileSystem() {
    super(new WithoutShell());
    super.setWriteChecksum(false);
    super.setVerifyChecksum(false);
  }

  @Override
  public void setWriteChecksum(boolean ignored) {}

  @Override
  public void setVerifyChecksum(boolean ignored) {}
}
