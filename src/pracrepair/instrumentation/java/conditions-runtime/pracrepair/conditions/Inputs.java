package pracrepair.conditions;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Notes the places at which a test takes in something that differs between machines or runs. */
final class Inputs {
  /** Finding a caller costs some microseconds, which a hot loop must not pay for ever. */
  private static final int MOST_LOOKS = 3000;

  final boolean watched;

  /** If it is not empty, an input is varied only at these places. */
  final Set<String> only;

  private final Run run;
  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private final Map<String, AtomicInteger> looks = new ConcurrentHashMap<>();

  Inputs(Run run) {
    this.run = run;
    watched = run.watches("inputs");
    only = new HashSet<>(run.all("only"));
  }

  /** Notes a use of an input. Returns whether the input is to be varied at this place. */
  boolean uses(String kind) {
    if (!watched && only.isEmpty() || !Run.enter()) {
      return true;
    }
    try {
      int number = looks.computeIfAbsent(kind, first -> new AtomicInteger()).incrementAndGet();
      Caller caller = number > MOST_LOOKS && only.isEmpty() ? null : Caller.find();
      if (caller != null) {
        note(kind, caller, "");
      }
      return only.isEmpty() || caller != null && only.contains(caller.place);
    } finally {
      Run.leave();
    }
  }

  void note(String kind, Caller caller, String subject) {
    if (watched && seen.add(kind + caller.place)) {
      run.note("inputs", entry(kind, caller, subject));
    }
  }

  static Map<String, Object> entry(String kind, Caller caller, String subject) {
    Map<String, Object> entry = Run.entry("kind", kind, "subject", subject, "api", caller.api());
    entry.putAll(Run.entry("place", caller.place, "stack", caller.stack));
    return entry;
  }
}
