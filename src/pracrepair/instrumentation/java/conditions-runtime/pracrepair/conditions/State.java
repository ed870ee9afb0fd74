package pracrepair.conditions;

import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Notes which static fields, settings of the JVM and databases are read, and which test changes
 * them where.
 */
public final class State {
  private static final String PROPERTY = "the system property ";
  private static final String ZONE = "the default time zone";
  private static final String LOCALE = "the default locale";
  private static final String DATABASE = "the database";

  /** Stands for the content of all databases. An update counts even if it is rolled back. */
  private static final AtomicLong UPDATES = new AtomicLong();

  /**
   * How many of a test's uses of a field are looked at, to find the one that changes its object.
   */
  private static final int CLOSE_LOOKS = 40;

  /** A field or setting that the running test has used. */
  private static final class Used {
    Object value;
    Object atFirst;
    Object atLastUse;
    String before;
    int uses;
    List<String> lastUse = Collections.emptyList();
    List<String> change = lastUse;
  }

  private final Run run;
  private final boolean watched;
  private final Function<Object, Long> fingerprints;
  private final Set<String> followed;
  private final Set<String> read = ConcurrentHashMap.newKeySet();
  private final Map<String, Used> used = new HashMap<>();

  State(Run run, Function<Object, Long> fingerprints) {
    this.run = run;
    this.fingerprints = fingerprints;
    watched = run.watches("state");
    followed = new HashSet<>(run.all("state"));
  }

  public static void reads(Object value, int point) {
    Point field = Point.of(point);
    if (!field.isDone() && !use(field.subject, value, false)) {
      field.done();
    }
  }

  /** Is told a field's value before a write, and again after it. */
  public static void writes(Object value, int point) {
    use(Point.of(point).subject, value, true);
  }

  public static void readsProperty(String name) {
    Run run = Run.current();
    if (run != null && run.state.watched) {
      use(PROPERTY + name, null, false);
    }
  }

  public static void setsProperty(String name) {
    use(PROPERTY + name, null, true);
  }

  public static void setsZone() {
    use(ZONE, null, true);
  }

  public static void setsLocale() {
    use(LOCALE, null, true);
  }

  public static void queries() {
    use(DATABASE, null, false);
  }

  public static void updates() {
    queries();
    use(DATABASE, null, true);
    UPDATES.incrementAndGet();
  }

  /** Returns whether further uses are of interest. */
  private static boolean use(String name, Object value, boolean writes) {
    Run run = Run.current();
    if (run == null || !run.state.watched || !Run.enter()) {
      return true;
    }
    try {
      if (run.state.followed.contains(name)) {
        run.state.follow(name, value, writes);
      } else if (!writes && run.state.followed.isEmpty() && !run.state.read.contains(name)) {
        Caller caller = Caller.find(); // A framework may use it first, as it starts.
        if (caller != null && run.state.read.add(name)) {
          run.note("inputs", Inputs.entry("order", caller, name));
        }
      }
      return run.state.followed.contains(name);
    } finally {
      Run.leave();
    }
  }

  private synchronized void follow(String name, Object value, boolean writes) {
    Used field = used.computeIfAbsent(name, first -> new Used());
    Object now = valueOf(name, value);
    if (field.uses++ < CLOSE_LOOKS || writes && field.uses < 100 * CLOSE_LOOKS) {
      Object print = printOf(now);
      if (field.uses == 1) {
        field.atFirst = print;
        field.before = Values.brief(now);
      } else if (!Objects.equals(print, field.atLastUse)) {
        field.change = field.lastUse;
      }
      field.atLastUse = print;
      field.lastUse = Caller.ofProject(new Throwable().getStackTrace());
    }
    field.value = now;
  }

  /** Notes the changes since the last call as the doing of this test or class. */
  synchronized void settle(String test) {
    if (!Run.enter()) {
      return;
    }
    try {
      for (String name : test == null ? new ArrayList<String>() : used.keySet()) {
        Used field = used.get(name);
        Object now = valueOf(name, field.value);
        Object print = printOf(now);
        if (!Objects.equals(print, field.atFirst)) {
          Map<String, Object> entry = Run.entry("test", test, "name", name);
          entry.put("stack", Objects.equals(print, field.atLastUse) ? field.change : field.lastUse);
          entry.putAll(Run.entry("before", field.before, "after", Values.brief(now)));
          run.note("changes", entry);
        }
      }
      used.clear();
    } finally {
      Run.leave();
    }
  }

  private static Object valueOf(String name, Object ofField) {
    if (name.startsWith(PROPERTY)) {
      return System.getProperty(name.substring(PROPERTY.length()));
    }
    if (name.equals(DATABASE)) {
      return UPDATES.toString();
    }
    if (name.equals(LOCALE)) {
      return Locale.getDefault() + " " + Locale.getDefault(Locale.Category.FORMAT);
    }
    return name.equals(ZONE) ? TimeZone.getDefault().getID() : ofField;
  }

  private Object printOf(Object value) {
    if (value instanceof String) {
      return value;
    }
    boolean isPlain = Values.plain(value) != null && !(value instanceof Enum);
    return isPlain ? Values.plain(value) : fingerprints.apply(value);
  }

  /** Notes a test class that fixes the order of its methods, so that no machine has another. */
  void noteIfPinned(String testClass) {
    try {
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      Class<?> type = watched ? Class.forName(testClass, false, loader) : null;
      for (; type != null; type = type.getEnclosingClass()) {
        for (Annotation mark : type.getAnnotations()) {
          if (mark.annotationType().getSimpleName().matches("(Fix|Test)MethodOrder|Stepwise")) {
            run.note("pinned", testClass);
          }
        }
      }
    } catch (ClassNotFoundException | LinkageError notAClass) {
      // Some engines name a feature or a script in a class's place.
    }
  }
}
