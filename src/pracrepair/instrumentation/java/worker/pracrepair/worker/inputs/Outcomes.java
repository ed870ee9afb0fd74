package pracrepair.worker.inputs;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** What came of a step, as a mark and a text that a test can assert. outcomes.py reads them. */
final class Outcomes {
  static final String NOTHING = "V";
  static final String SKIPPED = "-";

  private static final String OBJECT = "O";
  private static final int LONGEST = 1000;
  private static final Pattern IDENTITY = Pattern.compile("[\\w;]@[0-9a-f]{5,8}\\b");
  private static final Pattern CHECK = Pattern.compile("(?i).*(require|check|notnull|valid).*");
  private static final List<Class<?>> ACCIDENTS =
      Arrays.asList(
          NullPointerException.class,
          ArrayIndexOutOfBoundsException.class,
          StringIndexOutOfBoundsException.class,
          ClassCastException.class,
          NegativeArraySizeException.class,
          StackOverflowError.class);

  private Outcomes() {}

  /**
   * Describes a value, and calls none of the project's methods on the value itself, as those may
   * change it.
   */
  static String of(Object value) {
    if (value instanceof String) {
      return text("=", (String) value);
    }
    String literal = Literals.of(value);
    if (literal != null) {
      return "=" + literal;
    }
    try {
      if (value.getClass().isArray()) {
        String nested = Arrays.deepToString(new Object[] {value});
        return text("[", nested.substring(1, nested.length() - 1));
      }
      boolean isPlain = value instanceof Enum || isPrintedByTheJdk(value);
      return isPlain ? text("~", value.toString()) : OBJECT;
    } catch (RuntimeException | StackOverflowError unprintable) {
      return OBJECT;
    }
  }

  /** The class, the first method outside the JDK on its stack, and the message. */
  static String of(Throwable thrown) {
    StackTraceElement[] stack = thrown.getStackTrace();
    String place = "?";
    for (int depth = stack.length - 1; depth >= 0; depth--) {
      if (!isOfTheJdk(stack[depth]) && !stack[depth].getClassName().startsWith("pracrepair.")) {
        place = stack[depth].getClassName() + "#" + stack[depth].getMethodName();
      }
    }
    String head = thrown.getClass().getName() + " " + place + " ";
    if (isAccident(thrown, stack)) {
      return "C" + head;
    }
    String message = thrown.getMessage();
    boolean isSteady = message != null && !IDENTITY.matcher(message).find();
    return "X" + head + (isSteady && message.length() < LONGEST ? Literals.of(message) : "");
  }

  /** The class that declares its toString. */
  static Class<?> printerOf(Object value) {
    try {
      Method printer = value.getClass().getMethod("toString");
      return printer.getDeclaringClass();
    } catch (NoSuchMethodException impossible) {
      return Object.class;
    }
  }

  private static boolean isPrintedByTheJdk(Object value) {
    Class<?> printer = printerOf(value);
    return printer != Object.class && printer.getName().startsWith("java.");
  }

  private static String text(String mark, String text) {
    if (IDENTITY.matcher(text).find()) {
      return OBJECT;
    }
    return text.length() > LONGEST ? "#" + text.hashCode() : mark + Literals.of(text);
  }

  /** Whether an exception is one that nobody meant to be thrown. */
  private static boolean isAccident(Throwable thrown, StackTraceElement[] stack) {
    boolean inTheJdk = stack.length > 0 && isOfTheJdk(stack[0]);
    if (thrown instanceof ArithmeticException) {
      return "/ by zero".equals(thrown.getMessage());
    } else if (thrown.getClass() == IndexOutOfBoundsException.class) {
      return inTheJdk;
    } else if (thrown instanceof NullPointerException && stack.length > 0) {
      return !CHECK.matcher(stack[0].getMethodName()).matches();
    }
    return ACCIDENTS.contains(thrown.getClass());
  }

  private static boolean isOfTheJdk(StackTraceElement frame) {
    String name = frame.getClassName();
    return name.startsWith("java.") || name.startsWith("jdk.") || name.startsWith("sun.");
  }
}
