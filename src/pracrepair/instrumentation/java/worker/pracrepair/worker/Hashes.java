package pracrepair.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.zip.CRC32;

/** The numbers that stand for methods and classes in a test's reach. reach.py is the other half. */
public final class Hashes {
  /** Reached by a test that uses a program, a connection or a file outside the project. */
  public static final int OUTSIDE = of("<outside>");

  /** Reached by a test that may depend on code which it does not run. */
  public static final int ANY_CODE = of("<any code>");

  private Hashes() {}

  /**
   * Returns a class's hash, which is the same for a top-level class and all that is nested in it.
   */
  public static int ofClass(String name) {
    int nested = name.indexOf('$');
    return of((nested > 0 ? name.substring(0, nested) : name).replace('/', '.'));
  }

  public static int ofMethod(String owner, String name, String descriptor) {
    return of(owner + "." + name + descriptor);
  }

  /** Returns a field's hash, which leaves out its class. */
  public static int ofField(Field field) {
    String getter = MethodType.methodType(field.getType()).toMethodDescriptorString();
    return of(field.getName() + getter.substring("()".length()));
  }

  public static int of(String text) {
    CRC32 sum = new CRC32();
    sum.update(text.getBytes(UTF_8));
    return (int) sum.getValue();
  }
}
