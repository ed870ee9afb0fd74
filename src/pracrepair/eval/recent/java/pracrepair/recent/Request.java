package pracrepair.recent;

import java.util.List;

/** Lines that each hold a name, a tab and a value. A name may be repeated. */
record Request(List<String> lines) {
  List<String> all(String name) {
    String prefix = name + "\t";
    return lines.stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .toList();
  }

  boolean has(String name) {
    return !all(name).isEmpty();
  }

  /** Turns any text into one short field of a reply. */
  static String field(String text) {
    String start = text.substring(0, Math.min(text.length(), 300));
    return start.replaceAll("\\s+", " ").replaceAll("[^ -~]", "?");
  }
}
