package pracrepair.recent;

import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the tests of one class, and stops each that takes too long. */
final class Runner {
  private static final long GLANCE_MILLIS = 20;
  private static final long STOP_MILLIS = 500;

  private final Properties properties = (Properties) System.getProperties().clone();
  private final Locale locale = Locale.getDefault();
  private final TimeZone zone = TimeZone.getDefault();
  private final PrintStream output = System.out;
  private Launcher launcher;
  private Loader loader;

  /** Returns a line for each test method. A last line {@code stuck} asks for a new JVM. */
  List<String> run(Request request) throws IOException, InterruptedException {
    if (launcher == null) {
      launcher = LauncherFactory.create();
    }
    if (loader == null || request.has("fresh")) {
      renew(request);
    }
    String owner = request.all("class").get(0);
    double limit = Double.parseDouble(request.all("limit").get(0));
    Outcomes outcomes = new Outcomes(owner);
    Thread thread = new Thread(() -> execute(owner, request, outcomes), "main");
    thread.setContextClassLoader(loader);
    Set<Thread> earlier = Thread.getAllStackTraces().keySet();
    thread.start();
    boolean stopped = false;
    while (thread.isAlive() && outcomes.seconds() < 2 * limit) {
      thread.join(GLANCE_MILLIS);
      stopped |= outcomes.glance(thread, GLANCE_MILLIS / 1000.0, limit);
    }
    List<String> lines = outcomes.lines();
    List<Thread> abandoned = runningBesides(earlier);
    if (!abandoned.isEmpty()) {
      // A test that ends at its own time-out leaves its endless loop running.
      stopped = true;
      Probes.stopping = true;
      for (Thread each : abandoned) {
        each.join(STOP_MILLIS);
      }
    }
    if (thread.isAlive() || !runningBesides(earlier).isEmpty()) {
      lines.add("stuck");
    } else if (stopped) {
      renew(request); // A class may have been stopped while it was initialized.
    }
    return lines;
  }

  private static List<Thread> runningBesides(Set<Thread> earlier) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getState() == Thread.State.RUNNABLE && !earlier.contains(thread))
        .toList();
  }

  private void renew(Request request) throws IOException {
    if (loader != null) {
      loader.close();
    }
    loader = new Loader(request.all("path"), request.all("watch"));
    System.setProperties((Properties) properties.clone());
    System.setOut(output);
    System.setErr(output);
    Locale.setDefault(locale);
    TimeZone.setDefault(zone);
    Probes.stopping = false;
    Probes.drain();
  }

  private void execute(String owner, Request request, Outcomes outcomes) {
    Set<String> only = Set.copyOf(request.all("only"));
    Set<String> skipped = Set.copyOf(request.all("skip"));
    PostDiscoveryFilter filter =
        descriptor -> {
          String test = Outcomes.testOf(descriptor.getSource());
          if (test == null) {
            return FilterResult.included("It is no method.");
          }
          boolean wanted = only.isEmpty() || only.contains(test);
          return FilterResult.includedIf(wanted && !skipped.contains(test));
        };
    try {
      launcher.execute(
          LauncherDiscoveryRequestBuilder.request()
              .selectors(DiscoverySelectors.selectClass(loader.loadClass(owner)))
              .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
              .filters(filter)
              .build(),
          outcomes);
    } catch (ClassNotFoundException | RuntimeException | Error fault) {
      outcomes.fail(fault);
    }
  }
}
