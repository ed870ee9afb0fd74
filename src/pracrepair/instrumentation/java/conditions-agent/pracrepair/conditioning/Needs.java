package pracrepair.conditioning;

import java.util.Set;
import java.util.TreeSet;
import pracrepair.conditions.Run;

/** The hooks that a run needs in one class. */
final class Needs {
  final boolean isOwn;
  final boolean clock;
  final boolean state;
  final boolean threads;
  final boolean loops;

  /** The names of this class's points at which threads are held up. */
  final Set<String> delays = new TreeSet<>();

  Needs(Run run, String className, boolean isOwn) {
    this.isOwn = isOwn;
    clock = run.has("clock") || run.has("pause") || run.watches("inputs");
    state = run.watches("state");
    threads = isOwn && run.watches("threads");
    loops = isOwn && run.watches("loops");
    for (String delay : run.all("delay")) {
      if (delay.startsWith(className + ".")) {
        delays.add(delay.replaceFirst("(:[^:]*){3}$", ""));
      }
    }
  }

  boolean areNone() {
    return !(clock || state || threads || loops) && delays.isEmpty();
  }

  @Override
  public String toString() {
    return "" + isOwn + clock + state + threads + loops + delays;
  }
}
