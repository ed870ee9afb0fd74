package pracrepair.worker.runner;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Gives a number that changes whenever an object does, or any object that it holds. It reads fields
 * and runs none of their code. It has a class loader of its own, to which alone the JDK is opened.
 */
public final class Fingerprints implements Function<Object, Long> {
  private static final int MOST_OBJECTS = 20_000;
  private static final Opener OPENER = new Opener();

  /** Values that only cache what follows from them, loggers, and the JVM's own machinery. */
  private static final Pattern NOT_ENTERED =
      Pattern.compile(
          "java\\.lang\\.(String|Class|ClassLoader|Module|Thread|ThreadGroup|Enum|ClassValue)"
              + "|java\\.lang\\.(reflect|invoke|ref)\\..*|java\\.(math|time|nio\\.charset)\\..*"
              + "|java\\.util\\.(Locale|TimeZone|regex\\.Pattern)|java\\.io\\.File|java\\.net\\.UR."
              + "|sun\\.nio\\.fs\\..*|(java|org|ch)\\..*\\.(\\w*Logger|\\w*LoggerAdapter)");

  private static final List<String> BOOKKEEPING =
      Arrays.asList("keySet", "entrySet", "values", "modCount");

  private final ClassValue<List<Field>> fields =
      new ClassValue<List<Field>>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return fieldsOf(type);
        }
      };

  /** Null for what is too large or cannot be read. */
  @Override
  public Long apply(Object root) {
    try {
      return root instanceof ThreadLocal ? ofThreadLocal(root) : walk(root);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unreadable) {
      return null;
    }
  }

  private Long walk(Object root) throws IllegalAccessException {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> left = new ArrayDeque<>();
    long sum = follow(root, seen, left);
    while (!left.isEmpty()) {
      if (seen.size() > MOST_OBJECTS) {
        return null;
      }
      Object next = left.pop();
      if (next instanceof Object[]) {
        for (Object element : (Object[]) next) {
          sum = 31 * sum + follow(element, seen, left);
        }
      } else if (next.getClass().isArray()) {
        if (Array.getLength(next) > 10 * MOST_OBJECTS) {
          return null;
        }
        sum = 31 * sum + Arrays.deepHashCode(new Object[] {next});
      } else {
        for (Field field : fields.get(next.getClass())) {
          Object value = field.get(next);
          boolean isPrimitive = field.getType().isPrimitive();
          sum = 31 * sum + (isPrimitive ? value.hashCode() : follow(value, seen, left));
        }
      }
    }
    return sum;
  }

  private int follow(Object value, Set<Object> seen, Deque<Object> left) {
    if (value instanceof Reference && value.getClass().getClassLoader() == null) {
      return follow(((Reference<?>) value).get(), seen, left);
    }
    if (value != null
        && (value.getClass().isArray() || !fields.get(value.getClass()).isEmpty())
        && seen.add(value)) {
      left.push(value);
    }
    return System.identityHashCode(value);
  }

  /** Only which object it holds counts: libraries keep their scratch buffers in such objects. */
  private static Long ofThreadLocal(Object local) throws ReflectiveOperationException {
    Method getMap = ThreadLocal.class.getDeclaredMethod("getMap", Thread.class);
    OPENER.accept(getMap);
    Object map = getMap.invoke(local, Thread.currentThread());
    Method getEntry = getMap.getReturnType().getDeclaredMethod("getEntry", ThreadLocal.class);
    OPENER.accept(getEntry);
    Object entry = map == null ? null : getEntry.invoke(map, local);
    Field value = getEntry.getReturnType().getDeclaredField("value");
    OPENER.accept(value);
    return (long) System.identityHashCode(entry == null ? null : value.get(entry));
  }

  private static List<Field> fieldsOf(Class<?> type) {
    List<Field> found = new ArrayList<>();
    for (Class<?> part = type; part != null && part != Enum.class; part = part.getSuperclass()) {
      if (NOT_ENTERED.matcher(part.getName()).matches()) {
        return Collections.emptyList();
      }
      for (Field field : part.getDeclaredFields()) {
        boolean isOfTheJdk = part.getClassLoader() == null;
        if (!Modifier.isStatic(field.getModifiers())
            && !(isOfTheJdk && BOOKKEEPING.contains(field.getName()))) {
          found.add(field);
        }
      }
    }
    found.forEach(OPENER);
    return found;
  }
}
