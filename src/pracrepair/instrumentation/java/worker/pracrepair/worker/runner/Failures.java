package pracrepair.worker.runner;

import pracrepair.worker.Message;

/** Turns a throwable into bounded text. */
final class Failures {
  private static final int CHARACTERS = 4000;
  private static final int FRAMES = 80;
  private static final int CAUSES = 6;

  private Failures() {}

  static boolean isAssertion(Throwable failure) {
    // In JUnit 3.8 these two are plain errors.
    String name = failure.getClass().getName();
    return failure instanceof AssertionError
        || name.equals("junit.framework.AssertionFailedError")
        || name.equals("junit.framework.ComparisonFailure");
  }

  static void describe(Throwable failure, Message result) {
    StringBuilder stack = new StringBuilder();
    Throwable link = failure;
    for (int depth = 0; link != null && depth < CAUSES; depth++, link = link.getCause()) {
      String message = messageOf(link);
      stack.append(depth == 0 ? "" : "Caused by: ").append(typeOf(link));
      stack.append(message.isEmpty() || typeOf(link).isEmpty() ? "" : ": ");
      stack.append(message).append('\n');
      StackTraceElement[] frames = link.getStackTrace();
      for (int i = 0; i < Math.min(frames.length, FRAMES); i++) {
        stack.append("\tat ").append(frames[i]).append('\n');
      }
    }
    result.add("exception", typeOf(failure)).add("message", messageOf(failure));
    result.add("stack", stack.toString());
  }

  /** A bare throwable is one of our own stack dumps. */
  private static String typeOf(Throwable failure) {
    return failure.getClass() == Throwable.class ? "" : failure.getClass().getName();
  }

  private static String messageOf(Throwable failure) {
    String message;
    try {
      message = failure.getMessage();
    } catch (RuntimeException | StackOverflowError thrown) { // It is the project's code.
      message = "(its getMessage threw " + thrown.getClass().getName() + ")";
    }
    if (message == null) {
      return "";
    }
    return message.length() > CHARACTERS ? message.substring(0, CHARACTERS) + "..." : message;
  }
}
