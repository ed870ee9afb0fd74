package pracrepair.conditions;

import java.util.HashMap;
import java.util.Map;

/**
 * Holds up threads at chosen points, as a busy machine's scheduler may. While one thread is held at
 * a point the others pass it, since that is how they overtake.
 */
public final class Delays {
  private static final long SLICE_MILLIS = 10;

  /** How long a delay of 0 ms lasts. No sleep is that short. */
  private static final long MOMENT_NANOS = 100_000;

  /** The delay that is due inside the JDK's method which this thread is calling. */
  private static final ThreadLocal<Delay> PENDING = new ThreadLocal<>();

  private static volatile boolean anyInside;

  private static final class Delay {
    long millis;
    int times;
    String threads;
    volatile int taken;
    volatile boolean isTaken;
    String thread;
    String frame;
  }

  private final Run run;
  private final Map<String, Delay> byPoint = new HashMap<>();

  Delays(Run run) {
    this.run = run;
    anyInside = false;
    for (String text : run.all("delay")) {
      String[] parts = text.split(":");
      Delay delay = new Delay();
      delay.millis = Long.parseLong(parts[3].replace("ms", ""));
      delay.times = Integer.parseInt(parts[4].substring(1));
      delay.threads = parts[5];
      byPoint.put(String.join(":", parts[0], parts[1], parts[2]), delay);
      anyInside |= parts[1].equals("inside");
    }
  }

  public static void at(int number) {
    Run run = Run.current();
    Point point = Point.of(number);
    Delay delay = run == null || point.isDone() ? null : run.delays.byPoint.get(point.name);
    if (delay != null && delay.taken >= delay.times) {
      point.done();
    } else if (delay != null) {
      delay.frame = point.frame;
      if (point.act.equals("inside")) {
        PENDING.set(delay);
      } else {
        run.delays.hold(delay);
      }
    }
  }

  /** Is called by the JDK's classes that are not safe for threads, half-way through a change. */
  public static void inside() {
    Delay delay = anyInside ? PENDING.get() : null;
    Run run = Run.current();
    if (delay != null && run != null) {
      returned();
      run.delays.hold(delay);
    }
  }

  public static void returned() {
    PENDING.set(null);
  }

  private void hold(Delay delay) {
    if (delay.isTaken
        || !delay.threads.equals("any") && delay.threads.equals("test") != run.isTestThread()) {
      return;
    }
    synchronized (delay) {
      if (delay.isTaken || delay.taken >= delay.times) {
        return;
      }
      delay.isTaken = true;
      delay.thread = delay.taken++ == 0 ? Thread.currentThread().getName() : delay.thread;
    }
    long began = System.nanoTime();
    while (delay.millis == 0 && System.nanoTime() - began < MOMENT_NANOS) {
      Thread.yield();
    }
    boolean interrupted = false;
    for (long left = delay.millis; left > 0 && Run.current() == run; ) {
      try {
        Thread.sleep(Math.min(left, SLICE_MILLIS));
      } catch (InterruptedException later) { // A thread that has no processor cannot be woken.
        interrupted = true;
      }
      left = delay.millis - (System.nanoTime() - began) / 1_000_000;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    run.accesses.wasHeldSince(began);
    synchronized (delay) {
      delay.isTaken = false;
    }
  }

  void note() {
    byPoint.forEach(
        (point, delay) -> {
          if (delay.taken > 0) {
            Map<String, Object> entry = Run.entry("point", point, "frame", delay.frame);
            entry.putAll(Run.entry("thread", delay.thread, "millis", delay.taken * delay.millis));
            run.note("held", entry);
          }
        });
  }
}
