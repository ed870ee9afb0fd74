package pracrepair.coverage;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Who wrote each field of each object, and the contents of each array and collection. */
final class Heap {
  /** The name of the cell for all elements. */
  static final String CONTENTS = "[]";

  private static final int MOST_OBJECTS = 300_000;
  private static final int KEPT_WRITES = 6;
  private static final int MOST_WATCHED = 2000;

  private static final class Access {
    final int line;
    final int caller;
    final long order;

    Access(Frame frame, long order) {
      line = frame.site.line;
      caller = frame.calledAt;
      this.order = order;
    }

    @Override
    public String toString() {
      return "[" + line + "," + caller + "," + order + "]";
    }
  }

  private static final class Cell {
    final String field;

    /** Another cell of the same object. */
    final Cell next;

    int writer;

    /** Null unless some field is watched. */
    History history;

    Cell(String field, Cell next) {
      this.field = field;
      this.next = next;
    }
  }

  private static final class History {
    /** The writes, latest first. Of several in a row by one line, only the last is kept. */
    final Deque<Access> writes = new ArrayDeque<>(2);

    Access read;

    /** The name of a watched field's object, and what the field held when it was last read. */
    String holder;

    Object value;
  }

  /** The name of the field whose history is wanted, or an empty one. */
  String watched = "";

  /** The first cell of each object. A static field's holder is its name. */
  private final Map<Object, Cell> cells = new IdentityHashMap<>();

  private final Map<String, Integer> counts = new HashMap<>();
  private final List<History> watchedCells = new ArrayList<>();
  private long order;

  /** The node at which the objects were last forgotten. */
  private int forgotten;

  /** Returns the node that last wrote a field, or 0. The holder of a static field is null. */
  int writer(Object holder, String field) {
    Cell cell = find(holder, field);
    return cell == null ? 0 : cell.writer;
  }

  /** Returns a node after which the field was not written. A null field stands for all. */
  int lastWrite(Object holder, String field) {
    int last = holder == null ? 0 : forgotten;
    for (Cell cell = cells.get(holder == null ? field : holder); cell != null; cell = cell.next) {
      last = field == null || cell.field.equals(field) ? Math.max(last, cell.writer) : last;
    }
    return last;
  }

  /** Records a write, and returns the node of the one before. */
  int write(Object holder, String field, Frame frame) {
    Cell cell = cell(holder, field, frame);
    if (cell.history != null) {
      Deque<Access> writes = cell.history.writes;
      if (!writes.isEmpty() && writes.peekFirst().line == frame.site.line) {
        writes.removeFirst();
      } else if (writes.size() == KEPT_WRITES) {
        writes.removeLast();
      }
      writes.addFirst(new Access(frame, ++order));
    }
    int before = cell.writer;
    cell.writer = frame.node;
    return before;
  }

  void readWatched(Object holder, String field, Object value, Frame frame) {
    History history = cell(holder, field, frame).history;
    history.read = new Access(frame, ++order);
    history.value = value;
  }

  /** A line of JSON for each object that has the watched field. */
  String describeWatched() {
    StringBuilder text = new StringBuilder();
    for (History history : watchedCells) {
      Cell contents = history.value == null ? null : find(history.value, CONTENTS);
      text.append("[\"").append(history.holder).append("\",").append(history.read).append(',');
      text.append(history.writes).append(',');
      text.append(contents == null ? "[]" : contents.history.writes).append("]\n");
    }
    return text.toString();
  }

  private Cell find(Object holder, String field) {
    Cell cell = cells.get(holder == null ? field : holder);
    while (cell != null && !cell.field.equals(field)) {
      cell = cell.next;
    }
    return cell;
  }

  private Cell cell(Object holder, String field, Frame frame) {
    Cell cell = find(holder, field);
    if (cell == null) {
      if (cells.size() >= MOST_OBJECTS) { // We keep them from being collected.
        cells.keySet().removeIf(known -> !(known instanceof String));
        forgotten = frame.node;
      }
      Object key = holder == null ? field : holder;
      cell = new Cell(field, cells.get(key));
      cells.put(key, cell);
      if (!watched.isEmpty()) {
        cell.history = new History();
        if (field.endsWith(" " + watched)) {
          watch(cell.history, holder);
        }
      }
    }
    return cell;
  }

  private void watch(History history, Object holder) {
    String type = holder == null ? "" : holder.getClass().getName();
    history.holder = type + "@" + counts.merge(type, 1, Integer::sum);
    if (watchedCells.size() == MOST_WATCHED) {
      watchedCells.subList(0, MOST_WATCHED / 2).clear();
    }
    watchedCells.add(history);
  }
}
