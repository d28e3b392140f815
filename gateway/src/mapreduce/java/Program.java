package drover.mapreduce;

import static java.util.stream.Collectors.toList;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import org.apache.hadoop.util.RunJar;

/** The user's classes, after Hadoop's and in the order of `hadoop jar`. */
final class Program extends URLClassLoader {

  private static final int NAMES_SHOWN = 10;

  static {
    registerAsParallelCapable();
  }

  final File jar;
  final List<String> extras;

  /** The entries of the classes that its own jar holds, by binary name. */
  final Map<String, String> classes = new TreeMap<>();

  static Program toInspect(Request request) throws IOException {
    return new Program(request, "(lib|classes)/.*");
  }

  static Program toRun(Request request) throws IOException {
    return new Program(request, ".*");
  }

  private Program(Request request, String entriesToUnpack) throws IOException {
    super(new URL[0], Program.class.getClassLoader());
    jar = new File(request.get("program"));
    extras = request.all("extra");
    File unpacked = new File(request.get("unpacked"));
    RunJar.unJar(jar, unpacked, Pattern.compile(entriesToUnpack));
    // A URL names a folder only if that exists already.
    unpacked.mkdirs();
    add(unpacked, jar, new File(unpacked, "classes"));
    File[] libraries = new File(unpacked, "lib").listFiles();
    if (libraries != null) {
      Arrays.sort(libraries);
      add(libraries);
    }
    add(extras.stream().map(File::new).toArray(File[]::new));
    try (JarFile entries = new JarFile(jar)) {
      entries.stream()
          .map(ZipEntry::getName)
          .filter(name -> name.endsWith(".class") && !name.startsWith("META-INF/"))
          .forEach(
              name ->
                  classes.put(name.replaceAll("^classes/|\\.class$", "").replace('/', '.'), name));
    }
  }

  void add(File... files) throws IOException {
    for (File file : files) {
      addURL(file.toURI().toURL());
    }
  }

  static String pathOf(String className) {
    return className.replace('.', '/') + ".class";
  }

  boolean owns(String className) {
    return classes.containsKey(className);
  }

  /**
   * The class that `name` means, not initialized. It may be spelled as in source code, and without
   * its package or outer classes. `likely` are the classes to suggest.
   */
  Class<?> find(String role, String name, Collection<String> likely) {
    String spelled = name.trim().replace('/', '.');
    for (String binary = spelled; !binary.isEmpty(); binary = nested(binary)) {
      if (getResource(pathOf(binary)) != null) {
        return load(binary);
      }
    }
    String ending = "." + spelled.replace('$', '.');
    List<String> matches =
        classes.keySet().stream()
            .filter(it -> it.replace('$', '.').endsWith(ending))
            .collect(toList());
    if (matches.size() > 1) {
      throw new Refusal(
          "the %s `%s` could be any of %s: give its full name", role, name, list(matches));
    }
    if (matches.isEmpty()) {
      throw new Refusal(
          "the %s `%s` does not exist%s",
          role, name, likely.isEmpty() ? "" : ": there is " + list(likely));
    }
    return load(matches.get(0));
  }

  /** The name with its last dot taken for that of a nested class, or nothing. */
  private static String nested(String name) {
    int dot = name.lastIndexOf('.');
    return dot < 0 ? "" : name.substring(0, dot) + '$' + name.substring(dot + 1);
  }

  private Class<?> load(String name) {
    try {
      return Class.forName(name, false, this);
    } catch (ClassNotFoundException absent) {
      throw new Refusal("the class %s cannot be read", name);
    }
  }

  static String list(Collection<String> names) {
    List<String> shown = new ArrayList<>(names).subList(0, Math.min(names.size(), NAMES_SHOWN));
    return (String.join(", ", shown)
        + (shown.size() < names.size() ? " and " + (names.size() - shown.size()) + " more" : ""));
  }
}
