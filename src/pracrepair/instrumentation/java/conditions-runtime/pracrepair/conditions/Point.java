package pracrepair.conditions;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** A point in the code that calls a hook, which it tells its number. */
public final class Point {
  private static final Map<String, Integer> NUMBERS = new HashMap<>();
  private static volatile Point[] all = new Point[1024];

  /** The name that conditions use. It has no line, and so stays the same in a patched file. */
  final String name;

  /** What happens here: read, write, call, lock, locked or enter. */
  final String act;

  /** The field, variable or method that it happens to. */
  final String subject;

  final String frame;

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

  static Point of(int number) {
    return all[number];
  }
}
