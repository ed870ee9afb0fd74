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

  private final FileSystem files = FileSystems.getDefault();
  private final List<String> own = new ArrayList<>();
  private final List<String> ofTheJvm = new ArrayList<>(Arrays.asList("/dev/", "/proc/", "/sys/"));

  /** We learn of each change in these folders. Any other file may change unseen. */
  TouchRecorder(List<String> folders) {
    folders.forEach(folder -> own.add(folder + File.separator));
    own.add(absolute(System.getProperty("java.io.tmpdir")) + File.separator);
    ofTheJvm.add(System.getProperty("java.home") + File.separator);
  }

  @Override
  public void touched(String kind, Object subject, Object how) {
    if (Thread.currentThread() == loading) {
      return;
    }
    if (kind.equals("connect") || kind.equals("start")) {
      // Mockito starts a program only to attach its agent.
      if (subject == null || !Arrays.toString((String[]) subject).contains("bytebuddy.agent")) {
        Reach.hit(Hashes.OUTSIDE, Hashes.OUTSIDE);
      }
    } else if (subject != null) {
      boolean writes = kind.equals("write") || String.valueOf(how).matches("rw.?|.*(WRITE|APP).*");
      touchedFile(kind, absolute(subject.toString()), writes);
    }
  }

  private void touchedFile(String kind, String path, boolean writes) {
    String inside = path.endsWith(File.separator) ? path : path + File.separator;
    if (path.endsWith(".jar") || ofTheJvm.stream().anyMatch(inside::startsWith)) {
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
