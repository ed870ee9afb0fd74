package pracrepair.conditions;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** A point in the code that calls a hook, which it tells its number. */
public final class Point {
  private static final int MOST_THREADS = 64;
  private static final Map<String, Integer> NUMBERS = new HashMap<>();
  private static final Thread[] NONE = {};
  private static volatile Point[] all = new Point[1024];

  /** The name that conditions use. It has no line, and so stays the same in a patched file. */
  final String name;

  /** What happens here: read, write, call, lock, locked or enter. */
  final String act;

  /** The field, variable or method that it happens to. */
  final String subject;

  final String frame;

  /** The threads that this point has no more to tell of in this run. A hot loop asks only this. */
  private volatile Thread[] done = NONE;

  private Point(String name, String act, String subject, String frame) {
    this.name = name;
    this.act = act;
    this.subject = subject;
    this.frame = frame;
  }

  public static synchronized int number(String name, String act, String subject, String frame) {
    String key = String.join(" ", name, act, subject, frame);
    if (!NUMBERS.containsKey(key)) {
      int number = NUMBERS.size();
      Point[] grown = number < all.length ? all : Arrays.copyOf(all, 2 * number);
      grown[number] = new Point(name, act, subject, frame);
      all = grown;
      NUMBERS.put(key, number);
    }
    return NUMBERS.get(key);
  }

  static synchronized void beginRun() {
    for (int number = 0; number < NUMBERS.size(); number++) {
      all[number].done = NONE;
    }
  }

  boolean isDone() {
    Thread current = Thread.currentThread();
    for (Thread thread : done) {
      if (thread == current) {
        return true;
      }
    }
    return false;
  }

  synchronized void done() {
    if (done.length < MOST_THREADS) {
      Thread[] more = Arrays.copyOf(done, done.length + 1);
      more[done.length] = Thread.currentThread();
      done = more;
    }
  }

  static Point of(int number) {
    return all[number];
  }
}
