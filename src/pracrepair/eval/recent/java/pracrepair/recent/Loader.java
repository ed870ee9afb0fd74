package pracrepair.recent;

import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Loads a library, its tests and its dependencies anew. The frameworks are loaded only once. */
final class Loader extends URLClassLoader {
  private static final List<String> SHARED =
      List.of(
          "junit.",
          "net.bytebuddy.",
          "org.apiguardian.",
          "org.hamcrest.",
          "org.junit",
          "org.mockito.",
          "org.objenesis.",
          "org.opentest4j.",
          "pracrepair.recent.");

  private final Set<String> watched;

  /** {@code watched} names the top-level classes whose methods are noted. */
  Loader(List<String> path, List<String> watched) throws MalformedURLException {
    super(new URL[0], ClassLoader.getPlatformClassLoader());
    this.watched = Set.copyOf(watched);
    for (String entry : path) {
      addURL(Path.of(entry).toUri().toURL());
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (SHARED.stream().anyMatch(name::startsWith)) {
      return ClassLoader.getSystemClassLoader().loadClass(name);
    }
    try (InputStream stream = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (stream == null) {
        throw new ClassNotFoundException(name);
      }
      boolean isWatched = watched.contains(name.split("\\$")[0]);
      byte[] bytes = Probes.insert(name, stream.readAllBytes(), isWatched);
      return defineClass(name, bytes, 0, bytes.length, Loader.class.getProtectionDomain());
    } catch (IOException fault) {
      throw new ClassNotFoundException(name, fault);
    }
  }
}
