package pracrepair.worker.runner;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Tells which fields of a class a {@link Snapshot} saves. */
final class Shapes {
  private static final ClassLoader SYSTEM = ClassLoader.getSystemClassLoader();

  /**
   * Objects that threads of their own work on, that are restored in another way, or that serve all
   * contexts. Tomcat would not initialize its servlet a second time.
   */
  private static final Pattern LEFT_ALONE =
      Pattern.compile(
          "java\\.lang\\.(ClassLoader|Thread)"
              + "|(org\\.(h2|slf4j|jboss\\.logging|springframework\\.test\\.context\\.cache)"
              + "|org\\.apache\\.(catalina|coyote|tomcat|juli|logging|commons\\.logging)"
              + "|com\\.zaxxer\\.hikari|ch\\.qos\\.logback|net\\.bytebuddy|org\\.mockito)\\..*"
              + "|org\\.springframework\\.web\\.servlet\\.FrameworkServlet");

  /** The JDK's classes that hold plain data. A lock must not forget a thread that waits for it. */
  private static final Pattern PLAIN_DATA =
      Pattern.compile(
          "java\\.util\\.(?!Locale|Timer|ResourceBundle|(logging|regex|zip|jar|prefs)\\."
              + "|concurrent\\.(locks\\.|\\w*PoolExecutor|ForkJoin|Synchronous|LinkedTransfer)).*"
              + "|java\\.lang\\.(AbstractStringBuilder|StringBuffer|reflect\\.Proxy)"
              + "|java\\.io\\.(ByteArray|CharArray|String)\\w+|java\\.nio\\.\\w*Buffer");

  /**
   * The views that a JDK map caches, and the field that Mockito sets anew when it resets a mock.
   */
  private static final Pattern BOOKKEEPING =
      Pattern.compile("java\\..*#(keySet|entrySet|values)|.*#mockitoInterceptor");

  private final Map<Class<?>, List<Field>> known = new ConcurrentHashMap<>();
  private final Consumer<AccessibleObject> opener;
  private final ClassLoader loader;

  Shapes(Consumer<AccessibleObject> opener, ClassLoader loader) {
    this.opener = opener;
    this.loader = loader;
  }

  static boolean isFinal(Field field) {
    return Modifier.isFinal(field.getModifiers());
  }

  Mocks mocks() {
    return new Mocks(opener, loader);
  }

  List<Field> staticFields(Class<?> type) {
    return declared(type, true);
  }

  List<Field> instanceFields(Class<?> type) {
    List<Field> found = known.get(type);
    if (found == null) {
      known.put(type, found = inherited(type));
    }
    return found;
  }

  private List<Field> inherited(Class<?> type) {
    List<Field> found = new ArrayList<>();
    for (Class<?> part = type; part != null; part = part.getSuperclass()) {
      if (LEFT_ALONE.matcher(part.getName()).matches()) {
        return Collections.emptyList();
      }
      ClassLoader home = part.getClassLoader();
      boolean isOfTheJvm = home == null || home == SYSTEM || home == SYSTEM.getParent();
      if (!isOfTheJvm || PLAIN_DATA.matcher(part.getName()).matches()) {
        found.addAll(declared(part, false));
      }
    }
    return found;
  }

  private List<Field> declared(Class<?> type, boolean statics) {
    List<Field> found = new ArrayList<>();
    try {
      for (Field field : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers()) == statics
            && !(isFinal(field) && field.getType().isPrimitive())
            && !BOOKKEEPING.matcher(type.getName() + "#" + field.getName()).matches()) {
          opener.accept(field);
          found.add(field);
        }
      }
    } catch (NoClassDefFoundError ofAnOptionalLibrary) {
      // Reflection shows no field of a class if the type of one is missing.
    }
    return found;
  }
}
