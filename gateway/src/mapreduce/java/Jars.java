package drover.mapreduce;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.apache.hadoop.io.IOUtils;

/** Reads jars and class files as data. */
final class Jars {

  /** A class file's version is its Java's plus this. */
  static final int VERSION_OFFSET = 44;

  static final int RUNNING_JAVA =
      (int) Double.parseDouble(System.getProperty("java.class.version")) - VERSION_OFFSET;

  private static final long UNPACKED_BYTES = 2L << 30;
  private static final int PUBLIC_STATIC = 0x9;

  private Jars() {}

  static void check(File file, String name) {
    try (JarFile jar = new JarFile(file)) {
      jar.getManifest();
      if (jar.stream().mapToDouble(ZipEntry::getSize).sum() > UNPACKED_BYTES) {
        throw new Refusal("`%s` unpacks to more than %d GiB", name, UNPACKED_BYTES >> 30);
      }
    } catch (IOException | IllegalArgumentException error) {
      throw new Refusal("`%s` is not a jar: %s", name, error.getMessage());
    }
  }

  /**
   * Unlike reflection, this answers for a class that cannot be loaded too. See chapter 4 of the JVM
   * specification.
   */
  static boolean declaresMain(InputStream classFile) {
    try (DataInputStream in = new DataInputStream(new BufferedInputStream(classFile))) {
      IOUtils.skipFully(in, 8);
      String[] texts = constants(in);
      IOUtils.skipFully(in, 6);
      IOUtils.skipFully(in, 2 * in.readUnsignedShort());
      // The fields come first, and have the same form as the methods.
      return hasMain(in, texts) || hasMain(in, texts);
    } catch (IOException | IndexOutOfBoundsException malformed) {
      return false;
    }
  }

  private static String[] constants(DataInputStream in) throws IOException {
    String[] texts = new String[in.readUnsignedShort()];
    for (int index = 1; index < texts.length; index++) {
      int tag = in.readUnsignedByte();
      if (tag == 1) {
        texts[index] = in.readUTF();
      } else if (tag == 5 || tag == 6) {
        IOUtils.skipFully(in, 8);
        index++;
      } else {
        IOUtils.skipFully(
            in, tag == 15 ? 3 : tag == 7 || tag == 8 || tag == 16 || tag >= 19 ? 2 : 4);
      }
    }
    return texts;
  }

  private static boolean hasMain(DataInputStream in, String[] texts) throws IOException {
    for (int members = in.readUnsignedShort(); members > 0; members--) {
      int access = in.readUnsignedShort();
      String signature = texts[in.readUnsignedShort()] + texts[in.readUnsignedShort()];
      if ((access & PUBLIC_STATIC) == PUBLIC_STATIC
          && signature.equals("main([Ljava/lang/String;)V")) {
        return true;
      }
      for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
        in.readUnsignedShort();
        IOUtils.skipFully(in, in.readInt());
      }
    }
    return false;
  }
}
