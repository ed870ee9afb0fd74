package pracrepair.conditions;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Gives another order to what Java gives in no specified one. As on a real JVM, a table keeps its
 * order while it is unchanged, and its keys, values and entries agree.
 *
 * <p>Order 0 is that of insertion, 1 is descending, 2 is ascending, and the others are shuffled for
 * each table. All start from an order that no identity hash code decides, so that they are the same
 * in every JVM.
 */
public final class Orders {
  private static final int MOST_TABLES = 50_000;

  /** The parts of the JDK that pass an order on to their caller. */
  private static final Pattern PASSES_ON =
      Pattern.compile(
          "java\\.util\\.(stream\\.|concurrent\\.)?[^.]*|java\\.lang\\.(\\w*String\\w*|Iterable"
              + "|Class)|java\\.io\\.(File|Print\\w+)|java\\.nio\\.file\\..*|sun\\.nio\\.fs\\..*");

  private static final Pattern IGNORES_ORDER =
      Pattern.compile("equals|hashCode|containsAll|removeAll|retainAll|initFromPriorityQueue");

  /** The keys whose text is the same in every run, and takes none of the project's code to make. */
  private static final List<Class<?>> PLAIN =
      Arrays.asList(String.class, Integer.class, Long.class, Character.class, Class.class);

  private static final ClassValue<Boolean> HAS_OWN_ORDER =
      new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          try {
            String method = Map.class.isAssignableFrom(type) ? "entrySet" : "iterator";
            return LinkedHashMap.class.isAssignableFrom(type)
                || type.getMethod(method).getDeclaringClass().getClassLoader() != null;
          } catch (NoSuchMethodException | LinkageError unknown) {
            return true;
          }
        }
      };

  private final Run run;
  private final Long number;
  private final Map<Object, Long> seeds = new IdentityHashMap<>();
  private final Map<Object, Integer> arrivals = new IdentityHashMap<>();
  private final Map<String, Integer> tables = new HashMap<>();
  private volatile int looks;

  Orders(Run run) {
    this.run = run;
    number = run.has("hash") ? Long.valueOf(run.one("hash")) : null;
  }

  /** Returns the current run's if the thread has entered it, which it must then leave. */
  private static Orders entered() {
    Run run = Run.current();
    boolean isNeeded = run != null && (run.orders.number != null || run.inputs.watched);
    return isNeeded && Run.enter() ? run.orders : null;
  }

  /** Returns a part of a map or a collection in our order, or null if it is to keep its own. */
  public static Collection<Object> view(Object table, int part) {
    Orders orders = entered();
    if (orders == null) {
      return null;
    }
    try {
      Long seed = HAS_OWN_ORDER.get(table.getClass()) ? null : orders.seedOf(table);
      return seed == null ? null : new Reordered(table, part, orders, seed);
    } finally {
      Run.leave();
    }
  }

  public static Map<Object, Object> map(Object table) {
    Collection<Object> entries = view(table, Reordered.ENTRIES);
    return entries == null ? null : ((Reordered) entries).asMap();
  }

  /** Reorders a class's members or a folder's names, in place. */
  public static void array(Object[] items) {
    Orders orders = items == null || items.length < 2 ? null : entered();
    if (orders != null) {
      try {
        boolean isFolder = items[0] instanceof String || items[0] instanceof Path;
        if (orders.look(isFolder ? "folder" : "reflection") != null && orders.number != null) {
          Arrays.sort(items, Comparator.comparing(Object::toString));
          orders.permute(Arrays.asList(items), Randoms.mix(orders.number, items.length));
        }
      } finally {
        Run.leave();
      }
    }
  }

  /** Reorders the entries of a directory stream. */
  public static Iterator<?> listing(Iterator<?> paths) {
    Run run = Run.current();
    if (run == null || run.orders.number == null && !run.inputs.watched) {
      return paths;
    }
    List<Object> all = new ArrayList<>();
    paths.forEachRemaining(all::add);
    Object[] items = all.toArray();
    array(items);
    return Arrays.asList(items).iterator();
  }

  /** Is told of each key that is put into a hash table. */
  public static void inserted(Object key) {
    Run run = Run.current();
    if (run != null && run.orders.number != null && run.orders.sortsByArrival(key) && Run.enter()) {
      try {
        run.orders.arrivalOf(key);
      } finally {
        Run.leave();
      }
    }
  }

  private boolean sortsByArrival(Object key) {
    return number == 0 || !(key == null || key instanceof Enum || PLAIN.contains(key.getClass()));
  }

  private synchronized int arrivalOf(Object key) {
    if (arrivals.size() < 10 * MOST_TABLES) {
      arrivals.putIfAbsent(key, arrivals.size());
    }
    return arrivals.getOrDefault(key, Integer.MAX_VALUE);
  }

  private Long seedOf(Object table) {
    if (Reordered.sizeOf(table) < 2) {
      return null;
    }
    synchronized (this) {
      if (!run.inputs.watched && run.inputs.only.isEmpty() && seeds.containsKey(table)) {
        return seeds.get(table);
      }
    }
    Caller caller = look(Caller.simpleName(table.getClass().getName()));
    if (number == null) {
      return null;
    }
    synchronized (this) {
      if (caller != null && !seeds.containsKey(table)) {
        String method = caller.stack.get(0).split("\\(")[0];
        int count = tables.merge(method, 1, Integer::sum);
        seeds.put(table, Randoms.mix(number, 31L * method.hashCode() + count));
      }
      return caller == null && !run.inputs.only.isEmpty() ? null : seeds.get(table);
    }
  }

  /** Notes an iteration. Returns its caller if it is to get another order. */
  private Caller look(String subject) {
    Caller caller = ++looks > MOST_TABLES ? null : Caller.find();
    if (caller == null) {
      return null;
    }
    for (StackTraceElement frame : caller.within) {
      if (!PASSES_ON.matcher(frame.getClassName()).matches()
          || IGNORES_ORDER.matcher(frame.getMethodName()).matches()) {
        return null;
      }
    }
    boolean isOfSet =
        caller.within.stream().anyMatch(frame -> frame.getClassName().equals("java.util.HashSet"));
    run.inputs.note("hash", caller, isOfSet ? "HashSet" : subject);
    return run.inputs.only.isEmpty() || run.inputs.only.contains(caller.place) ? caller : null;
  }

  void arrange(List<Object> items, Function<Object, Object> keyOf, long seed) {
    Function<Object, String> text = keyOf.andThen(key -> sortsByArrival(key) ? null : textOf(key));
    items.sort(
        Comparator.comparing(text, Comparator.nullsLast(Comparator.<String>naturalOrder()))
            .thenComparingInt(item -> text.apply(item) == null ? arrivalOf(keyOf.apply(item)) : 0));
    permute(items, seed);
  }

  private void permute(List<Object> items, long seed) {
    if (number == 1) {
      Collections.reverse(items);
    } else if (number > 2) {
      Collections.shuffle(items, new Random(seed));
    }
  }

  private static String textOf(Object key) {
    return key instanceof Enum ? ((Enum<?>) key).name() : String.valueOf(key);
  }
}
