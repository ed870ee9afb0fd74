package pracrepair.worker.runner;

import java.io.File;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import pracrepair.boot.Touches;
import pracrepair.worker.Hashes;

/** Adds the files, programs and connections that a test uses to its {@link Reach}. */
final class TouchRecorder implements Touches.Listener {
  /** The thread that is reading a class file in order to load it. */
  static volatile Thread loading;

  private static final int KEPT = Hashes.of("<kept classes>");

  private final boolean classesAreKept;
  private final List<String> ofTheProject = new ArrayList<>();
  private final FileSystem files = FileSystems.getDefault();
  private final List<String> own = new ArrayList<>();
  private final List<String> ofTheJvm = new ArrayList<>(Arrays.asList("/dev/", "/proc/", "/sys/"));

  /**
   * We learn of each change in these folders. Any other file may change unseen. If classes are
   * kept, a later run may use what one of them has read, without opening the file again.
   */
  TouchRecorder(List<String> folders, boolean classesAreKept) {
    this.classesAreKept = classesAreKept;
    folders.forEach(folder -> ofTheProject.add(folder + File.separator));
    own.addAll(ofTheProject);
    own.add(absolute(System.getProperty("java.io.tmpdir")) + File.separator);
    ofTheJvm.add(System.getProperty("java.home") + File.separator);
  }

  @Override
  public void touched(String kind, Object subject, Object how) {
    if (Thread.currentThread() == loading) {
      return;
    }
    if (leavesTheJvm(kind, subject)) {
      Reach.hit(Hashes.OUTSIDE, Hashes.OUTSIDE);
    } else if (subject != null && !kind.equals("start") && !kind.equals("alter")) {
      touchedFile(kind, absolute(subject.toString()), writes(kind, how));
    }
  }

  /**
   * Whether the act uses a connection or a program. Mockito starts one only to attach its agent.
   */
  static boolean leavesTheJvm(String kind, Object subject) {
    return kind.equals("connect")
        || kind.equals("start") && !Arrays.toString((String[]) subject).contains("bytebuddy.agent");
  }

  static boolean writes(String kind, Object how) {
    return kind.equals("write") || how != null && how.toString().matches("rw.?|.*(WRITE|APP).*");
  }

  boolean isOfTheJvm(String path) {
    return ofTheJvm.stream().anyMatch(path::startsWith);
  }

  boolean isInProject(String path) {
    return ofTheProject.stream().anyMatch(path::startsWith);
  }

  private void touchedFile(String kind, String path, boolean writes) {
    String inside = path.endsWith(File.separator) ? path : path + File.separator;
    if (path.endsWith(".jar") || isOfTheJvm(inside)) {
      return;
    }
    int hash = Hashes.of(kind.equals("list") ? path + "/*" : path);
    if (own.stream().noneMatch(inside::startsWith)) {
      if (kind.equals("look") && own.stream().anyMatch(folder -> folder.startsWith(inside))) {
        return;
      }
      hash = Hashes.OUTSIDE;
    } else if (writes) {
      Reach.wrote(hash, 0);
    } else if (path.endsWith(".class") || path.endsWith(".java")) {
      if (kind.equals("look")) {
        return;
      }
      hash = Hashes.ANY_CODE;
    } else if (classesAreKept && isInProject(inside)) {
      Reach.declares(KEPT, hash);
    }
    Reach.hit(hash, hash);
  }

  private String absolute(String path) {
    try {
      return files.getPath(path).toAbsolutePath().normalize().toString();
    } catch (InvalidPathException noFile) {
      return "";
    }
  }
}
