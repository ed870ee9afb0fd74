package pracrepair.worker.inputs;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The recorded steps, and which of them made each object. */
final class Log {
  static final class Entry {
    final String test;
    final String step;

    /**
     * The role: "setup", "reached" once it has run changed code, or "inner" for a call by that
     * code.
     */
    String role = "setup";

    Entry(String test, String step) {
      this.test = test;
      this.step = step;
    }
  }

  private static final int LONGEST_ARRAY = 2048;
  private static final int DEEPEST_ARRAY = 3;

  final List<Entry> entries = new ArrayList<>();

  /** The enums, each as a class and its constants. */
  final Set<String> enums = new TreeSet<>();

  /** The test's name, and a number for its invocation. */
  String test = "\t0";

  private final Map<Object, Integer> makers = new IdentityHashMap<>();
  private final Map<Object, Integer> contents = new IdentityHashMap<>();

  /** Adds a step and returns its number, or -1 if it has an argument that no program could make. */
  int add(String head, Object[] values) {
    return add(head, values, 0);
  }

  boolean knows(Object value) {
    return makers.containsKey(value);
  }

  void noteResult(int step, Object value) {
    if (Tokens.of(value) == null && !(value instanceof String)) {
      makers.put(value, step);
      if (value.getClass().isArray()) {
        contents.put(value, contentOf(value));
      }
    }
  }

  private int add(String head, Object[] values, int depth) {
    StringBuilder step = new StringBuilder(head);
    for (Object value : values) {
      String token = token(value, depth);
      if (token == null) {
        return -1;
      }
      step.append('\t').append(token);
    }
    entries.add(new Entry(test, step.toString()));
    return entries.size() - 1;
  }

  private String token(Object value, int depth) {
    if (value instanceof Enum) {
      noteConstants(((Enum<?>) value).getDeclaringClass());
    }
    String literal = Tokens.of(value);
    if (literal != null) {
      return Secrets.holdsOne(value) ? null : literal;
    }
    // A test fills and changes its arrays with no call that we could see.
    if (value.getClass().isArray()
        && !Integer.valueOf(contentOf(value)).equals(contents.get(value))) {
      makers.remove(value);
      addArray(value, depth);
    }
    return knows(value) ? "R" + makers.get(value) : null;
  }

  private void addArray(Object array, int depth) {
    if (Array.getLength(array) <= LONGEST_ARRAY && depth < DEEPEST_ARRAY) {
      Object[] elements = new Object[Array.getLength(array)];
      for (int index = 0; index < elements.length; index++) {
        elements[index] = Array.get(array, index);
      }
      int step = add("array\t" + array.getClass().getName() + "\t\t()V", elements, depth + 1);
      if (step >= 0) {
        noteResult(step, array);
      }
    }
  }

  private void noteConstants(Class<?> type) {
    StringBuilder names = new StringBuilder(type.getName());
    Object[] constants = type.getEnumConstants(); // Null while they are being made.
    for (Object constant : constants == null ? new Object[0] : constants) {
      names.append(' ').append(((Enum<?>) constant).name());
    }
    enums.add(names.toString());
  }

  private static int contentOf(Object array) {
    int sum = 1;
    for (int index = 0; index < Math.min(Array.getLength(array), LONGEST_ARRAY); index++) {
      Object element = Array.get(array, index);
      boolean isPrimitive = array.getClass().getComponentType().isPrimitive();
      sum = 31 * sum + (isPrimitive ? element.hashCode() : System.identityHashCode(element));
    }
    return sum;
  }
}
