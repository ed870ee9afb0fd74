package pracrepair.isolation;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.runner.Description;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Writes results as build tools do. It uses no XML library, since a test may choose another. */
final class XmlReport extends RunListener {
  private static final int LONGEST_TEXT = 20_000;

  private final StringBuilder cases = new StringBuilder();
  private String testClass = "";
  private boolean running;
  private long began;
  private String outcome = "";

  void turnTo(String name) {
    testClass = name;
  }

  void write(Path file) throws IOException {
    Files.write(file, ("<testsuite>\n" + cases + "</testsuite>").getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public void testStarted(Description test) {
    running = true;
    outcome = "";
    began = System.nanoTime();
  }

  @Override
  public void testFailure(Failure failure) {
    Throwable thrown = failure.getException();
    String element =
        String.format(
            "<%1$s type=\"%2$s\" message=\"%3$s\">%4$s</%1$s>",
            thrown instanceof AssertionError ? "failure" : "error",
            escaped(thrown.getClass().getName()),
            escaped(thrown.getMessage()),
            escaped(failure.getTrace()));
    note(failure.getDescription(), element);
  }

  @Override
  public void testAssumptionFailure(Failure failure) {
    testIgnored(failure.getDescription());
  }

  @Override
  public void testIgnored(Description test) {
    note(test, "<skipped/>");
  }

  @Override
  public void testFinished(Description test) {
    running = false;
    add(test, outcome, (System.nanoTime() - began) / 1_000_000);
  }

  /** A class's set-up fails, and an ignored test is reported, while no test is running. */
  private void note(Description test, String element) {
    if (!running) {
      add(test, element, 0);
    } else if (outcome.isEmpty()) {
      outcome = element;
    }
  }

  private void add(Description test, String element, long millis) {
    // JUnit 3 reports a class that it cannot run as a test of its own, named "warning".
    boolean ofClass =
        test.getMethodName() == null || test.getClassName().matches("(org\\.)?junit\\..*");
    cases.append(
        String.format(
            "<testcase classname=\"%s\" name=\"%s\" time=\"%s\">%s</testcase>%n",
            escaped(ofClass ? testClass : test.getClassName()),
            ofClass ? "" : escaped(test.getMethodName()),
            BigDecimal.valueOf(millis, 3),
            element));
  }

  private static String escaped(String text) {
    StringBuilder result = new StringBuilder();
    if (text != null) {
      text.codePoints().limit(LONGEST_TEXT).forEach(point -> append(result, point));
    }
    return result.toString();
  }

  private static void append(StringBuilder result, int point) {
    if ("<>&\"\t\n\r".indexOf(point) >= 0) {
      result.append("&#").append(point).append(';');
    } else if (point < ' ' || (point >= 0xD800 && point <= 0xDFFF) || (point | 1) == 0xFFFF) {
      result.append('?'); // XML cannot hold it.
    } else {
      result.appendCodePoint(point);
    }
  }
}
