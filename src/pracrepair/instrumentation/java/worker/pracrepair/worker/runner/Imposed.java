package pracrepair.worker.runner;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import pracrepair.boot.TestEvents;
import pracrepair.worker.Message;

/**
 * The conditions that a request imposes on its tests. The order of tests is kept here. All else is
 * the work of an agent, which only a JVM for such requests has.
 */
final class Imposed implements TestEvents.Listener {
  private static Function<Object, Long> fingerprints;
  private static Imposed latest;

  /** The tests and classes that run before those that were asked for, and are not reported. */
  final List<String> earlier = new ArrayList<>();

  private final Message request;
  private final List<String> asked;
  private TestEvents.Listener agent;

  private Imposed(Message request) {
    this.request = request;
    asked = request.texts("test");
    for (String setting : request.texts("under")) {
      if (setting.startsWith("after=")) {
        earlier.add(setting.substring("after=".length()));
      }
    }
  }

  /** Returns the one object for this request. */
  static synchronized Imposed by(Message request) {
    if (latest == null || latest.request != request) {
      latest = new Imposed(request);
    }
    return latest;
  }

  /** Begins the run, or after the JVM's settings were restored, sets the zone and locale again. */
  void impose() {
    if (request.has("under")) {
      agent = agent == null ? newRun(request.texts("under")) : agent;
      ((Runnable) agent).run();
    }
  }

  @SuppressWarnings("unchecked")
  private static TestEvents.Listener newRun(List<String> settings) {
    try {
      if (fingerprints == null) {
        URL[] worker = {Imposed.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader hidden =
            new URLClassLoader(worker, ClassLoader.getSystemClassLoader().getParent());
        Class<?> type = hidden.loadClass("pracrepair.worker.runner.Fingerprints");
        fingerprints = (Function<Object, Long>) type.getConstructor().newInstance();
      }
      return Class.forName("pracrepair.conditions.Run", true, null)
          .asSubclass(TestEvents.Listener.class)
          .getConstructor(List.class, Function.class)
          .newInstance(settings, fingerprints);
    } catch (ReflectiveOperationException refused) {
      throw new IllegalStateException("These conditions cannot be imposed: " + settings, refused);
    }
  }

  /** Returns a test's place in the order. The tests that were asked for come last. */
  int rankOf(String id) {
    String owner = id.split("#")[0];
    if (!asked.contains(id)) {
      for (String name : new String[] {id, owner, Selection.outer(owner)}) {
        if (earlier.contains(name)) {
          return earlier.indexOf(name);
        }
      }
    }
    return earlier.size();
  }

  /** Whether this test or class runs only for the state that it leaves. */
  boolean hides(String id) {
    String owner = id.split("#")[0];
    if (earlier.isEmpty()
        || asked.contains(id)
        || asked.contains(owner)
        || asked.contains(Selection.outer(owner))) {
      return false;
    }
    if (id.contains("#")) {
      return rankOf(id) < earlier.size();
    }
    String outer = Selection.outer(id);
    return asked.stream().noneMatch(test -> Selection.outer(test.split("#")[0]).equals(outer));
  }

  boolean isDeadlocked() {
    return agent != null && ((BooleanSupplier) agent).getAsBoolean();
  }

  @Override
  public void started(String id, String label) {
    if (agent != null) {
      agent.started(id, label);
    }
  }

  @Override
  public void finished(String id, String label, Throwable failure) {
    if (agent != null) {
      agent.finished(id, label, hides(id) ? null : failure);
    }
  }

  @Override
  public void runEnded() {
    if (agent != null) {
      agent.runEnded();
      agent = null;
    }
  }
}
