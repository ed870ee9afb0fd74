package pracrepairwatch;

import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Takes down the values of a statement's watched conditions each time the statement is reached.
 *
 * <p>It is compiled with the project, at the project's language level, so it keeps to Java 5. Each
 * new combination is appended to a file at once, so that a hang or an exit loses nothing.
 */
public final class Watch {
  private static final String FILE = "FILE";
  private static final int MOST_ROWS = 400;

  /**
   * The most conditions that are evaluated for one statement, so that hot code is watched only at
   * first.
   */
  private static final int EFFORT = 1000000;

  private static final int EFFORT_OF_AN_EXCEPTION = 100;

  private static final ThreadLocal<Watch> CURRENT = new ThreadLocal<Watch>();
  private static final Map<Integer, Tally> TALLIES = new HashMap<Integer, Tally>();

  private static final class Tally {
    final Set<String> rows = new HashSet<String>();
    int effort;
    volatile boolean cut;
  }

  /** The condition to evaluate next. */
  public int index = -1;

  private final int statement;
  private final Tally tally;
  private final char[] row;
  private int effort;

  private Watch(int statement, Tally tally, int conditions) {
    this.statement = statement;
    this.tally = tally;
    row = new char[conditions];
    Arrays.fill(row, '!');
  }

  /**
   * Begins a visit, or returns null if it is not watched, as when one of our own conditions led
   * here.
   */
  public static synchronized Watch begin(int statement, int conditions) {
    Tally tally = TALLIES.get(statement);
    if (tally == null) {
      tally = new Tally();
      TALLIES.put(statement, tally);
    }
    if (tally.cut || CURRENT.get() != null) {
      return null;
    }
    Watch watch = new Watch(statement, tally, conditions);
    CURRENT.set(watch);
    return watch;
  }

  public void saw(boolean value) {
    row[index] = value ? '1' : '0';
  }

  public void threw() {
    effort += EFFORT_OF_AN_EXCEPTION;
  }

  public boolean next() {
    if (++index < row.length) {
      return true;
    }
    CURRENT.remove();
    synchronized (Watch.class) {
      if (tally.rows.add(new String(row))) {
        write(new String(row));
      }
      tally.effort += effort + row.length;
      if (tally.effort > EFFORT || tally.rows.size() >= MOST_ROWS) {
        tally.cut = true;
        write("cut");
      }
    }
    return false;
  }

  private void write(String text) {
    try {
      FileOutputStream out = new FileOutputStream(FILE, true);
      try {
        out.write((statement + " " + text + "\n").getBytes("US-ASCII"));
      } finally {
        out.close();
      }
    } catch (IOException error) {
      throw new IllegalStateException(error);
    }
  }
}
