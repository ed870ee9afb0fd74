package pracrepair.conditions;

import java.util.Collection;
import java.util.Map;

/** Shows a value in a few words, without running any of the project's code. */
final class Values {
  private Values() {}

  /** Returns null for any other object, and for a text, which may be a secret. */
  static String plain(Object value) {
    if (value instanceof Enum) {
      return ((Enum<?>) value).name();
    }
    boolean isSimple =
        value instanceof Number || value instanceof Boolean || value instanceof Character;
    return value == null || isSimple && isOfTheJdk(value) ? String.valueOf(value) : null;
  }

  /** Returns a plain value, or the size of a collection, or else nothing. */
  static String brief(Object value) {
    if (plain(value) != null) {
      return plain(value);
    }
    if (!isOfTheJdk(value) || !(value instanceof Map || value instanceof Collection)) {
      return "";
    }
    int size = Reordered.sizeOf(value);
    return size + (size == 1 ? " element" : " elements");
  }

  private static boolean isOfTheJdk(Object value) {
    return value.getClass().getClassLoader() == null;
  }
}
