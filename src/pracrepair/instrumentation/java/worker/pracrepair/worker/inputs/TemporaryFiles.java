package pracrepair.worker.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.UUID;

/** The small text files that tests write and hand to the code. No other file becomes an input. */
final class TemporaryFiles {
  private static final File FOLDER = new File(System.getProperty("java.io.tmpdir"));
  private static final int MOST_BYTES = 4000;

  private TemporaryFiles() {}

  /** Returns the temporary file that a file, a path or a text names, or null. */
  static File named(Object value) {
    boolean isName = value instanceof File || value instanceof Path || value instanceof String;
    String name = isName ? value.toString() : "";
    boolean isInside = name.startsWith(FOLDER + File.separator) && !name.contains("..");
    boolean isOfTheProject = name.startsWith(System.getProperty("user.dir") + File.separator);
    return isInside && !isOfTheProject && new File(name).isFile() ? new File(name) : null;
  }

  /** Returns a file's text, or null if it is long, is not UTF-8 or may hold a secret. */
  static String textOf(File file) {
    try {
      if (file.length() > MOST_BYTES) {
        return null;
      }
      byte[] bytes = Files.readAllBytes(file.toPath());
      String text = new String(bytes, UTF_8);
      boolean isSecret = Arrays.stream(text.split("[\\s=:,]+")).anyMatch(Secrets::isSecret);
      return !isSecret && Arrays.equals(bytes, text.getBytes(UTF_8)) ? text : null;
    } catch (IOException unreadable) {
      return null;
    }
  }

  /** Returns where `write` puts such a file. */
  static File place(String name, String text) {
    return new File(new File(FOLDER, UUID.nameUUIDFromBytes(text.getBytes(UTF_8)) + ".in"), name);
  }

  static void write(String name, String text) throws IOException {
    Path file = place(name, text).toPath();
    Files.createDirectories(file.getParent());
    Files.write(file, text.getBytes(UTF_8));
  }
}
