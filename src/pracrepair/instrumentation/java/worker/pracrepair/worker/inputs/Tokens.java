package pracrepair.worker.inputs;

import java.lang.reflect.Modifier;

/** Plain values as words of ASCII, each a letter and a text. programs.py is the other half. */
final class Tokens {
  private static final int LONGEST_TEXT = 4000;

  private Tokens() {}

  /** Returns a value's token, or null if no literal stands for it. */
  static String of(Object value) {
    if (value == null) {
      return "N";
    } else if (value instanceof String) {
      return ((String) value).length() > LONGEST_TEXT ? null : "T" + escape((String) value);
    } else if (value instanceof Character) {
      return "C" + (int) (Character) value;
    } else if (value instanceof Boolean) {
      return "Z" + value;
    } else if (value instanceof Long) {
      return "J" + value;
    } else if (value instanceof Integer
        || value instanceof Short
        || value instanceof Byte
        || value instanceof Float
        || value instanceof Double) {
      return value.getClass().getSimpleName().substring(0, 1) + value;
    } else if (value instanceof Enum && canBeNamed(((Enum<?>) value).getDeclaringClass())) {
      Enum<?> constant = (Enum<?>) value;
      return "E" + constant.getDeclaringClass().getName() + " " + constant.name();
    } else if (value instanceof Class && !((Class<?>) value).isPrimitive()) {
      return "K" + ((Class<?>) value).getName();
    }
    return null;
  }

  static boolean isReference(String token) {
    return token.charAt(0) == 'R';
  }

  /** The number of the step whose result is meant. */
  static int step(String reference) {
    return Integer.parseInt(reference.substring(1));
  }

  static Object read(String token, ClassLoader loader) throws ReflectiveOperationException {
    String text = token.substring(1);
    switch (token.charAt(0)) {
      case 'T':
        return unescape(text);
      case 'C':
        return (char) Integer.parseInt(text);
      case 'Z':
        return Boolean.valueOf(text);
      case 'B':
        return Byte.valueOf(text);
      case 'S':
        return Short.valueOf(text);
      case 'I':
        return Integer.valueOf(text);
      case 'J':
        return Long.valueOf(text);
      case 'F':
        return Float.valueOf(text);
      case 'D':
        return Double.valueOf(text);
      case 'K':
        return Class.forName(text, false, loader);
      case 'E':
        return constant(text.split(" "), loader);
      default:
        return null;
    }
  }

  /**
   * Whether a program can name the enum. Any other, such as the JDK's natural order, is known by
   * the call that gave it.
   */
  private static boolean canBeNamed(Class<?> type) {
    boolean isOfTheJdk = type.getClassLoader() == null;
    int modifiers = type.getModifiers();
    return isOfTheJdk ? Modifier.isPublic(modifiers) : !Modifier.isPrivate(modifiers);
  }

  private static Object constant(String[] names, ClassLoader loader)
      throws ReflectiveOperationException {
    for (Object constant : Class.forName(names[0], true, loader).getEnumConstants()) {
      if (((Enum<?>) constant).name().equals(names[1])) {
        return constant;
      }
    }
    throw new NoSuchFieldException(names[1]);
  }

  private static String escape(String text) {
    StringBuilder escaped = new StringBuilder();
    for (char letter : text.toCharArray()) {
      if (letter < ' ' || letter > '~' || letter == '\\') {
        escaped.append('\\').append(Integer.toHexString(0x10000 | letter).substring(1));
      } else {
        escaped.append(letter);
      }
    }
    return escaped.toString();
  }

  private static String unescape(String escaped) {
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < escaped.length(); at++) {
      if (escaped.charAt(at) == '\\') {
        text.append((char) Integer.parseInt(escaped.substring(at + 1, at + 5), 16));
        at += 4;
      } else {
        text.append(escaped.charAt(at));
      }
    }
    return text.toString();
  }
}
