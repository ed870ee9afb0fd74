package pracrepair.boot;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tells agents which test is running. The worker reports; agents listen. */
public final class TestEvents {
  /** Identifiers are {@code pkg.Class#method}, or {@code pkg.Class} around a whole class. */
  public interface Listener {
    void started(String id, String label);

    /** The failure is null for a test that passed or was skipped. */
    void finished(String id, String label, Throwable failure);

    /** Called in a warm JVM, in which no shutdown hook can save what was recorded. */
    default void runEnded() {}
  }

  private static final List<Listener> LISTENERS = new CopyOnWriteArrayList<>();

  private TestEvents() {}

  public static void listen(Listener listener) {
    LISTENERS.add(listener);
  }

  static void runEnded() {
    LISTENERS.forEach(Listener::runEnded);
    LISTENERS.clear();
  }

  public static void started(String id, String label) {
    for (Listener listener : LISTENERS) {
      listener.started(id, label);
    }
  }

  public static void finished(String id, String label, Throwable failure) {
    for (Listener listener : LISTENERS) {
      listener.finished(id, label, failure);
    }
  }
}
