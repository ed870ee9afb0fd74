package pracrepair.conditions;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The code on whose behalf the JDK has called one of our hooks. */
public final class Caller {
  /** The names of the project's own classes that have been loaded. */
  public static final Set<String> PROJECT = ConcurrentHashMap.newKeySet();

  private static final int FRAMES = 12;
  private static final String[] JDK = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
  private static final String[] TOOLS = {
    "pracrepair.",
    "org.junit.",
    "junit.",
    "org.testng.",
    "org.mockito.",
    "net.bytebuddy.",
    "org.objenesis.",
    "org.easymock.",
    "org.powermock.",
    "org.jacoco.",
    "org.opentest4j.",
    "org.spockframework.",
    "org.codehaus.groovy.",
    "org.objectweb.asm."
  };
  private static final String[] BESIDE_THE_POINT = {
    "java.lang.ClassLoader",
    "java.lang.invoke.MethodHandleNatives",
    "java.util.logging.",
    "org.slf4j.",
    "ch.qos.logback.",
    "org.apache.log4j.",
    "org.apache.logging."
  };

  /** The JDK's frames above the caller, the innermost first. */
  final List<StackTraceElement> within = new ArrayList<>();

  /** The first frame outside the JDK, and then the project's frames. */
  final List<String> stack = new ArrayList<>();

  /** The first frame outside the JDK, with the project's frame that led to it. */
  String place;

  private Caller() {}

  /** Returns null if the call is no doing of the project's, or serves only a tool or a log. */
  static Caller find() {
    Caller caller = new Caller();
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String owner = frame.getClassName();
      if (PROJECT.contains(owner)) {
        caller.stack.add(text(frame));
        caller.place = caller.place == null ? String.join(" ", caller.stack) : caller.place;
        if (caller.stack.size() == FRAMES) {
          break;
        }
      } else if (caller.place != null || owner.startsWith("pracrepair.conditions.")) {
        continue;
      } else if (startsWithAny(owner, BESIDE_THE_POINT)
          || isTool(owner) && !owner.contains(".Assert")) {
        return null;
      } else if (caller.stack.isEmpty() && isJdk(owner)) {
        caller.within.add(frame);
      } else if (caller.stack.isEmpty()) {
        caller.stack.add(text(frame));
      }
    }
    return caller.place == null ? null : caller;
  }

  /** Returns the JDK's method that was called, such as {@code String.format}. */
  String api() {
    if (within.isEmpty()) {
      return "";
    }
    StackTraceElement frame = within.get(within.size() - 1);
    return simpleName(frame.getClassName()).split("\\$")[0] + "." + frame.getMethodName();
  }

  static String simpleName(String className) {
    return className.substring(className.lastIndexOf('.') + 1);
  }

  static List<String> ofProject(StackTraceElement[] frames) {
    List<String> own = new ArrayList<>();
    for (StackTraceElement frame : frames) {
      if (PROJECT.contains(frame.getClassName()) && own.size() < FRAMES) {
        own.add(text(frame));
      }
    }
    return own;
  }

  public static boolean isJdk(String className) {
    return startsWithAny(className, JDK);
  }

  /** Whether the class belongs to a test framework, a mocking library or us. */
  public static boolean isTool(String className) {
    return startsWithAny(className, TOOLS);
  }

  private static boolean startsWithAny(String name, String[] prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  private static String text(StackTraceElement frame) {
    String line = frame.getFileName() + ":" + Math.max(0, frame.getLineNumber());
    return frame.getClassName() + "." + frame.getMethodName() + "(" + line + ")";
  }
}
