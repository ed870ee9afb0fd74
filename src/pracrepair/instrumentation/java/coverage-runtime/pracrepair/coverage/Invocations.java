package pracrepair.coverage;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The invocations that stand for a failing run: of each method a few that took different paths. */
final class Invocations {
  private static final int PATHS = 4;
  private static final int MOST_CALLERS = 150;
  private static final Comparator<Frame> NEAREST_FIRST =
      Comparator.<Frame>comparingInt(frame -> frame.distance).thenComparing(frame -> -frame.began);

  /** The chosen invocations, the nearest to the failure first. */
  final List<Frame> chosen = new ArrayList<>();

  /** The position of each chosen invocation, and after them of their callers. */
  private final Map<Frame, Integer> positions = new LinkedHashMap<>();

  /** Chooses among those that began between two nodes, or that lie in the slice. */
  Invocations(int from, int to) {
    for (Code code : Calls.RAN) {
      List<Frame> frames = new ArrayList<>();
      for (Frame frame : code.frames) {
        if (frame != null
            && (frame.distance < Slice.FAR || (from <= frame.began && frame.began < to))) {
          frames.add(frame);
        }
      }
      frames.sort(NEAREST_FIRST);
      Set<BitSet> paths = new HashSet<>();
      frames.stream().filter(frame -> paths.add(frame.path)).limit(PATHS).forEach(chosen::add);
    }
    chosen.sort(NEAREST_FIRST);
    chosen.forEach(frame -> positions.put(frame, positions.size()));
    for (Frame frame : chosen) {
      Frame caller = frame.caller;
      for (int i = 0; i < MOST_CALLERS && caller != null; i++, caller = caller.caller) {
        if (positions.putIfAbsent(caller, positions.size()) != null) {
          break;
        }
      }
    }
  }

  String toJson() {
    List<List<Object>> rows = new ArrayList<>();
    for (Frame frame : positions.keySet()) {
      Code code = frame.code;
      Set<Integer> lines = new TreeSet<>();
      frame.path.stream().forEach(site -> lines.add(code.sites.get(site).line));
      List<Object> row = new ArrayList<>();
      row.add(code.line);
      row.add(code.name.startsWith("lambda$"));
      row.add(frame.number - code.earlierCalls);
      row.add(code.calls - code.earlierCalls);
      row.add(frame.began);
      row.add(frame.calledAt);
      row.add(frame.initializing);
      row.add(frame.returned);
      row.add(frame.distance < Slice.FAR ? frame.distance : null);
      row.add(lines);
      row.add(positions.get(frame.caller));
      rows.add(row);
    }
    return rows.toString();
  }
}
