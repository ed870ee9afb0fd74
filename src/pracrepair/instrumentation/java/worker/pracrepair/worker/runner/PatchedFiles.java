package pracrepair.worker.runner;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import pracrepair.boot.Touches;
import pracrepair.worker.Message;

/**
 * Gives a patch's classes to whoever reads the build's class files: a framework with a class loader
 * of its own, or one that scans for annotations. The files themselves are shared with other runs.
 */
final class PatchedFiles implements UnaryOperator<Object> {
  private static boolean installed;
  private static PatchedFiles current;

  private final Map<String, byte[]> byPath = new HashMap<>();
  private final Map<String, File> standIns = new ConcurrentHashMap<>();

  private PatchedFiles(List<String> classPath, Map<String, byte[]> classes) throws IOException {
    for (String entry : classPath) {
      if (!entry.endsWith(".jar")) {
        for (Map.Entry<String, byte[]> patched : classes.entrySet()) {
          File file = new File(entry, patched.getKey().replace('.', '/') + ".class");
          if (file.isFile()) {
            byPath.put(file.getAbsolutePath(), patched.getValue());
            byPath.put(file.getCanonicalPath(), patched.getValue());
          }
        }
      }
    }
  }

  /** Shows this request's classes in place of the last one's. */
  static void show(Message setup, Message request) throws IOException {
    Touches.standIns = null;
    if (current != null) {
      current.standIns.values().forEach(File::delete);
    }
    current = new PatchedFiles(setup.texts("path"), request.classes());
    if (!current.byPath.isEmpty()) {
      if (!installed) {
        installed = true;
        new ClassStore(setup, null).newHidden("runner.RedirectProbes");
      }
      Touches.standIns = current;
    }
  }

  /** Takes and returns a string, a File or a Path. */
  @Override
  public Object apply(Object file) {
    String path = String.valueOf(file);
    if (!path.endsWith(".class") || Thread.currentThread() == TouchRecorder.loading) {
      return file;
    }
    path = new File(path).getAbsolutePath();
    if (!byPath.containsKey(path)) {
      return file;
    }
    File standIn = standIns.computeIfAbsent(path, this::write);
    return file instanceof String
        ? standIn.getPath()
        : file instanceof Path ? standIn.toPath() : standIn;
  }

  private File write(String path) {
    try {
      return Files.write(Files.createTempFile("patched", ".class"), byPath.get(path)).toFile();
    } catch (IOException unwritable) {
      throw new UncheckedIOException(unwritable);
    }
  }
}
