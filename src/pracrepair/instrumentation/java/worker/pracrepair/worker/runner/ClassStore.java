package pracrepair.worker.runner;

import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import pracrepair.worker.Message;
import pracrepair.worker.Streams;

/** The bytes of the classes that every patch loads anew, read and guarded once. */
final class ClassStore {
  static final class Entry {
    byte[] bytecode;
    URL origin;
    Manifest manifest;
  }

  private static final ClassLoader JDK = ClassLoader.getSystemClassLoader().getParent();

  final URLClassLoader files;
  final BiFunction<byte[], Boolean, byte[]> guard;
  private final BiFunction<byte[], Boolean, byte[]> libraryProbes;
  private final ClassLoader hidden;
  private final List<String> path;
  private final Map<String, Entry> entries = new HashMap<>();
  private final Map<String, Manifest> manifests = new HashMap<>();
  private final Set<String> unprobed = new HashSet<>();

  /** {@code probes} names the class that rewrites the project's own. Null leaves them alone. */
  ClassStore(Message setup, String probes) throws IOException {
    path = setup.texts("reloaded");
    files = new URLClassLoader(urls(path), null);
    hidden = new URLClassLoader(urls(setup.texts("hidden")), JDK);
    guard = probes == null ? (bytecode, patched) -> bytecode : newHidden(probes);
    boolean watches = setup.has("watchesLibraries") && "runner.ReachProbes".equals(probes);
    libraryProbes = watches ? newHidden(probes + "$OfLibraries") : (bytecode, patched) -> null;
  }

  /** Makes one of our objects in a class loader that the code under test does not see. */
  @SuppressWarnings("unchecked")
  <T> T newHidden(String name, Object... arguments) throws IOException {
    try {
      return (T)
          hidden.loadClass("pracrepair.worker." + name).getConstructors()[0].newInstance(arguments);
    } catch (ReflectiveOperationException damaged) {
      throw new IOException("PracRepair's own jars are damaged", damaged);
    }
  }

  /** Null for a class that the JDK or the test framework supplies. */
  synchronized Entry find(String name) throws IOException {
    if (!entries.containsKey(name)) {
      String path = name.replace('.', '/') + ".class";
      TouchRecorder.loading = Thread.currentThread();
      try {
        URL url = files.findResource(path);
        entries.put(name, url == null || JDK.getResource(path) != null ? null : read(name, url));
      } finally {
        TouchRecorder.loading = null;
      }
    }
    return entries.get(name);
  }

  /** Returns the names of the classes that are not in jars, which are the project's own. */
  List<String> classesInFolders() throws IOException {
    List<String> names = new ArrayList<>();
    for (String entry : path) {
      Path folder = Paths.get(entry);
      try (Stream<Path> all = Files.isDirectory(folder) ? Files.walk(folder) : Stream.empty()) {
        all.map(file -> folder.relativize(file).toString().replace(File.separatorChar, '.'))
            .filter(file -> file.endsWith(".class"))
            .forEach(file -> names.add(file.substring(0, file.lastIndexOf('.'))));
      }
    }
    return names;
  }

  synchronized void noteUnprobed(String name) {
    unprobed.add(name);
  }

  /** For classes whose files have changed. */
  synchronized void forget(List<String> names) {
    entries.keySet().removeAll(new HashSet<>(names));
  }

  /** Moves into the message the classes of which no reach could be recorded. */
  synchronized void reportUnprobed(Message message) {
    unprobed.forEach(name -> message.add("unprobed", name));
    unprobed.clear();
  }

  private Entry read(String name, URL url) throws IOException {
    Entry entry = new Entry();
    URLConnection connection = url.openConnection();
    entry.bytecode = Streams.readAndClose(connection.getInputStream());
    if (connection instanceof JarURLConnection) {
      JarURLConnection jar = (JarURLConnection) connection;
      entry.origin = jar.getJarFileURL();
      if (!manifests.containsKey(entry.origin.getPath())) {
        manifests.put(entry.origin.getPath(), jar.getManifest());
      }
      entry.manifest = manifests.get(entry.origin.getPath());
      byte[] probed = libraryProbes.apply(entry.bytecode, false);
      entry.bytecode = probed == null ? entry.bytecode : probed;
      return entry;
    }
    byte[] guarded = guard.apply(entry.bytecode, false);
    if (guarded == null) {
      unprobed.add(name);
    } else {
      entry.bytecode = guarded;
    }
    for (URL folder : files.getURLs()) {
      if (url.getPath().startsWith(folder.getPath())) {
        entry.origin = folder;
      }
    }
    return entry;
  }

  private static URL[] urls(List<String> paths) throws IOException {
    URL[] urls = new URL[paths.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = new File(paths.get(i)).toPath().toUri().toURL();
    }
    return urls;
  }
}
