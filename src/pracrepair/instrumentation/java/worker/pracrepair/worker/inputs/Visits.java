package pracrepair.worker.inputs;

import java.util.List;

/**
 * Tells which of some lines a program ran. {@link LineProbes} makes the project's classes report.
 */
public final class Visits {
  private static final boolean[] RAN = new boolean[1 << 20];

  private final int[] watched;

  /** Each line is given as `pkg.Outer:12`. */
  public Visits(List<String> lines) {
    watched = lines.stream().mapToInt(Visits::slotOf).toArray();
  }

  /** Lines may share a slot, which at worst makes two alike inputs look different. */
  public static int slotOf(String line) {
    return (line.hashCode() * 0x9E3779B1) >>> 12;
  }

  public static void ran(int slot) {
    RAN[slot] = true;
  }

  /** Returns a digit for each watched line, 1 if it ran since the last call. */
  String take() {
    StringBuilder digits = new StringBuilder();
    for (int slot : watched) {
      digits.append(RAN[slot] ? '1' : '0');
      RAN[slot] = false;
    }
    return digits.toString();
  }
}
