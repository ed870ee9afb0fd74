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

  private static final int MOST_OBJECTS = 200_000;
  private static final int KEPT_WRITES = 6;
  private static final int MOST_WATCHED = 2000;

  static final class Access {
    final int line;
    final int caller;
    final int step;
    final long order;

    Access(Calls calls, int step, long order) {
      line = calls.line();
      caller = calls.callerLine();
      this.step = step;
      this.order = order;
    }

    @Override
    public String toString() {
      return "[" + line + "," + caller + "," + step + "," + order + "]";
    }
  }

  static final class Cell {
    /** The writes, latest first. Of several in a row by one line, only the last is kept. */
    final Deque<Access> writes = new ArrayDeque<>(2);

    Access read;

    /** The name of a watched field's object, and what the field held when it was last read. */
    String holder;

    Object value;
  }

  /** The name of the field whose history is wanted, or an empty one. */
  String watched = "";

  private final Map<Object, Map<String, Cell>> cells = new IdentityHashMap<>();
  private final Map<String, Integer> counts = new HashMap<>();
  private final List<Cell> watchedCells = new ArrayList<>();
  private long order;

  /** The holder of a static field is null. */
  Cell find(Object holder, String field) {
    Map<String, Cell> own = cells.get(holder);
    return own == null ? null : own.get(field);
  }

  void write(Object holder, String field, Calls calls, int step) {
    Deque<Access> writes = cell(holder, field).writes;
    if (!writes.isEmpty() && writes.peekFirst().line == calls.line()) {
      writes.removeFirst();
    } else if (writes.size() == KEPT_WRITES) {
      writes.removeLast();
    }
    writes.addFirst(new Access(calls, step, ++order));
  }

  void readWatched(Object holder, String field, Object value, Calls calls, int step) {
    Cell cell = cell(holder, field);
    cell.read = new Access(calls, step, ++order);
    cell.value = value;
  }

  /** A line of JSON for each object that has the watched field. */
  String describeWatched() {
    StringBuilder text = new StringBuilder();
    for (Cell cell : watchedCells) {
      Cell contents = cell.value == null ? null : find(cell.value, CONTENTS);
      text.append("[\"").append(cell.holder).append("\",").append(cell.read).append(',');
      text.append(cell.writes).append(',').append(contents == null ? "[]" : contents.writes);
      text.append("]\n");
    }
    return text.toString();
  }

  private Cell cell(Object holder, String field) {
    Cell cell = find(holder, field);
    if (cell == null) {
      if (cells.size() >= MOST_OBJECTS) { // We keep them from being collected.
        cells.keySet().removeIf(known -> known != null);
      }
      cell = new Cell();
      cells.computeIfAbsent(holder, absent -> new HashMap<>(4)).put(field, cell);
      if (field.endsWith(" " + watched)) {
        watch(cell, holder);
      }
    }
    return cell;
  }

  private void watch(Cell cell, Object holder) {
    String type = holder == null ? "" : holder.getClass().getName();
    cell.holder = type + "@" + counts.merge(type, 1, Integer::sum);
    if (watchedCells.size() == MOST_WATCHED) {
      watchedCells.subList(0, MOST_WATCHED / 2).clear();
    }
    watchedCells.add(cell);
  }
}
