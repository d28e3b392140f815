package drover.mapreduce;

import static drover.mapreduce.Stage.KEY;
import static drover.mapreduce.Stage.PARTS;
import static drover.mapreduce.Stage.VALUE;

import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;

/** The classes of a program that has no driver of its own, and the types that pass between them. */
final class Stages {

  final Stage mapper;

  /** These may be null. */
  final Stage combiner;

  final Stage reducer;
  private final Map<String, String> names = new LinkedHashMap<>();

  Stages(Program program, Request request) {
    mapper = stage(program, request, "mapper");
    combiner = stage(program, request, "combiner");
    reducer = stage(program, request, "reducer");
    mapper.feed(KEY, LongWritable.class, "it gets each line's offset as a");
    mapper.feed(VALUE, Text.class, "it gets each line as a");
  }

  private Stage stage(Program program, Request request, String role) {
    if (request.get(role) == null) {
      return null;
    }
    Stage stage = new Stage(program, role, request.get(role));
    if (mapper != null && mapper.isOldApi != stage.isOldApi) {
      throw new Refusal(
          "%s is of the API %s, and %s of %s: a job cannot mix them",
          mapper, api(mapper), stage, api(stage));
    }
    names.put(role, stage.type.getName());
    return stage;
  }

  private static String api(Stage stage) {
    return stage.isOldApi ? "org.apache.hadoop.mapred" : "org.apache.hadoop.mapreduce";
  }

  /** Returns the binary names by role. */
  Map<String, String> check() {
    if (combiner != null || reducer != null) {
      shuffled(KEY);
      shuffled(VALUE);
    }
    return names;
  }

  /**
   * The class of the keys or values that are sorted on their way to the reduces. Hadoop takes no
   * subclass of it.
   */
  Class<?> shuffled(int part) {
    Class<?> type = mapper.writes(part);
    for (Stage next : new Stage[] {combiner, reducer}) {
      if (isVague(type) && next != null && type.isAssignableFrom(next.takes(part))) {
        type = next.takes(part);
      }
    }
    if (isVague(type)) {
      throw new Refusal(
          "%s writes %s of type %s, and Hadoop needs their exact class: declare one such as Text",
          mapper, PARTS[part], type.getSimpleName());
    }
    Class<?> needed = part == KEY ? WritableComparable.class : Writable.class;
    if (!needed.isAssignableFrom(type)) {
      throw new Refusal(
          "%s writes %s of type %s, and Hadoop needs a %s such as Text",
          mapper, PARTS[part], type.getSimpleName(), needed.getSimpleName());
    }
    for (Stage next : new Stage[] {combiner, reducer}) {
      if (next != null) {
        next.feed(part, type, mapper + " writes");
      }
    }
    if (combiner != null && !combiner.writes(part).isAssignableFrom(type)) {
      throw new Refusal(
          "%s writes %s of type %s, but must write the %s that it gets",
          combiner, PARTS[part], combiner.writes(part).getSimpleName(), type.getSimpleName());
    }
    return type;
  }

  private static boolean isVague(Class<?> type) {
    return type == Object.class || (Modifier.isAbstract(type.getModifiers()) && !type.isArray());
  }
}
