package drover.mapreduce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.JavaFileObject.Kind;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles sources in memory, so a file's name is never a path. Hadoop's jars stay open and
 * indexed.
 */
final class Compiler {

  private static final int KEPT_BUILDS = 256;
  private static final long KEPT_BYTES = 64 << 20;

  private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
  private final List<String> options =
      new ArrayList<>(Arrays.asList("-g", "-proc:none", "-Xlint:deprecation,unchecked"));
  private final String classPath;
  private StandardJavaFileManager hadoop;

  /** By the digest of all that they were made from, the least recently used first. */
  private final Map<String, Result> results = new LinkedHashMap<>(KEPT_BUILDS, 1, true);

  private static final class Result {

    final Map<String, ByteArrayOutputStream> classes = new TreeMap<>();
    final List<Map<String, Object>> problems = new ArrayList<>();
    final List<String> errors = new ArrayList<>();

    long size() {
      return classes.values().stream().mapToLong(ByteArrayOutputStream::size).sum()
          + problems.toString().length();
    }
  }

  Compiler(String classPath, String release) {
    this.classPath = classPath;
    if (Integer.parseInt(release) != Jars.RUNNING_JAVA) {
      Collections.addAll(options, "--release", release);
    }
  }

  void compile(Map<String, String> sources, List<String> extras, File jar) throws IOException {
    String digest = digest(sources, extras);
    Result result = results.get(digest);
    if (result == null) {
      result = run(sources, extras);
      keep(digest, result);
    } else {
      Gateway.send("log", "The sources are unchanged, and were not compiled again");
    }
    result.problems.forEach(problem -> Gateway.send("source", problem));
    int more = result.errors.size() - 1;
    if (more >= 0) {
      String rest =
          more == 0 ? "" : " (and " + more + (more == 1 ? " more error)" : " more errors)");
      throw new Refusal("%s%s", result.errors.get(0), rest);
    }
    write(result.classes, jar);
  }

  private static String digest(Map<String, String> sources, List<String> extras)
      throws IOException {
    StringBuilder parts = new StringBuilder();
    sources.forEach((name, text) -> parts.append(sha256Hex(name)).append(sha256Hex(text)));
    for (String extra : extras) {
      try (InputStream in = new FileInputStream(extra)) {
        parts.append(' ').append(sha256Hex(in));
      }
    }
    return sha256Hex(parts.toString());
  }

  private void keep(String digest, Result result) {
    results.put(digest, result);
    long bytes = results.values().stream().mapToLong(Result::size).sum();
    for (Iterator<Result> old = results.values().iterator();
        results.size() > KEPT_BUILDS || bytes > KEPT_BYTES; ) {
      bytes -= old.next().size();
      old.remove();
    }
  }

  private Result run(Map<String, String> sources, List<String> extras) throws IOException {
    if (javac == null) {
      throw new Refusal(
          "Hadoop runs on the Java in %s, which has no compiler: it takes a JDK",
          System.getProperty("java.home"));
    }
    if (hadoop == null) {
      hadoop = open(Arrays.asList(classPath.split(File.pathSeparator)));
    }
    Result result = new Result();
    List<Source> units = new ArrayList<>();
    sources.forEach((name, text) -> units.add(new Source(name, text)));
    if (units.isEmpty()) {
      return result;
    }
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    StringWriter said = new StringWriter();
    boolean succeeded;
    try (JavaFileManager further = open(extras)) {
      succeeded =
          javac
              .getTask(said, new InMemory(further, result), diagnostics, options, null, units)
              .call();
    }
    diagnostics.getDiagnostics().forEach(diagnostic -> note(diagnostic, result));
    if (!succeeded && result.errors.isEmpty()) {
      result.errors.add(
          "the Java compiler gave up: " + Causes.explain(said.toString(), name -> false));
    }
    return result;
  }

  private StandardJavaFileManager open(List<String> jars) throws IOException {
    StandardJavaFileManager files = javac.getStandardFileManager(null, Locale.ROOT, UTF_8);
    files.setLocation(StandardLocation.CLASS_PATH, jars.stream().map(File::new).collect(toList()));
    // Otherwise sources in the jars would be compiled too.
    files.setLocation(StandardLocation.SOURCE_PATH, Collections.emptyList());
    return files;
  }

  private static void note(Diagnostic<? extends JavaFileObject> diagnostic, Result result) {
    boolean isError = diagnostic.getKind() == Diagnostic.Kind.ERROR;
    String message = diagnostic.getMessage(Locale.ROOT);
    String place = "";
    if (diagnostic.getSource() instanceof Source && diagnostic.getKind() != Diagnostic.Kind.NOTE) {
      Source source = (Source) diagnostic.getSource();
      // The compiler's own columns expand tabs.
      String before =
          source.text.substring(
              0, (int) Math.max(0, Math.min(diagnostic.getPosition(), source.text.length())));
      long line = before.chars().filter(c -> c == '\n').count() + 1;
      int column = before.length() - before.lastIndexOf('\n');
      result.problems.add(
          Gateway.object(
              "file",
              source.name,
              "line",
              line,
              "column",
              column,
              "isError",
              isError,
              "message",
              message));
      place = source.name + ":" + line + ": ";
    }
    if (isError) {
      result.errors.add(
          place + message.replaceAll("[,;]?\\s*\n\\s*", "; ").replaceAll(": +", ": "));
    }
  }

  private static void write(Map<String, ByteArrayOutputStream> classes, File jar)
      throws IOException {
    try (ZipOutputStream out =
        new ZipOutputStream(new BufferedOutputStream(new FileOutputStream(jar)))) {
      for (Map.Entry<String, ByteArrayOutputStream> entry : classes.entrySet()) {
        String path = Program.pathOf(entry.getKey());
        if (Compiler.class.getClassLoader().getResource(path) != null) {
          throw new Refusal(
              "Hadoop's class path has a class %s too, which would be run instead: rename yours",
              entry.getKey());
        }
        out.putNextEntry(new ZipEntry(path));
        entry.getValue().writeTo(out);
      }
    }
  }

  private static final class Source extends SimpleJavaFileObject {

    final String name;
    final String text;

    Source(String name, String text) {
      super(new File("/", name.substring(name.lastIndexOf('/') + 1)).toURI(), Kind.SOURCE);
      if (!name.endsWith(".java")) {
        throw new Refusal("the name of a source must end in .java, and `%s` does not", name);
      }
      this.name = name;
      // The compiler refuses a byte order mark. A space keeps the columns.
      this.text = text.replaceFirst("^\uFEFF", " ");
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }
  }

  /**
   * The program's own jars are only listed, never made a class loader of, so no compiler plug-in in
   * them starts.
   */
  private final class InMemory extends ForwardingJavaFileManager<JavaFileManager> {

    private final JavaFileManager further;
    private final Result result;

    InMemory(JavaFileManager further, Result result) {
      super(hadoop);
      this.further = further;
      this.result = result;
    }

    @Override
    public Iterable<JavaFileObject> list(
        Location location, String name, Set<Kind> kinds, boolean recurse) throws IOException {
      List<JavaFileObject> files = new ArrayList<>();
      super.list(location, name, kinds, recurse).forEach(files::add);
      if (location == StandardLocation.CLASS_PATH) {
        further.list(location, name, kinds, recurse).forEach(files::add);
      }
      return files;
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
        Location location, String name, Kind kind, FileObject sibling) {
      return new SimpleJavaFileObject(URI.create("memory:/class"), kind) {
        @Override
        public OutputStream openOutputStream() {
          return result.classes.computeIfAbsent(name, absent -> new ByteArrayOutputStream());
        }
      };
    }
  }
}
