package drover;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.security.Principal;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hive.ql.io.ProxyLocalFileSystem;

/** Local files without the hidden .crc beside each, which makes a file unreadable once its owner edits it. */
public class PlainFileSystem extends ProxyLocalFileSystem {
  public PlainFileSystem() {
    fs = new WithoutShell();
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }

  /** The same for Hadoop's other file API, through which Tez sets up each task. */
  public static class ForFileContext extends DelegateToFileSystem {
    public ForFileContext(URI uri, Configuration configuration) throws IOException, URISyntaxException {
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

  /** Without its native library, Hadoop starts `chmod`, `ls` or `readlink` for each file that it touches. */
  private static class WithoutShell extends RawLocalFileSystem {
    private static final int SET_GROUP_ID = 02000;

    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      int inherited = (Integer) attributes(path, "mode").get("mode") & SET_GROUP_ID;
      Files.setAttribute(pathToFile(path).toPath(), "unix:mode", permission.toShort() | inherited);
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      FileStatus status = super.getFileStatus(path);
      Map<String, Object> unix = attributes(path, "mode,owner,group");
      return new FileStatus(
          status.getLen(),
          status.isDirectory(),
          status.getReplication(),
          status.getBlockSize(),
          status.getModificationTime(),
          status.getAccessTime(),
          new FsPermission(((Integer) unix.get("mode")).shortValue()),
          ((Principal) unix.get("owner")).getName(),
          ((Principal) unix.get("group")).getName(),
          status.getPath());
    }

    @Override
    public FileStatus getFileLinkStatus(Path path) throws IOException {
      return Files.isSymbolicLink(pathToFile(path).toPath()) ? super.getFileLinkStatus(path) : getFileStatus(path);
    }

    private Map<String, Object> attributes(Path path, String names) throws IOException {
      try {
        return Files.readAttributes(pathToFile(path).toPath(), "unix:" + names);
      } catch (NoSuchFileException gone) {
        throw new FileNotFoundException("File " + path + " does not exist");
      }
    }
  }
}
