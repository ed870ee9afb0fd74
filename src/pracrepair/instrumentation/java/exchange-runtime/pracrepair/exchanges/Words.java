package pracrepair.exchanges;

import java.time.temporal.Temporal;
import java.util.Collection;
import java.util.Date;
import java.util.Optional;
import java.util.UUID;

/** Describes values without running any of the project's code. */
final class Words {
  private Words() {}

  static String of(Object value) {
    if (value instanceof String || value instanceof Character) {
      return "'" + value + "'";
    }
    if (value == null || value instanceof Enum) {
      return value == null ? "null" : ((Enum<?>) value).name();
    }
    if (value instanceof Optional) {
      return ((Optional<?>) value).map(Words::of).orElse("empty");
    }
    if (value.getClass().getName().startsWith("java.")) {
      if (value instanceof Collection) {
        return "[size " + ((Collection<?>) value).size() + "]";
      }
      if (value instanceof Number
          || value instanceof Boolean
          || value instanceof Temporal
          || value instanceof Date
          || value instanceof UUID) {
        return value.toString();
      }
    }
    return value.getClass().getSimpleName();
  }

  /** Calls a library's public method, which may take strings. Returns null if there is none. */
  static Object property(Object target, String getter, String... names) {
    try {
      return names.length == 0
          ? target.getClass().getMethod(getter).invoke(target)
          : target.getClass().getMethod(getter, String.class).invoke(target, names[0]);
    } catch (ReflectiveOperationException ofAnotherKind) {
      return null;
    }
  }
}
