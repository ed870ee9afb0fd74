package pracrepair.conditions;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the loop that does not end, and the values in it that do not change. */
public final class Loops {
  /** A loop that has not turned for this long has ended, or waits. */
  private static final long IDLE_MILLIS = 1500;

  private static final class Loop {
    final Map<Point, Value> values = Collections.synchronizedMap(new LinkedHashMap<>());
    volatile long entered;
    volatile long lastTurn;
    volatile long turns;
    volatile boolean isTurning;
    volatile String thread;
  }

  private static final class Value {
    Object last;
    long changedAt;
    long seenAt;
  }

  private final Map<Integer, Loop> loops = new ConcurrentHashMap<>();

  private static Loop loop(int number) {
    Run run = Run.current();
    return run == null ? new Loop() : run.loops.loops.computeIfAbsent(number, first -> new Loop());
  }

  /** Is called at the head of a loop, from above or from a jump back. */
  public static void head(int number) {
    Loop loop = loop(number);
    loop.lastTurn = System.currentTimeMillis();
    if (loop.isTurning) {
      loop.turns++;
    } else {
      loop.values.clear();
      loop.turns = 0;
      loop.entered = loop.lastTurn;
      loop.thread = Thread.currentThread().getName();
    }
    loop.isTurning = false;
  }

  public static void turns(int number) {
    loop(number).isTurning = true;
  }

  public static void sees(Object seen, int point, int number) {
    Loop loop = loop(number);
    Value value = loop.values.computeIfAbsent(Point.of(point), first -> new Value());
    boolean isPlain = seen instanceof String || Values.plain(seen) != null;
    if (isPlain ? !Objects.equals(seen, value.last) : seen != value.last) {
      value.last = seen;
      value.changedAt = loop.turns;
    }
    value.seenAt = loop.turns;
  }

  /** Notes the loop that has gone on for longest, among those that still turn. */
  void note(Run run) {
    long now = System.currentTimeMillis();
    Map.Entry<Integer, Loop> endless = null;
    for (Map.Entry<Integer, Loop> entry : loops.entrySet()) {
      Loop loop = entry.getValue();
      if (now - loop.lastTurn < IDLE_MILLIS
          && loop.turns > 2
          && (endless == null || loop.entered < endless.getValue().entered)) {
        endless = entry;
      }
    }
    if (endless != null) {
      Loop loop = endless.getValue();
      Map<String, Object> entry = Run.entry("frame", Point.of(endless.getKey()).frame);
      entry.putAll(Run.entry("thread", loop.thread, "turns", loop.turns));
      entry.putAll(Run.entry("millis", loop.lastTurn - loop.entered, "values", valuesOf(loop)));
      run.note("loops", entry);
    }
  }

  private static List<Object> valuesOf(Loop loop) {
    List<Object> values = new ArrayList<>();
    synchronized (loop.values) {
      long half = loop.turns / 2;
      loop.values.forEach(
          (point, value) -> {
            if (value.seenAt > half) {
              Map<String, Object> entry = Run.entry("name", point.subject);
              entry.put("value", Objects.toString(Values.plain(value.last), ""));
              entry.put("changes", value.changedAt > half);
              values.add(entry);
            }
          });
    }
    return values;
  }
}
