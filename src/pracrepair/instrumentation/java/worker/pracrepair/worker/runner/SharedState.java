package pracrepair.worker.runner;

import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Finds the objects in static fields that a test has changed, and that later tests may see. */
final class SharedState {
  private static final class Watched extends WeakReference<Object> {
    final int field;
    volatile Long print;

    Watched(Object value, int field, Long print) {
      super(value);
      this.field = field;
      this.print = print;
    }
  }

  private final Function<Object, Long> fingerprints;
  private final Map<Integer, Watched> known = new ConcurrentHashMap<>();
  private final Map<Integer, Watched> inUse = new ConcurrentHashMap<>();

  SharedState(Function<Object, Long> fingerprints) {
    this.fingerprints = fingerprints;
  }

  /** A number for the settings of the JVM, on which any test may depend. */
  static int ofTheJvm() {
    return Objects.hash(
        System.getProperties(),
        Locale.getDefault(),
        Locale.getDefault(Locale.Category.FORMAT),
        TimeZone.getDefault());
  }

  /** Notes that a test uses the value. False if it has changed, and we do not know by whom. */
  boolean watch(Object value, int access, int field) {
    if (value == null || inUse.containsKey(access)) {
      return true;
    }
    Watched last = known.get(access);
    boolean isKnown = last != null && last.get() == value;
    Long print = isKnown && last.print == null ? null : fingerprints.apply(value);
    Watched now = new Watched(value, field, print);
    known.put(access, now);
    inUse.put(access, now);
    return !isKnown || Objects.equals(last.print, print);
  }

  /** The fields whose objects may have changed since the last call. */
  Set<Integer> takeChanged() {
    Set<Integer> changed = new HashSet<>();
    for (Integer access : inUse.keySet()) {
      Watched watched = inUse.remove(access);
      Long before = watched.print;
      watched.print = before == null ? null : fingerprints.apply(watched.get());
      if (before == null || !before.equals(watched.print)) {
        changed.add(watched.field);
      }
    }
    return changed;
  }
}
