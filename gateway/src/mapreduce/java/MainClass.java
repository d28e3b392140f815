package drover.mapreduce;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** Finds where a jar starts. */
final class MainClass {

  private static final int LISTED = 1000;

  private MainClass() {}

  static Map<String, String> choose(Program program, String jarName, String named)
      throws IOException {
    Set<String> mains = new LinkedHashSet<>();
    String declared;
    try (JarFile jar = new JarFile(program.jar, false)) {
      Manifest manifest = jar.getManifest();
      declared = manifest == null ? null : manifest.getMainAttributes().getValue("Main-Class");
      if (declared != null && program.getResource(Program.pathOf(declared.trim())) != null) {
        mains.add(declared.trim().replace('/', '.'));
      }
      for (Map.Entry<String, String> entry : program.classes.entrySet()) {
        if (mains.size() < LISTED
            && Jars.declaresMain(jar.getInputStream(jar.getEntry(entry.getValue())))) {
          mains.add(entry.getKey());
        }
      }
    }
    Gateway.send("mainClasses", mains);

    String name = named != null ? named : declared;
    if (name == null && mains.isEmpty()) {
      throw new Refusal("`%s` has no class with a main method", jarName);
    }
    if (name == null && mains.size() > 1) {
      throw new Refusal(
          "`%s` has several main classes, so name one: %s", jarName, Program.list(mains));
    }
    Class<?> chosen =
        program.find("main class", name != null ? name : mains.iterator().next(), mains);
    mainOf(chosen);
    return Collections.singletonMap("mainClass", chosen.getName());
  }

  static Method mainOf(Class<?> type) {
    try {
      Method main = type.getMethod("main", String[].class);
      if (Modifier.isStatic(main.getModifiers())) {
        main.setAccessible(true);
        return main;
      }
    } catch (NoSuchMethodException absent) {
      // As for one that is not static.
    }
    throw new Refusal(
        "the main class %s has no method `public static void main(String[])`", type.getName());
  }
}
