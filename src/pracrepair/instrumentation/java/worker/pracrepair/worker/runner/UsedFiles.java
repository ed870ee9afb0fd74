package pracrepair.worker.runner;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import pracrepair.boot.Touches;

/**
 * The files that an application has read, any of which it may still hold, and its effects outside.
 */
final class UsedFiles implements Touches.Listener {
  /** Code, which is followed in another way, logs, and the folders that Tomcat makes for itself. */
  private static final Pattern NO_STATE =
      Pattern.compile(".*(\\.(jar|class|log)|[/\\\\](tomcat[.-]|\\.?attach_pid|\\.java_pid).*)");

  private final TouchRecorder recorder;
  private final String temporary = folder(System.getProperty("java.io.tmpdir"));
  private final String scratch;

  /** By the kind of use and the path: what that use found. */
  private final Map<List<String>, String> found = new ConcurrentHashMap<>();

  private final AtomicInteger effects = new AtomicInteger();
  private final ThreadLocal<Boolean> looking = ThreadLocal.withInitial(() -> false);

  UsedFiles(TouchRecorder recorder, String scratch) {
    this.recorder = recorder;
    this.scratch = folder(scratch);
  }

  /** Returns how often a file was written, a program started or a connection used. */
  int effects() {
    return effects.get();
  }

  /** Returns a file that is no longer as the application found it, or null. */
  String changed() {
    return found.entrySet().stream()
        .filter(use -> !use.getValue().equals(stamp(use.getKey())))
        .map(use -> use.getKey().get(1))
        .findAny()
        .orElse(null);
  }

  @Override
  public void touched(String kind, Object subject, Object how) {
    if (looking.get() || Thread.currentThread() == TouchRecorder.loading) {
      return;
    }
    looking.set(true);
    try {
      recorder.touched(kind, subject, how);
      if (TouchRecorder.leavesTheJvm(kind, subject)) {
        effects.incrementAndGet();
      } else if (subject != null && !kind.equals("start")) {
        note(kind, new File(subject.toString()).getAbsolutePath(), TouchRecorder.writes(kind, how));
      }
    } finally {
      looking.set(false);
    }
  }

  private void note(String kind, String path, boolean writes) {
    String inside = path + File.separator;
    if (NO_STATE.matcher(path).matches() || recorder.isOfTheJvm(inside)) {
      return;
    }
    boolean isTemporary = inside.startsWith(temporary) && !recorder.isInProject(inside);
    if (inside.startsWith(scratch)) {
      return;
    }
    if (writes || kind.equals("alter")) {
      effects.incrementAndGet();
    } else if (!isTemporary && (!path.endsWith(".java") || Reach.isWatched())) {
      // A test that checks the sources reads them again in each run.
      found.computeIfAbsent(Arrays.asList(kind, path), UsedFiles::stamp);
    }
  }

  private static String stamp(List<String> use) {
    File file = new File(use.get(1));
    if (file.isDirectory()) {
      String[] names = use.get(0).equals("list") ? file.list() : null;
      return names == null ? "folder" : new TreeSet<>(Arrays.asList(names)).toString();
    }
    try {
      BasicFileAttributes now = Files.readAttributes(file.toPath(), BasicFileAttributes.class);
      return now.size() + " " + now.lastModifiedTime() + " " + now.fileKey();
    } catch (IOException | RuntimeException absent) {
      return "";
    }
  }

  private static String folder(String path) {
    return new File(path).getAbsolutePath() + File.separator;
  }
}
