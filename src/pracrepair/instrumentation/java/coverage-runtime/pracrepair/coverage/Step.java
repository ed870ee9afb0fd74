package pracrepair.coverage;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What production code did for one line of a test. Its size is bounded by the program's. */
final class Step {
  final int number;
  final int line;
  boolean checked;

  /** The least depth of each method, in the order of first calls. */
  final Map<Integer, Integer> depths = new LinkedHashMap<>();

  /** The lines that ran, in the order of their last executions. */
  final Map<Integer, Boolean> lines = new LinkedHashMap<>(16, 0.75f, true);

  /** The step that wrote, by the pair of a line that read a field and the line that wrote it. */
  final Map<Long, Integer> reads = new LinkedHashMap<>();

  /** The pairs of a line and a method that it called. */
  final Set<Long> callers = new LinkedHashSet<>();

  /** Lines that raised an exception which was then caught. */
  final Set<Integer> raised = new LinkedHashSet<>();

  Step(int number, int line) {
    this.number = number;
    this.line = line;
  }

  void absorb(Step later) {
    checked |= later.checked;
    later.depths.forEach((method, depth) -> depths.merge(method, depth, Math::min));
    lines.putAll(later.lines);
    reads.putAll(later.reads);
    raised.addAll(later.raised);
    callers.addAll(later.callers);
  }

  String toJson() {
    List<String> calls = new ArrayList<>();
    depths.forEach((method, depth) -> calls.add("[" + method + "," + depth + "]"));
    List<String> flows = new ArrayList<>();
    reads.forEach(
        (pair, step) -> flows.add("[" + (pair >> 32) + "," + pair.intValue() + "," + step + "]"));
    List<String> pairs = new ArrayList<>();
    callers.forEach(pair -> pairs.add("[" + (pair >> 32) + "," + pair.intValue() + "]"));
    return "["
        + number
        + ","
        + line
        + ","
        + checked
        + ","
        + calls
        + ","
        + lines.keySet()
        + ","
        + flows
        + ","
        + raised
        + ","
        + pairs
        + "]";
  }
}
