package pracrepair.guard;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;

/** What the unpatched tests do, in a file that all of a project's JVMs share: a deed a line. */
final class Habits {
  static final String MADE = "made";
  static final String WROTE = "wrote";
  static final String REMOVED = "removed";
  static final String STARTED = "started";

  private final File file;
  private final Set<String> lines = new HashSet<>();
  private final Set<File> made = new HashSet<>();
  private final Set<File> madeIn = new HashSet<>();
  private final Set<File> known = new HashSet<>();
  private OutputStream record;
  private boolean haveFiles;

  Habits(File file, boolean learning) throws IOException {
    this.file = file;
    if (learning) {
      record = new FileOutputStream(file, true);
    }
    read();
  }

  boolean haveFiles() {
    return haveFiles;
  }

  static boolean liesIn(File file, Set<File> folders) {
    for (File folder = file; folder != null; folder = folder.getParentFile()) {
      if (folders.contains(folder)) {
        return true;
      }
    }
    return false;
  }

  void note(String deed, File path) throws IOException {
    String line = deed + "\t" + path;
    if (!liesIn(path, made) && learn(line) && line.indexOf('\n') < 0) {
      record.write((line + "\n").getBytes(StandardCharsets.UTF_8));
    }
  }

  boolean allow(String deed, File path) throws IOException {
    if (covers(deed, path)) {
      return true;
    }
    read(); // More of the unpatched tests may have run since.
    return covers(deed, path);
  }

  /** Temporary files get a new name each time, so where tests make one file, they may make more. */
  private boolean covers(String deed, File path) {
    return known.contains(path)
        || liesIn(path, made)
        || (deed.equals(MADE) && madeIn.contains(path.getParentFile()));
  }

  private void read() throws IOException {
    if (!file.exists()) {
      return;
    }
    InputStreamReader text =
        new InputStreamReader(new FileInputStream(file), StandardCharsets.UTF_8);
    try (BufferedReader reader = new BufferedReader(text)) {
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        learn(line);
      }
    }
  }

  private boolean learn(String line) {
    File path = new File(line.substring(line.indexOf('\t') + 1));
    known.add(path);
    haveFiles |= !line.startsWith(STARTED);
    if (line.startsWith(MADE)) {
      made.add(path);
      madeIn.add(path.getParentFile());
    }
    return lines.add(line);
  }
}
