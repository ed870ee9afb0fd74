package lending;

import java.util.ArrayList;
import java.util.List;

final class Receipts {
  private static final List<String> PRINTED = new ArrayList<>();

  private Receipts() {}

  static String print(String title) {
    PRINTED.add(title);
    return "R" + PRINTED.size() + " " + title;
  }
}
