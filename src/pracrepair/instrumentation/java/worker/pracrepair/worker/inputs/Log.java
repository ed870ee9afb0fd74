package pracrepair.worker.inputs;

import java.io.File;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The recorded steps, and which of them made each object. */
final class Log {
  static final class Entry {
    final String test;
    String step;

    /**
     * The role: "setup", "reached" once it has run changed code, "inner" for a call that no test
     * made itself, or "early" for what prepares a mock's answer.
     */
    String role = "setup";

    Entry(String test, String step) {
      this.test = test;
      this.step = step;
    }
  }

  /** Stands for a step's result among the arguments of another. */
  static final class Result {
    final int step;

    Result(int step) {
      this.step = step;
    }
  }

  private static final int LONGEST_ARRAY = 2048;
  private static final int DEEPEST_OBJECT = 4;

  final Makers makers = new Makers(this);

  final List<Entry> entries = new ArrayList<>();

  /** The enums, each as a class and its constants. */
  final Set<String> enums = new TreeSet<>();

  /** The test's name, and a number for its invocation. */
  String test = "\t0";

  /** The step that gave each object, or -1 for one that no program can make. */
  private final Map<Object, Integer> origins = new IdentityHashMap<>();

  private final Map<Object, Integer> contents = new IdentityHashMap<>();
  private int depth;

  /** Adds a step and returns its number, or -1 if it has an argument that no program could make. */
  int add(String head, Object... values) {
    StringBuilder step = new StringBuilder(head);
    for (Object value : values) {
      String token = token(value);
      if (token == null) {
        return -1;
      }
      step.append('\t').append(token);
    }
    entries.add(new Entry(test, step.toString()));
    return entries.size() - 1;
  }

  /** Replaces the last argument of a step. The steps that make the new one may come after it. */
  void replaceArgument(int step, Object value) {
    Entry entry = entries.get(step);
    String token = token(value);
    if (token != null) {
      entry.step = entry.step.substring(0, entry.step.lastIndexOf('\t') + 1) + token;
    }
  }

  void markInner(int step) {
    if (step >= 0) {
      entries.get(step).role = "inner";
    }
  }

  void noteResult(int step, Object value) {
    if (Tokens.of(value) == null && !(value instanceof String)) {
      origins.put(value, step);
      if (value.getClass().isArray()) {
        contents.put(value, contentOf(value));
      }
    }
  }

  /** Returns the first step that gave an object of this type, or -1. */
  int firstMaking(Class<?> type) {
    return origins.entrySet().stream()
        .filter(origin -> origin.getValue() >= 0 && type.isInstance(origin.getKey()))
        .mapToInt(Map.Entry::getValue)
        .min()
        .orElse(-1);
  }

  private String token(Object value) {
    if (value instanceof Enum) {
      noteConstants(((Enum<?>) value).getDeclaringClass());
    }
    String literal = Tokens.of(value);
    File file = TemporaryFiles.named(value);
    if (literal != null && file == null) {
      return Secrets.holdsOne(value) ? null : literal;
    }
    int step = file == null ? originOf(value) : makers.file(file, value);
    return step < 0 ? null : "R" + step;
  }

  private int originOf(Object value) {
    if (value instanceof Result) {
      return ((Result) value).step;
    }
    // A test fills and changes its arrays with no call that we could see.
    boolean isArray = value.getClass().isArray();
    boolean isKnown =
        isArray
            ? Integer.valueOf(contentOf(value)).equals(contents.get(value))
            : origins.containsKey(value);
    if (!isKnown && depth < DEEPEST_OBJECT) {
      noteResult(-1, value); // It may be a part of itself.
      depth++;
      noteResult(isArray ? addArray(value) : makers.make(value), value);
      depth--;
    }
    return origins.getOrDefault(value, -1);
  }

  private int addArray(Object array) {
    if (Array.getLength(array) > LONGEST_ARRAY) {
      return -1;
    }
    Object[] elements = new Object[Array.getLength(array)];
    Arrays.setAll(elements, index -> Array.get(array, index));
    return add("array\t" + array.getClass().getName() + "\t\t()V", elements);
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
