package pracrepair.maven;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.StringJoiner;

/** Plain values as ASCII JSON. Maven's own objects become null. */
final class Json {
  private Json() {}

  static String of(Object value) {
    if (value instanceof Boolean || value instanceof Integer) {
      return value.toString();
    }
    if (value instanceof String || value instanceof File || value instanceof Path) {
      return quoted(value.toString());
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
      ((Map<?, ?>) value).forEach((key, item) -> entries.add(quoted("" + key) + ":" + of(item)));
      return entries.toString();
    }
    return "null";
  }

  private static String quoted(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        json.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
      } else {
        json.append(c);
      }
    }
    return json.append('"').toString();
  }
}
