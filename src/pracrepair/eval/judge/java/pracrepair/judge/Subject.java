package pracrepair.judge;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What is to be compared, read from lines that each have a key, a space and a value. */
final class Subject {
  private final Map<String, List<String>> values = new HashMap<>();

  Subject(Path file) throws IOException {
    for (String line : Files.readAllLines(file)) {
      String[] parts = line.split(" ", 2);
      values.computeIfAbsent(parts[0], key -> new ArrayList<>()).add(parts[1]);
    }
  }

  List<String> all(String key) {
    return values.getOrDefault(key, List.of());
  }

  List<Path> paths(String key) {
    return all(key).stream().map(Path::of).toList();
  }

  long number(String key) {
    return Long.parseLong(all(key).get(0));
  }

  /** A class that is listed without a method has changed outside its methods. */
  boolean isChanged(String owner, String method) {
    List<String> changed = all("changed");
    return changed.contains(owner + "#" + homeOf(method)) || changed.contains(owner + "#");
  }

  static String homeOf(String method) {
    return method.replaceAll("^lambda\\$(\\w+)\\$\\d+$", "$1");
  }
}
