package pracrepair.judge;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Values as text that two versions can share. It reads fields, and runs none of the project's code.
 */
final class Snapshot {
  /** A writer whose text can be read back. */
  static final class Printed extends PrintWriter {
    Printed(StringWriter text) {
      super(text);
    }

    @Override
    public String toString() {
      return out.toString();
    }
  }

  private static final int DEEPEST = 3;
  private static final int MOST_ELEMENTS = 40;
  private static final Pattern PRINTS_ITS_VALUE =
      Pattern.compile(
          "java\\.(math|time|nio\\.charset)\\..*|java\\.lang\\.(String\\w*|Boolean|Character|Class)"
              + "|java\\.(io\\.(StringWriter|File)|util\\.(Locale|BitSet|UUID)|text\\.Parse\\w+)");

  private final ClassValue<List<Field>> fields;

  /** Counts only the fields that the original has, since a patch may keep its own as it likes. */
  Snapshot(Version original) {
    fields =
        new ClassValue<>() {
          @Override
          protected List<Field> computeValue(Class<?> type) {
            List<Field> found = new ArrayList<>();
            for (Class<?> own = type; isOwn(own); own = own.getSuperclass()) {
              for (Field field : own.getDeclaredFields()) {
                if (isShared(field, original) && field.trySetAccessible()) {
                  found.add(field);
                }
              }
            }
            return found;
          }
        };
  }

  String ofResult(Object result) {
    return text(result, result != null && isOwn(result.getClass()) ? DEEPEST : 1);
  }

  /** An entry for each field, so that one which differs from run to run hides no other. */
  void note(String name, Object value, Map<String, String> outcomes) {
    if (value == null || !isOwn(value.getClass())) {
      outcomes.put(name, text(value, 1));
      return;
    }
    for (Field field : fields.get(value.getClass())) {
      outcomes.put(name + "." + field.getName(), text(read(field, value), 1));
    }
  }

  private String text(Object value, int depth) {
    if (value == null) {
      return "null";
    }
    Class<?> type = value.getClass();
    if (value instanceof Enum<?> constant) {
      return constant.name();
    }
    if (isOwn(type)) {
      String name = type.isAnonymousClass() || type.isHidden() ? "object" : type.getSimpleName();
      List<Field> shown = depth < DEEPEST ? fields.get(type) : List.of();
      return name + shown.stream().map(f -> text(read(f, value), depth + 1)).toList();
    }
    if (value instanceof Number || value instanceof Printed || prints(type)) {
      return value instanceof Number ? type.getSimpleName() + " " + value : "\"" + value + "\"";
    }
    return depth > DEEPEST ? "..." : ofContainer(value, depth);
  }

  private String ofContainer(Object value, int depth) {
    List<String> parts = new ArrayList<>();
    if (value.getClass().isArray()) {
      int length = Array.getLength(value);
      for (int place = 0; place < Math.min(length, MOST_ELEMENTS); place++) {
        parts.add(text(Array.get(value, place), depth + 1));
      }
      boolean hasMore = length > MOST_ELEMENTS && value.getClass().componentType().isPrimitive();
      int rest = hasMore ? Arrays.deepHashCode(new Object[] {value}) : 0;
      return "length " + length + " " + parts + (hasMore ? " hash " + rest : "");
    }
    if (value instanceof Map<?, ?> || value instanceof Collection<?>) {
      Collection<?> all = value instanceof Map<?, ?> map ? map.entrySet() : (Collection<?>) value;
      all.stream().limit(10 * MOST_ELEMENTS).forEach(part -> parts.add(text(part, depth + 1)));
      if (value.getClass().getSimpleName().matches("(Concurrent|Identity|Weak)?Hash\\w+")) {
        parts.sort(null);
      }
      return "size " + all.size() + " " + parts;
    }
    if (value instanceof Map.Entry<?, ?> entry) {
      return text(entry.getKey(), depth) + "=" + text(entry.getValue(), depth);
    }
    if (value instanceof Optional<?> optional) {
      return "Optional " + text(optional.orElse(null), depth + 1);
    }
    if (value instanceof ByteArrayOutputStream stream) {
      return text(stream.toByteArray(), depth);
    }
    if (value instanceof ByteArrayInputStream stream) {
      return stream.available() + " bytes left";
    }
    if (value instanceof Calendar calendar) {
      return calendar.getTimeInMillis() + " in " + calendar.getTimeZone().getID();
    }
    return value instanceof Date date ? "Date " + date.getTime() : "object";
  }

  private static boolean prints(Class<?> type) {
    return PRINTS_ITS_VALUE.matcher(type.getName()).matches();
  }

  private static boolean isOwn(Class<?> type) {
    return type != null && !type.isArray() && type.getClassLoader() instanceof Version;
  }

  private static boolean isShared(Field field, Version original) {
    try {
      Field twin = original.twinOf(field.getDeclaringClass()).getDeclaredField(field.getName());
      boolean isAlike = Objects.equals(twin.getType().getName(), field.getType().getName());
      return isAlike && !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic();
    } catch (ReflectiveOperationException added) {
      return false;
    }
  }

  private static Object read(Field field, Object holder) {
    try {
      return field.get(holder);
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }
}
