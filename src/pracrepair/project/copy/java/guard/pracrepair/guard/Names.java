package pracrepair.guard;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;

/** Turns the JDK's names for a file, which are a File, a Path or a String, into one another. */
final class Names {
  private Names() {}

  static String pathOf(Object name) {
    if (name instanceof File) {
      return ((File) name).getPath();
    }
    return name == null ? null : name.toString();
  }

  /** The file in the type of the name, or the name itself if there is no file. */
  static Object like(Object name, File file) {
    if (file == null) {
      return name;
    }
    if (name instanceof Path) {
      return ((Path) name).getFileSystem().getPath(file.getPath());
    }
    return name instanceof File ? file : file.getPath();
  }

  /** The file that the name leads to, through any links. */
  static File followed(Object name) {
    String path = pathOf(name);
    try {
      return path == null ? null : new File(path).getCanonicalFile();
    } catch (IOException invalid) {
      return null;
    }
  }

  /** The entry itself, which may be a link. */
  static File unfollowed(Object name) {
    String path = pathOf(name);
    File file = path == null ? null : new File(path).getAbsoluteFile();
    if (file == null
        || file.getParent() == null
        || file.getName().equals(".")
        || file.getName().equals("..")) {
      return followed(file);
    }
    File folder = followed(file.getParent());
    return folder == null ? null : new File(folder, file.getName());
  }
}
