package demo;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** Every statement form, one statement a line, so that a debugger's line steps can be compared with the trace. */
public class Forms {
  static int total;

  public static void main(String[] arguments) throws Exception {
    loops(3);
    forEach(new int[] {4, 5}, List.of("a", "bc"));
    for (int bits = 0; bits < 8; bits++) {
      logic((bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0);
    }
    switches(1, "one", Colour.RED);
    switches(2, "two", Colour.GREEN);
    switches(9, "many", Colour.BLUE);
    cleanUp(0);
    cleanUp(1);
    cleanUp(2);
    resources(false);
    resources(true);
    lambdas(2);
    new Child(4);
    new Child();
    new Point(-1, 2).sum();
    patterns("text");
    patterns(7);
    patterns(2.5);
    factorial(3);
    threads();
    slots(true);
    Shape.unit().twice();
  }

  static int loops(int n) {
    int sum = 0, rounds = 0;
    for (int i = 0; i < n; i++) {
      sum += i;
    }
    while (sum > 0) {
      sum -= 2;
    }
    do {
      rounds++;
    } while (rounds < 2);
    outer:
    while (true) {
      for (int j = 0; ; j++) {
        if (j == 0) {
          continue;
        }
        if (rounds++ > 2) {
          break outer;
        }
        sum++; // Without it, plain javac would merge the break into the jump before it.
        break;
      }
    }
    assert rounds > 0 : "rounds";
    return sum;
  }

  static int forEach(int[] numbers, List<String> words) {
    int sum = 0;
    for (int number : numbers) {
      sum += number;
    }
    for (String word : words) {
      if (word.length() > 1) {
        sum += word.length();
      }
    }
    return sum;
  }

  static int logic(boolean a, boolean b, boolean c) {
    int seen = 0;
    if (a && b) {
      seen |= 1;
    }
    if (a || b && c) {
      seen |= 2;
    } else if (!(b || c)) {
      seen |= 4;
    } else {
      seen |= 8;
    }
    if ((a ? b : c) || (!a && (b))) {
      seen |= 16;
    }
    long wide = a ? 1L : 2L;
    boolean both = b && wide > 1;
    return both ? -seen : seen;
  }

  enum Colour { RED, GREEN, BLUE }

  static int switches(int number, String word, Colour colour) {
    int score = 0;
    switch (number) {
      case 1:
        score += 1;
      case 2:
        score += 2;
        break;
      default:
        score = -1;
    }
    switch (word) {
      case "one":
        score += 10;
        break;
      case "two":
        score += 20;
    }
    switch (colour) {
      case RED ->
        score += 100;
      default ->
        score += 200;
    }
    int bonus = switch (colour) { // stop
      case RED ->
        score + 1;
      case GREEN -> {
        int doubled = score * 2;
        yield doubled;
      }
      default ->
        0; // stop
    };
    return score + bonus;
  }

  static int cleanUp(int mode) {
    int state = 0;
    try {
      if (mode == 1) {
        throw new IllegalStateException("one");
      }
      if (mode == 2) {
        return state; // stop
      }
      state = 1;
    } catch (IllegalStateException | IllegalArgumentException problem) { // stop
      state = 2;
    } finally {
      total += state;
    }
    return state;
  }

  static class Resource implements AutoCloseable {
    boolean open = true;

    @Override
    public void close() {
      open = false;
    }
  }

  static int resources(boolean fail) {
    int reached = 0;
    try (Resource first = new Resource(); // stop
        Resource second = new Resource()) {
      reached = 1;
      if (fail) {
        throw new IllegalStateException("inside");
      }
    } catch (IllegalStateException problem) { // stop
      reached = 2;
    }
    return reached;
  }

  static int lambdas(int base) {
    IntUnaryOperator shift =
        x -> x + base;
    IntBinaryOperator larger = (x, y) -> {
      if (x > y) {
        return x;
      }
      return y;
    };
    int shifted = shift.applyAsInt(5);
    Runnable anonymous = new Runnable() {
      @Override
      public void run() {
        total += base;
      }
    };
    anonymous.run();
    return larger.applyAsInt(shifted, 3);
  }

  static class Parent {
    final int size;

    Parent(int size) { // stop
      this.size = size;
    }
  }

  static class Child extends Parent {
    List<String> names = new ArrayList<>();

    Child(int size) {
      super(size > 2 ? size * 2 : size);
      names.add(new String(size > 2 ? "big" : "small"));
    }

    Child() {
      this(1);
      new StringBuilder(size > 2 ? "big" : "small").reverse();
    }
  }

  record Point(int x, int y) {
    Point { // stop
      if (x < 0) {
        x = 0;
      }
    }

    int sum() {
      return x + y;
    }
  }

  static int patterns(Object thing) {
    int size = 0;
    if (thing instanceof String text && text.length() > 2) {
      size = text.length();
    }
    boolean small = thing instanceof Integer whole && whole < 10;
    if (!(thing instanceof Number number)) {
      return size;
    }
    if (thing instanceof Double real) {
      size = real.intValue();
    }
    return small ? number.intValue() : size;
  }

  static long factorial(int n) {
    if (n <= 1) {
      return 1;
    }
    long rest = factorial(n - 1);
    return n * rest;
  }

  static void threads() throws InterruptedException {
    Object lock = new Object();
    Thread helper = new Thread(() -> {
      synchronized (lock) {
        total += (int) factorial(2);
      }
    }, "helper");
    helper.start();
    helper.join();
  }

  static double slots(boolean first) {
    double result;
    if (first) {
      char letter = 'x';
      byte small = -3;
      result = letter + small;
      small++;
    } else {
      result = 0;
    }
    {
      String reused = "slot";
      float part = 0.5f;
      short last = (short) (reused.length() + part);
    }
    return result;
  }

  interface Shape {
    int area();

    static Shape unit() {
      return
          () -> 1;
    }

    default int twice() {
      return 2 * area();
    }
  }
}
