package pracrepair.coverage;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** What production code did for one line of a test. Its size is bounded by the program's. */
final class Step {
  final int line;
  boolean checked;

  /** The lines that ran, in the order of their last executions. */
  final Map<Integer, Boolean> lines = new LinkedHashMap<>(16, 0.75f, true);

  /** Lines that raised an exception which was then caught. */
  final Set<Integer> raised = new LinkedHashSet<>();

  Step(int line) {
    this.line = line;
  }

  void absorb(Step later) {
    checked |= later.checked;
    lines.putAll(later.lines);
    raised.addAll(later.raised);
  }

  String toJson() {
    return Arrays.asList(line, checked, lines.keySet(), raised).toString();
  }
}
