package pracrepair.watchdog;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An agent for the build's test JVM. When a test hangs or exits, it writes down which one and
 * where. It looks only at stacks, so it serves every test framework and build tool alike.
 */
public final class Watchdog {
  private static final String[] JDK = {"java.", "jdk.", "sun.", "com.sun."};
  private static final String[] FRAMEWORKS = {"org.junit.", "junit.", "org.testng."};

  /** The frameworks leave these running after a test's own time limit has passed. */
  private static final String[] ABANDONED_THREADS = {
    "Time-limited test", "junit-timeout", "junit-jupiter-timeout", "TestNG-method"
  };

  private Watchdog() {}

  public static void premain(String seconds, Instrumentation instrumentation) throws IOException {
    Path folder = Paths.get(System.getenv("PRACREPAIR_BUILD"));
    List<String> disabled = Files.readAllLines(folder.resolve("disabled.txt"));
    if (!disabled.isEmpty()) {
      instrumentation.addTransformer(new Disabler(disabled));
    }
    // Runtime.halt runs no hook and may report success, but it leaves this file behind.
    Files.write(folder.resolve("running-" + System.nanoTime()), new byte[0])
        .toFile()
        .deleteOnExit();
    // In the JVM's own group, where tests that count their threads do not look.
    ThreadGroup system = Thread.currentThread().getThreadGroup().getParent();
    Thread watcher =
        new Thread(system, "pracrepair-watchdog") {
          @Override
          public void run() {
            watch(folder, Integer.parseInt(seconds));
          }
        };
    watcher.setDaemon(true);
    watcher.start();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(system, "pracrepair-exit") {
              @Override
              public void run() {
                noteExit(folder);
              }
            });
  }

  private static void watch(Path folder, int limit) {
    Map<String, Integer> ages = new HashMap<>();
    while (true) {
      Map<String, Integer> older = new HashMap<>();
      try {
        Thread.sleep(1000);
        for (Map.Entry<Thread, StackTraceElement[]> each : Thread.getAllStackTraces().entrySet()) {
          String test = runningTest(each.getValue());
          if (test != null && !startsWithAny(each.getKey().getName(), ABANDONED_THREADS)) {
            int age = ages.getOrDefault(test, 0) + 1;
            older.put(test, age);
            if (age > limit) {
              write(folder, "timeout", test, each.getValue());
              Runtime.getRuntime().halt(1);
            }
          }
        }
      } catch (InterruptedException | SecurityException | OutOfMemoryError disturbed) {
        continue; // A test's doing. Look again in a second.
      }
      ages = older;
    }
  }

  private static void noteExit(Path folder) {
    StackTraceElement[] blamed = null;
    for (Map.Entry<Thread, StackTraceElement[]> each : Thread.getAllStackTraces().entrySet()) {
      StackTraceElement[] stack = each.getValue();
      boolean abandoned = startsWithAny(each.getKey().getName(), ABANDONED_THREADS);
      if (runningTest(stack) != null && (exits(stack) || (blamed == null && !abandoned))) {
        blamed = stack;
      }
    }
    if (blamed != null) {
      write(folder, "crashed", runningTest(blamed), blamed);
    }
  }

  private static boolean exits(StackTraceElement[] stack) {
    for (StackTraceElement frame : stack) {
      if (frame.getClassName().equals("java.lang.Shutdown")) {
        return true;
      }
    }
    return false;
  }

  /** The outermost method that a test framework has called by reflection, or JUnit 3's set-up. */
  private static String runningTest(StackTraceElement[] stack) {
    StackTraceElement caller = null;
    boolean reflective = false;
    for (int depth = stack.length - 1; depth >= 0; depth--) {
      StackTraceElement frame = stack[depth];
      if (startsWithAny(frame.getClassName(), JDK)) {
        reflective |= frame.getClassName().startsWith("java.lang.reflect.");
        continue;
      }
      if (caller != null
          && startsWithAny(caller.getClassName(), FRAMEWORKS)
          && !startsWithAny(frame.getClassName(), FRAMEWORKS)
          && (reflective || caller.getMethodName().equals("runBare"))) {
        return frame.getClassName() + "#" + frame.getMethodName();
      }
      caller = frame;
      reflective = false;
    }
    return null;
  }

  private static boolean startsWithAny(String name, String[] prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  private static void write(Path folder, String status, String test, StackTraceElement[] stack) {
    List<String> lines = new ArrayList<>();
    lines.add(status + " " + test);
    for (StackTraceElement frame : stack) {
      // As an exception prints it, without the names of loader and module.
      lines.add("\tat " + frame.toString().replaceFirst("^(app/|[^(/]*@[^(/]*)/", ""));
    }
    try {
      Files.write(folder.resolve("stopped-" + System.nanoTime() + ".txt"), lines);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
