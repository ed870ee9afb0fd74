package pracrepair.coverage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The backward slice from a failure: every execution that it depends on. The distance of one is the
 * least number of calls, results and heap cells through which it reaches the failure.
 */
final class Slice {
  static final int FAR = Short.MAX_VALUE;
  private static final int MOST_CAUSES = 6;

  private final Dependences graph;
  private final int oldest;
  private final short[] distances;

  /** The least distance of each line. */
  private final Map<Integer, Integer> lines = new TreeMap<>();

  /** The node at which the test failed. */
  final int end;

  Slice(Dependences graph, Throwable failure) {
    this.graph = graph;
    oldest = graph.oldest();
    distances = new short[graph.now - oldest + 1];
    Arrays.fill(distances, (short) FAR);
    for (Code code : Calls.RAN) {
      for (Frame frame : code.frames) {
        if (frame != null) {
          frame.distance = FAR;
        }
      }
    }
    int latest = 0;
    Throwable link = failure;
    for (int i = 0; link != null && i < MOST_CAUSES; i++, link = link.getCause()) {
      int node = innermostNode(link.getStackTrace());
      latest = Math.max(latest, node);
      start(node);
    }
    end = latest == 0 ? graph.now : latest;
    if (latest == 0) { // The framework failed the test after it had returned.
      start(end);
    }
    sweep();
  }

  String toJson() {
    List<String> rows = new ArrayList<>();
    lines.forEach((line, distance) -> rows.add("[" + line + "," + distance + "]"));
    return rows.toString();
  }

  private static int innermostNode(StackTraceElement[] stack) {
    for (StackTraceElement element : stack) {
      int latest = 0;
      for (Code code : Calls.RAN) {
        if (code.owner.equals(element.getClassName())
            && code.name.equals(element.getMethodName())) {
          int line = Slots.startOf(Slots.fileOf(code.line)) + element.getLineNumber();
          for (Site site : code.sites) {
            latest = site.line == line ? Math.max(latest, site.latest) : latest;
          }
        }
      }
      if (latest > 0) {
        return latest;
      }
    }
    return 0;
  }

  private void start(int node) {
    offer(node, 0);
    // A bare `fail()` uses nothing. It blames what ran before it.
    if (node > oldest && graph.lastLink(node) == 0 && Slots.inTest(graph.site(node).line)) {
      offer(node - 1, 0);
    }
  }

  /** A node depends only on earlier ones, so one pass finds every least distance. */
  private void sweep() {
    for (int node = end; node >= oldest; node--) {
      int distance = distances[node - oldest];
      if (distance < FAR) {
        note(node, distance);
        offer(graph.decider(node), distance);
        for (int link = graph.lastLink(node); link != 0; link = graph.linkBefore(link)) {
          offer(graph.target(link), distance);
        }
      }
    }
  }

  private void offer(int target, int distance) {
    int at = Math.abs(target) - oldest;
    if (at >= 0) {
      int further = Math.min(target < 0 ? distance + 1 : distance, FAR - 1);
      distances[at] = (short) Math.min(distances[at], further);
    }
  }

  private void note(int node, int distance) {
    Site site = graph.site(node);
    lines.merge(site.line, distance, Math::min);
    int number = graph.invocation(node);
    Frame frame = site.code.frames[number % site.code.frames.length];
    if (frame != null && frame.number == number) {
      frame.distance = Math.min(frame.distance, distance);
    }
  }
}
