package pracrepair.guard;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Private copies of the user's files, which patched code changes in their place.
 *
 * <p>A path is taken just before its first change. From then on the JDK is handed the copy's path
 * for it and for all below it, so a deleted file is one that is taken and has no copy. Copies and
 * marks lie on disk, where the JVMs of one run share them, and PracRepair deletes them between
 * runs.
 */
public final class Shadow {
  private static final String MARK = ".pracrepair-taken";
  private static final ThreadLocal<Boolean> BUSY = new ThreadLocal<>();

  /** These stay taken, or a thread that outlives its run could reach the user's file. */
  private static final Set<File> TAKEN = ConcurrentHashMap.newKeySet();

  private static File copies;
  private static File marks;

  /** False while the tests are known to write nothing outside, so that most pay nothing. */
  private static volatile boolean inUse;

  private Shadow() {}

  static void configure(File folder, boolean needed) {
    copies = new File(folder, "copies");
    marks = new File(folder, "marks");
    inUse = needed;
  }

  static synchronized void take(File file) {
    inUse = true;
    Boolean wasBusy = BUSY.get();
    BUSY.set(true);
    try {
      under(copies, file).getParentFile().mkdirs();
      copy(file);
      markOf(file).mkdirs();
      TAKEN.add(file);
    } catch (IOException error) {
      throw new SecurityException("PracRepair cannot make a private copy of " + file, error);
    } finally {
      BUSY.set(wasBusy);
    }
  }

  /** The name of the copy if the file is taken, or else the name itself. Either has its type. */
  public static Object placed(Object name) {
    if (!inUse || name == null || BUSY.get() != null) {
      return name;
    }
    BUSY.set(true);
    try {
      File entry = copyOf(Names.unfollowed(name));
      File target = copyOf(Names.followed(entry == null ? name : entry));
      return Names.like(name, target == null ? entry : target);
    } finally {
      BUSY.set(null);
    }
  }

  /** Undoes {@link #placed}, for a name that the JDK hands back to the tests. */
  public static Object original(Object name) {
    String path = Names.pathOf(name);
    boolean isCopy = path.startsWith(copies + "/");
    return isCopy ? Names.like(name, new File(path.substring(copies.getPath().length()))) : name;
  }

  /** Like {@link #placed}, for a name in a SecureDirectoryStream. */
  public static Object placedEntry(Object name, Object whole) {
    Object place = placed(whole);
    return place == whole ? name : place;
  }

  /** The names in a folder, with those that patched code made and without those it deleted. */
  public static Object listed(Object names, Object folder) {
    File copy = copyOfFolder(folder);
    if (copy == null) {
      return names;
    }
    Set<String> all = new TreeSet<>();
    for (String[] some : new String[][] {(String[]) names, copy.list()}) {
      all.addAll(Arrays.asList(some == null ? new String[0] : some));
    }
    List<String> present = new ArrayList<>();
    for (String name : all) {
      File entry = new File(Names.pathOf(folder), name);
      if (placed(entry) == entry || entry.exists()) {
        present.add(name);
      }
    }
    return present.toArray(new String[0]);
  }

  /** Like {@link #listed}, for a DirectoryStream. */
  @SuppressWarnings("unchecked")
  public static Object streamed(Object stream, Object folder, Object filter) throws IOException {
    if (copyOfFolder(folder) == null || placed(folder) != folder) {
      return stream;
    }
    List<Path> entries = new ArrayList<>();
    for (String name : ((Path) folder).toAbsolutePath().toFile().list()) {
      Path entry = ((Path) folder).resolve(name);
      if (((DirectoryStream.Filter<Path>) filter).accept(entry)) {
        entries.add(entry);
      }
    }
    return Proxy.newProxyInstance(
        null,
        stream.getClass().getInterfaces(),
        (proxy, method, arguments) -> {
          try {
            return method.getName().matches("iterator|spliterator|forEach")
                ? Iterable.class
                    .getMethod(method.getName(), method.getParameterTypes())
                    .invoke(entries, arguments)
                : method.invoke(stream, arguments);
          } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
          }
        });
  }

  /** Where the copies of a folder's entries lie, or null if it has none. */
  private static File copyOfFolder(Object folder) {
    File file = inUse && BUSY.get() == null ? Names.followed(folder) : null;
    return file != null && under(copies, file).isDirectory() ? under(copies, file) : null;
  }

  private static File copyOf(File file) {
    for (File place = file; place != null; place = place.getParentFile()) {
      if (markOf(place).exists()) {
        TAKEN.add(place);
        return under(copies, file);
      }
    }
    for (File place = file; place != null; place = place.getParentFile()) {
      if (TAKEN.contains(place)) {
        take(place);
        return under(copies, file);
      }
    }
    return null;
  }

  private static void copy(File file) throws IOException {
    if (markOf(file).exists()) {
      return;
    }
    Path path = file.toPath();
    Path copy = under(copies, file).toPath();
    try {
      path.getFileSystem()
          .provider()
          .copy(path, copy, LinkOption.NOFOLLOW_LINKS, StandardCopyOption.COPY_ATTRIBUTES);
    } catch (NoSuchFileException | FileAlreadyExistsException nothingToCopy) {
      // It is yet to be made, or it is a folder that holds other copies already.
    }
    File[] entries = file.equals(Names.followed(file)) ? file.listFiles() : null;
    for (File entry : entries == null ? new File[0] : entries) {
      if (!entry.equals(copies.getParentFile())) {
        copy(entry);
      }
    }
  }

  private static File markOf(File file) {
    return new File(under(marks, file), MARK);
  }

  private static File under(File folder, File file) {
    String path = file.getPath();
    return new File(folder, File.separatorChar == '/' ? path : path.replace(":", ""));
  }
}
