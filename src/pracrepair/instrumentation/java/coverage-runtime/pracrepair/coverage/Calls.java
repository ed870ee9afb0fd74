package pracrepair.coverage;

import java.util.Arrays;

/**
 * One thread's calls. A method is known by the slot of its first line. An exception's exits are not
 * reported: the next line of an outer method shows that they happened.
 */
final class Calls {
  private int[] methods = new int[64];
  private int[] lines = new int[64];
  private int size;
  private int productionDepth;
  private int initializerAt = Integer.MAX_VALUE;

  void push(int method, boolean initializer) {
    if (size == methods.length) {
      int[] longer = Arrays.copyOf(methods, 2 * size);
      lines = Arrays.copyOf(lines, 2 * size);
      methods = longer;
    }
    productionDepth += Slots.inTest(method) ? 0 : 1;
    initializerAt = initializer ? Math.min(initializerAt, size) : initializerAt;
    methods[size] = method;
    lines[size++] = method;
  }

  void pop() {
    productionDepth -= Slots.inTest(methods[--size]) ? 0 : 1;
    initializerAt = size <= initializerAt ? Integer.MAX_VALUE : initializerAt;
  }

  void returnTo(int method) {
    while (size > 0 && methods[size - 1] != method) {
      pop();
    }
    if (size == 0) {
      push(method, false);
    }
  }

  void clear() {
    while (size > 0) {
      pop();
    }
  }

  void moveTo(int line) {
    lines[size - 1] = line;
  }

  /** The line that is running, or -1. */
  int line() {
    return size == 0 ? -1 : lines[size - 1];
  }

  /** The line that called the running method, or -1. */
  int callerLine() {
    return size < 2 ? -1 : lines[size - 2];
  }

  int productionDepth() {
    return productionDepth;
  }

  boolean initializing() {
    return initializerAt < size;
  }
}
