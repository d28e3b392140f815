package drover;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.security.Principal;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Without its native library, Hadoop starts `chmod`, `ls` or `readlink` for each file that it
 * touches.
 */
class WithoutShell extends RawLocalFileSystem {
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
    return Files.isSymbolicLink(pathToFile(path).toPath())
        ? super.getFileLinkStatus(path)
        : getFileStatus(path);
  }

  private Map<String, Object> attributes(Path path, String names) throws IOException {
    try {
      return Files.readAttributes(pathToFile(path).toPath(), "unix:" + names);
    } catch (NoSuchFileException gone) {
      throw new FileNotFoundException("File " + path + " does not exist");
    }
  }
}
