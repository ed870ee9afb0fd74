package pracrepair.worker.inputs;

/** Values as Java source, in ASCII. */
final class Literals {
  private static final String NAMED = "\b\t\n\f\r\\";
  private static final String NAMES = "btnfr\\";

  private Literals() {}

  /** Returns a value's literal, or null if it is no text, number, character or truth value. */
  static String of(Object value) {
    if (value instanceof String) {
      return quoted((String) value, '"');
    } else if (value instanceof Character) {
      return quoted(value.toString(), '\'');
    } else if (value instanceof Integer) {
      return extreme((Integer) value, Integer.MIN_VALUE, "Integer", "");
    } else if (value instanceof Long) {
      return extreme((Long) value, Long.MIN_VALUE, "Long", "L");
    } else if (value instanceof Short) {
      return "(short) " + value;
    } else if (value instanceof Byte) {
      return "(byte) " + value;
    } else if (value instanceof Double) {
      return fraction((Double) value, "Double", value.toString());
    } else if (value instanceof Float) {
      return fraction((Float) value, "Float", value + "f");
    }
    return value == null || value instanceof Boolean ? String.valueOf(value) : null;
  }

  private static String extreme(long value, long least, String type, String suffix) {
    if (value == least) {
      return type + ".MIN_VALUE";
    }
    return value == ~least ? type + ".MAX_VALUE" : value + suffix;
  }

  private static String fraction(double value, String type, String written) {
    if (Double.isInfinite(value)) {
      return type + (value > 0 ? ".POSITIVE_INFINITY" : ".NEGATIVE_INFINITY");
    }
    return Double.isNaN(value) ? type + ".NaN" : written;
  }

  private static String quoted(String text, char quote) {
    StringBuilder source = new StringBuilder().append(quote);
    for (char letter : text.toCharArray()) {
      if (letter == quote) {
        source.append('\\').append(quote);
      } else if (NAMED.indexOf(letter) >= 0) {
        source.append('\\').append(NAMES.charAt(NAMED.indexOf(letter)));
      } else if (letter < ' ' || letter > '~') {
        source.append("\\u").append(Integer.toHexString(0x10000 | letter).substring(1));
      } else {
        source.append(letter);
      }
    }
    return source.append(quote).toString();
  }
}
