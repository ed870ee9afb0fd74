package pracrepair.conditions;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentMap;

/** The keys, values or entries of a map, or the elements of a collection, in another order. */
public final class Reordered extends AbstractSet<Object> {
  public static final int KEYS = 0;
  public static final int VALUES = 1;
  public static final int ENTRIES = 2;

  private final Object table;
  private final int part;
  private final Orders orders;
  private final long seed;

  Reordered(Object table, int part, Orders orders, long seed) {
    this.table = table;
    this.part = part;
    this.orders = orders;
    this.seed = seed;
  }

  static int sizeOf(Object table) {
    return table instanceof Map ? ((Map<?, ?>) table).size() : ((Collection<?>) table).size();
  }

  @Override
  public int size() {
    return sizeOf(table);
  }

  /** A set's would promise that values are distinct. */
  @Override
  public Spliterator<Object> spliterator() {
    return Spliterators.spliterator(
        this, table instanceof ConcurrentMap ? Spliterator.CONCURRENT : 0);
  }

  Map<Object, Object> asMap() {
    return new AbstractMap<Object, Object>() {
      @Override
      @SuppressWarnings("unchecked")
      public Set<Entry<Object, Object>> entrySet() {
        return (Set<Entry<Object, Object>>) (Set<?>) Reordered.this;
      }
    };
  }

  @Override
  public Iterator<Object> iterator() {
    Iterator<Object> items = arranged().iterator();
    boolean failsFast = !(table instanceof ConcurrentMap || table instanceof WeakHashMap);
    return new Iterator<Object>() {
      private int size = size();
      private Object last;

      @Override
      public boolean hasNext() {
        return items.hasNext();
      }

      @Override
      public Object next() {
        if (failsFast && size != size()) {
          throw new ConcurrentModificationException();
        }
        last = items.next();
        if (part == VALUES) {
          return ((Map.Entry<?, ?>) last).getValue();
        }
        return part == KEYS ? keyOf(last) : last;
      }

      @Override
      public void remove() {
        items.remove();
        if (table instanceof Map) {
          ((Map<?, ?>) table).remove(keyOf(last));
        } else {
          ((Collection<?>) table).remove(last);
        }
        size = size();
      }
    };
  }

  private Object keyOf(Object item) {
    return table instanceof Map ? ((Map.Entry<?, ?>) item).getKey() : item;
  }

  @SuppressWarnings("unchecked")
  private List<Object> arranged() {
    boolean entered = Run.enter();
    try {
      List<Object> items = new ArrayList<>();
      Collection<?> all =
          table instanceof Map ? ((Map<?, ?>) table).entrySet() : (Collection<?>) table;
      for (Object item : all) {
        items.add(
            table instanceof IdentityHashMap ? new Kept((Map.Entry<Object, Object>) item) : item);
      }
      orders.arrange(items, this::keyOf, seed);
      return items;
    } finally {
      if (entered) {
        Run.leave();
      }
    }
  }

  /**
   * An entry of an IdentityHashMap, whose own entries are places in a table that removal shifts.
   */
  @SuppressWarnings("serial")
  private final class Kept extends AbstractMap.SimpleEntry<Object, Object> {
    Kept(Map.Entry<Object, Object> entry) {
      super(entry);
    }

    @Override
    @SuppressWarnings("unchecked")
    public Object setValue(Object value) {
      ((Map<Object, Object>) table).put(getKey(), value);
      return super.setValue(value);
    }
  }
}
