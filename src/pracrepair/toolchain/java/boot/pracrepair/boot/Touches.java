package pracrepair.boot;

import java.util.function.UnaryOperator;

/** Passes on what the JDK's classes do outside the JVM. They can call only the boot class path. */
public final class Touches {
  /** Is told the kind of act, and up to two of its arguments. */
  public interface Listener {
    void touched(String kind, Object subject, Object how);
  }

  public static volatile Listener listener;

  /** Names the file that is to be read in place of another. */
  public static volatile UnaryOperator<Object> standIns;

  private Touches() {}

  public static Object standInFor(Object file) {
    UnaryOperator<Object> current = standIns;
    return current == null ? file : current.apply(file);
  }

  public static void touched(String kind, Object subject, Object how) {
    Listener current = listener;
    if (current != null) {
      current.touched(kind, subject, how);
    }
  }
}
