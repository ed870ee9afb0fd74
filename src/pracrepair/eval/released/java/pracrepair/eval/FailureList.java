package pracrepair.eval;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.notification.Failure;

/**
 * Runs JUnit 3 and 4 tests and lists their failures in a file, since a test may close or flood
 * standard output.
 */
public final class FailureList {
  private FailureList() {}

  /**
   * The arguments are the file, then {@code pkg.Class} or {@code pkg.Class#method} for each test.
   */
  public static void main(String[] arguments) throws ClassNotFoundException, IOException {
    StringBuilder list = new StringBuilder();
    for (int i = 1; i < arguments.length; i++) {
      String[] parts = arguments[i].split("#");
      Class<?> owner = Class.forName(parts[0]);
      Request request = parts.length == 1 ? Request.aClass(owner) : Request.method(owner, parts[1]);
      for (Failure failure : new JUnitCore().run(request).getFailures()) {
        Description test = failure.getDescription();
        list.append(test.getClassName()).append('#').append(test.getMethodName());
        list.append(' ').append(failure.getException()).append('\u001e');
      }
    }
    Files.write(Paths.get(arguments[0]), list.toString().getBytes(StandardCharsets.UTF_8));
    System.exit(0);
  }
}
