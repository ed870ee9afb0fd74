package pracrepair.judge;

/** What instrumented code calls. One program runs at a time. */
public final class Probe {
  static final int EDGES = 1 << 15;
  static final int[] hits = new int[EDGES];

  private static final long MOST_JUMPS = 3_000_000;

  /** How often a changed method was entered. */
  static int reached;

  /** Whether the program was cut short, even if its code caught that. */
  static volatile boolean abandoned;

  private static int previous;
  private static long jumps;

  private Probe() {}

  static void reset() {
    previous = 0;
    jumps = 0;
    abandoned = false;
  }

  public static void hit(int place) {
    hits[(place ^ previous) & (EDGES - 1)]++;
    previous = place >>> 1;
    if (++jumps > MOST_JUMPS) {
      refuse();
    }
  }

  public static void reach() {
    reached++;
  }

  public static void refuse() {
    abandoned = true;
    throw new Error("abandoned");
  }

  public static long time() {
    return 1_700_000_000_123L;
  }
}
