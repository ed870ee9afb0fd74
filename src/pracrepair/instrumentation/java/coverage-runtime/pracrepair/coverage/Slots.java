package pracrepair.coverage;

import java.util.Arrays;

/**
 * Every source line has a number, its slot: the start of its file plus the line. Files start at
 * multiples of eight, and production files come before test files.
 */
public final class Slots {
  private static int[] starts;
  private static int productionEnd;

  private Slots() {}

  /** The last of the starts is the end of the last file. */
  public static void define(int[] fileStarts, int productionFiles) {
    starts = fileStarts.clone();
    productionEnd = starts[productionFiles];
  }

  public static int startOf(int file) {
    return starts[file];
  }

  public static boolean inTest(int slot) {
    return slot >= productionEnd;
  }

  static int productionEnd() {
    return productionEnd;
  }

  static int fileOf(int slot) {
    int found = Arrays.binarySearch(starts, slot);
    return found >= 0 ? found : -found - 2;
  }
}
