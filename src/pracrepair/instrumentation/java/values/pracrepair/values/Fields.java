package pracrepair.values;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The fields by which the objects of one class are shown. */
public final class Fields {
  /** The JDK packages whose objects are mostly data. */
  private static final List<String> READABLE =
      Arrays.asList(
          "java.util",
          "java.io",
          "java.nio",
          "java.text",
          "java.util.concurrent.atomic",
          "java.awt",
          "java.awt.geom");

  /** JDK fields that say nothing about the program. */
  private static final List<String> NOISE =
      Arrays.asList(
          ("modCount threshold loadFactor keySet entrySet values lock closeLock writeBuffer"
                  + " readBuffer bytearr chararr address segment nativeByteOrder this$0")
              .split(" "));

  private static final ClassValue<Fields> BY_CLASS =
      new ClassValue<Fields>() {
        @Override
        protected Fields computeValue(Class<?> type) {
          return new Fields(type);
        }
      };

  private static Instrumentation instrumentation;
  private static Set<String> opaque;

  final List<Field> fields = new ArrayList<>();
  final List<Boolean> secret = new ArrayList<>();

  private Fields(Class<?> type) {
    for (Class<?> level = type; level != null && isReadable(level); level = level.getSuperclass()) {
      try {
        for (Field field : level.getDeclaredFields()) {
          if (isShown(field) && open(field)) {
            fields.add(field);
            secret.add(Secrets.isSecret(field.getName()));
          }
        }
      } catch (LinkageError typeOfAFieldIsMissing) {
        return;
      }
    }
  }

  static void configure(Instrumentation given, String opaqueClasses) {
    instrumentation = given;
    opaque = new HashSet<>(Arrays.asList(opaqueClasses.split(" ")));
  }

  static Fields of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  static boolean isOfJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getSystemClassLoader().getParent();
  }

  /** Whether the class comes from a file that the user keeps from the model. */
  public static boolean isOpaque(String name) {
    int nested = name.indexOf('$');
    return opaque.contains(nested < 0 ? name : name.substring(0, nested));
  }

  /** Reads one field of a JDK object, or returns null if this JDK has no such field. */
  static Object read(Object holder, Class<?> declarer, String name) throws IllegalAccessException {
    for (Class<?> level = declarer; level != null; level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        if (field.getName().equals(name) && open(field)) {
          return field.get(holder);
        }
      }
    }
    return null;
  }

  private static boolean isReadable(Class<?> type) {
    String name = type.getName();
    return isOfJdk(type)
        ? READABLE.contains(name.substring(0, Math.max(0, name.lastIndexOf('.'))))
        : !isOpaque(name);
  }

  private static boolean isShown(Field field) {
    String name = field.getName();
    boolean captured = name.startsWith("val$") || name.startsWith("this$");
    // A lambda's captures have lost their names, and with them any sign of being secret.
    boolean made = name.startsWith("arg$") || name.equals("mockitoInterceptor");
    return !Modifier.isStatic(field.getModifiers())
        && (captured || !field.isSynthetic() && !made)
        && !(isOfJdk(field.getDeclaringClass()) && NOISE.contains(name));
  }

  private static boolean open(Field field) {
    try {
      openToUs(field.getDeclaringClass());
      field.setAccessible(true);
      return true;
    } catch (ReflectiveOperationException | RuntimeException refused) {
      return false;
    }
  }

  /** Opens the class's package to the boot class path alone: the user's code gains no access. */
  private static void openToUs(Class<?> type) throws ReflectiveOperationException {
    if (System.getProperty("java.specification.version", "").startsWith("1.")) {
      return;
    }
    Object theirs = Class.class.getMethod("getModule").invoke(type);
    Object ours = Class.class.getMethod("getModule").invoke(Fields.class);
    Class<?> module = ours.getClass();
    String name = (String) Class.class.getMethod("getPackageName").invoke(type);
    Map<?, ?> none = Collections.emptyMap();
    Map<?, ?> opens = Collections.singletonMap(name, Collections.singleton(ours));
    Instrumentation.class
        .getMethod("redefineModule", module, Set.class, Map.class, Map.class, Set.class, Map.class)
        .invoke(instrumentation, theirs, none.keySet(), none, opens, none.keySet(), none);
  }
}
