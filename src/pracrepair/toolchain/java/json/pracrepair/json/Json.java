package pracrepair.json;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Writes JSON in ASCII, so that a lone surrogate survives. It is no library, since it also runs
 * inside Maven and beside the code under test, where a library could clash with the user's own.
 */
public final class Json {
  private Json() {}

  /** Writes plain values, and arrays, collections and maps of them. Other objects become null. */
  public static String of(Object value) {
    if (value instanceof Boolean || value instanceof Number) {
      return value.toString();
    }
    if (value instanceof String || value instanceof File || value instanceof Path) {
      return quote(value.toString(), new StringBuilder()).toString();
    }
    if (value instanceof Object[]) {
      return of(Arrays.asList((Object[]) value));
    }
    if (value instanceof Collection) {
      StringJoiner items = new StringJoiner(",", "[", "]");
      ((Collection<?>) value).forEach(item -> items.add(of(item)));
      return items.toString();
    }
    if (value instanceof Map) {
      StringJoiner entries = new StringJoiner(",", "{", "}");
      ((Map<?, ?>) value).forEach((key, item) -> entries.add(of("" + key) + ":" + of(item)));
      return entries.toString();
    }
    return "null";
  }

  /** Appends the text as a JSON string, and returns {@code out}. */
  public static StringBuilder quote(String text, StringBuilder out) {
    out.append('"');
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        out.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
      } else {
        out.append(c);
      }
    }
    return out.append('"');
  }
}
