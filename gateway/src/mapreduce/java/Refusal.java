package drover.mapreduce;

/** A fault of the user's, in words that need no stack trace. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  Refusal(String format, Object... arguments) {
    super(String.format(format, arguments));
  }
}
