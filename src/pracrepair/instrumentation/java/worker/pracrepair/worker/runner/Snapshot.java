package pracrepair.worker.runner;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.NetworkChannel;
import java.nio.channels.Selector;
import java.sql.Connection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Delayed;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The content of all objects that can be reached from some roots, which can be put back later. It
 * reads and writes fields, and runs none of the objects' code.
 */
final class Snapshot {
  private static final int MOST_OBJECTS = 3_000_000;

  /** A task that is scheduled further ahead than this is taken to play no part in a test. */
  private static final int FAR_SECONDS = 60;

  private final List<Object> holders = new ArrayList<>();
  private final List<Field> fields = new ArrayList<>();
  private final List<Object> values = new ArrayList<>();
  private final List<Object> arrays = new ArrayList<>();
  private final List<Object> copies = new ArrayList<>();

  /** What must hold of the parts that cannot be put back. */
  private final List<BooleanSupplier> demands = new ArrayList<>();

  /** Saves what the objects hold, and what the static fields of the classes hold. */
  Snapshot(Shapes shapes, Collection<?> objects, Collection<Class<?>> classes) {
    Walk walk = new Walk(shapes);
    objects.forEach(walk::follow);
    classes.forEach(type -> shapes.staticFields(type).forEach(field -> walk.save(null, field)));
    walk.finish();
  }

  /** Whether {@link #restore} would bring back all that was there. */
  boolean isRestorable() {
    return demands.stream().allMatch(BooleanSupplier::getAsBoolean);
  }

  boolean hasChanged() {
    for (int i = 0; i < fields.size(); i++) {
      if (differs(i)) {
        return true;
      }
    }
    for (int i = 0; i < arrays.size(); i++) {
      if (!isSame(arrays.get(i), copies.get(i))) {
        return true;
      }
    }
    return false;
  }

  void restore() {
    for (int i = 0; i < fields.size(); i++) {
      if (differs(i)) {
        try {
          fields.get(i).set(holders.get(i), values.get(i));
        } catch (IllegalAccessException impossible) {
          throw new IllegalStateException(impossible);
        }
      }
    }
    for (int i = 0; i < arrays.size(); i++) {
      System.arraycopy(copies.get(i), 0, arrays.get(i), 0, Array.getLength(copies.get(i)));
    }
  }

  private boolean differs(int index) {
    Field field = fields.get(index);
    Object now = read(field, holders.get(index));
    return field.getType().isPrimitive()
        ? !now.equals(values.get(index))
        : now != values.get(index);
  }

  private static boolean isSame(Object array, Object copy) {
    if (!(array instanceof Object[])) {
      return Objects.deepEquals(array, copy);
    }
    Object[] now = (Object[]) array;
    for (int i = 0; i < now.length; i++) {
      if (now[i] != ((Object[]) copy)[i]) {
        return false;
      }
    }
    return true;
  }

  static Object read(Field field, Object holder) {
    try {
      return field.get(holder);
    } catch (IllegalAccessException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  private void demandUnchanged(Supplier<Object> state) {
    Object before = state.get();
    demands.add(() -> before.equals(state.get()));
  }

  private void demandIdle(ThreadPoolExecutor pool) {
    demandUnchanged(() -> Arrays.asList(pool.isShutdown(), pool.getQueue().size()));
    BooleanSupplier idle =
        () -> {
          Object next = pool.getQueue().peek();
          boolean isFar =
              next instanceof Delayed && ((Delayed) next).getDelay(TimeUnit.SECONDS) > FAR_SECONDS;
          return pool.getActiveCount() == 0 && (next == null || isFar);
        };
    demands.add(idle.getAsBoolean() ? idle : () -> false);
  }

  private final class Walk {
    private final Shapes shapes;
    private final Mocks mocks;
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Object> left = new ArrayDeque<>();

    Walk(Shapes shapes) {
      this.shapes = shapes;
      mocks = shapes.mocks();
      seen.add(System.getProperties());
    }

    void follow(Object value) {
      if (value != null && !(value instanceof String) && seen.add(value)) {
        left.push(value);
      }
    }

    void save(Object holder, Field field) {
      Object value = read(field, holder);
      if (!Shapes.isFinal(field)) {
        holders.add(holder);
        fields.add(field);
        values.add(value);
      }
      if (!field.getType().isPrimitive()) {
        follow(value);
      }
    }

    void finish() {
      while (!left.isEmpty() && seen.size() < MOST_OBJECTS) {
        Object next = left.pop();
        if (next.getClass().isArray()) {
          saveArray(next);
        } else {
          noteWhatCannotBeSaved(next);
          for (Field field : shapes.instanceFields(next.getClass())) {
            save(next, field);
          }
        }
      }
      if (!left.isEmpty()) {
        demands.add(() -> false);
      }
    }

    private void saveArray(Object array) {
      int length = Array.getLength(array);
      if (length > 0) {
        Object copy = Array.newInstance(array.getClass().getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        arrays.add(array);
        copies.add(copy);
        for (int i = 0; copy instanceof Object[] && i < length; i++) {
          follow(((Object[]) copy)[i]);
        }
      }
    }

    private void noteWhatCannotBeSaved(Object value) {
      if (value instanceof Reference) {
        follow(((Reference<?>) value).get());
      } else if (value instanceof ThreadPoolExecutor) {
        demandIdle((ThreadPoolExecutor) value);
      } else if (value instanceof Socket
          || value instanceof ServerSocket
          || value instanceof NetworkChannel
          || value instanceof Selector
          || value instanceof Connection
          || value instanceof Process) {
        demands.add(() -> false);
      } else if (mocks.has(value)) {
        Mocks known = mocks; // So that the demand does not hold on to this walk.
        demandUnchanged(() -> known.historyOf(value));
      }
    }
  }
}
