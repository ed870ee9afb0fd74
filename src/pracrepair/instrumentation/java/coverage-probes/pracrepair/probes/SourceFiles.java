package pracrepair.probes;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import pracrepair.coverage.Slots;

/** The project's source files, by number, and which of them a class came from. */
final class SourceFiles {
  private final Map<String, List<Integer>> byName = new HashMap<>();
  private final List<File> classFolders = new ArrayList<>();
  private final Set<String> packages = new HashSet<>();

  /**
   * Reads the listing. Each row is a file's {@code pkg/Name}, its number of slots and its module's
   * class folder.
   */
  SourceFiles(Path listing, int productionFiles) throws IOException {
    List<String> rows = Files.readAllLines(listing);
    int[] starts = new int[rows.size() + 1];
    for (int file = 0; file < rows.size(); file++) {
      String[] columns = rows.get(file).split("\t");
      byName.computeIfAbsent(columns[0], name -> new ArrayList<>()).add(file);
      packages.add(packageOf(columns[0]));
      starts[file + 1] = starts[file] + Integer.parseInt(columns[1]);
      classFolders.add(new File(columns[2]));
    }
    Slots.define(starts, productionFiles);
  }

  static String packageOf(String className) {
    return className.substring(0, className.lastIndexOf('/') + 1);
  }

  boolean mayHold(String className) {
    return packages.contains(packageOf(className));
  }

  /** The file's number, or -1. The source's name and the origin may be null. */
  int fileOf(String className, String sourceName, CodeSource origin) {
    int nested = className.indexOf('$');
    String name = nested < 0 ? className : className.substring(0, nested);
    if (sourceName != null) {
      name = packageOf(className) + sourceName.replaceFirst("\\.java$", "");
    }
    List<Integer> files = byName.getOrDefault(name, Collections.singletonList(-1));
    for (int file : files) {
      if (files.size() > 1 && classFolders.get(file).equals(folderOf(origin))) {
        return file;
      }
    }
    return files.get(0);
  }

  private static File folderOf(CodeSource origin) {
    try {
      return origin == null || origin.getLocation() == null
          ? null
          : new File(origin.getLocation().toURI());
    } catch (URISyntaxException | IllegalArgumentException notAFolder) {
      return null;
    }
  }
}
