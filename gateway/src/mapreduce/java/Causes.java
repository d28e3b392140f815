package drover.mapreduce;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Puts a stack trace, or what a cluster says of a failed task, into one line. `isOwn` knows the
 * user's classes.
 */
final class Causes {

  private static final Pattern FRAME =
      Pattern.compile("\tat (?:\\S*/)?(\\S+)\\.[^.(]+\\(([^)]*)\\)");
  private static final Pattern VERSION =
      Pattern.compile("(\\S+) has been compiled by a more recent .*?version (\\d+).*?up to (\\d+)");
  private static final Pattern MISSING =
      Pattern.compile(
          "(?:ClassNotFoundException|NoClassDefFoundError): (?:Class )?([\\w$./]+)(?: not"
              + " found)?$");
  private static final Pattern TIMED_OUT =
      Pattern.compile(
          "(?:Timed out after|task timeout set:) (\\d+)(?: secs|s, taskTimedOut: true)");
  private static final Pattern MEMORY =
      Pattern.compile("Java heap space|GC overhead limit exceeded|beyond .{0,20}memory limit");
  private static final Pattern EXIT = Pattern.compile("Exit code: (\\d+)");

  private Causes() {}

  /**
   * The outermost exception that passed through the user's code, and the innermost if that says
   * more.
   */
  static String explain(String trace, Predicate<String> isOwn) {
    String[] exceptions = trace.split("\nCaused by: ");
    String innermost = words(exceptions[exceptions.length - 1]);
    for (String exception : exceptions) {
      String place = place(exception, isOwn);
      if (!place.isEmpty()) {
        String words = words(exception);
        return (place
            + (words.contains(innermost.replaceFirst("^\\w+: ", ""))
                ? words
                : words + ", caused by " + innermost));
      }
    }
    return innermost;
  }

  private static String words(String exception) {
    String text = exception.split("\n\t(at |\\.\\.\\. )", 2)[0].trim();
    Matcher found;
    if ((found = VERSION.matcher(text)).find()) {
      return String.format(
          "the class %s needs Java %d, and Hadoop runs on Java %d",
          found.group(1).replace('/', '.'),
          Integer.parseInt(found.group(2)) - Jars.VERSION_OFFSET,
          Integer.parseInt(found.group(3)) - Jars.VERSION_OFFSET);
    }
    if ((found = MISSING.matcher(text)).find()) {
      return "the class "
          + found.group(1).replace('/', '.')
          + " is missing: add the jar that holds it";
    }
    if ((found = TIMED_OUT.matcher(text)).find()) {
      return stalled(Long.parseLong(found.group(1)));
    }
    if ((found = MEMORY.matcher(text)).find()) {
      return ("a task ran out of memory ("
          + found.group()
          + "): raise mapreduce.map.memory.mb or mapreduce.reduce.memory.mb");
    }
    if (text.contains("container-launch") && (found = EXIT.matcher(text)).find()) {
      return "a task's Java ended with exit code "
          + found.group(1)
          + " before the task did, as after System.exit";
    }
    if (text.isEmpty()) {
      return "a task's Java ended without a word before the task did, as after System.exit";
    }
    return text.replaceFirst("^Error: ", "")
        .replaceAll("(^|: )(?:[a-z]\\w*\\.)++(?=[\\w$]+(Exception|Error)\\b)", "$1");
  }

  static String stalled(long seconds) {
    return ("a task read and wrote nothing for "
        + seconds
        + " s, as in an endless loop (the limit is mapreduce.task.timeout)");
  }

  /** Such as `Words.java:12: `, for the innermost frame of the user's, or nothing. */
  private static String place(String frames, Predicate<String> isOwn) {
    for (Matcher frame = FRAME.matcher(frames); frame.find(); ) {
      if (isOwn.test(frame.group(1))) {
        return (frame.group(2).contains(":") ? frame.group(2) : frame.group(1)) + ": ";
      }
    }
    return "";
  }

  static String place(StackTraceElement[] frames, Predicate<String> isOwn) {
    return place(Arrays.stream(frames).map(frame -> "\tat " + frame).collect(joining("\n")), isOwn);
  }
}
