package pracrepair.worker.runner;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Enumeration;

/**
 * Stands in for the static methods of {@link ClassLoader}. Under the build the system loader holds
 * the project; in a warm JVM the loader of the current run does.
 */
public final class SystemLoader {
  static volatile ClassLoader current;

  private SystemLoader() {}

  public static ClassLoader getSystemClassLoader() {
    return current;
  }

  public static URL getSystemResource(String name) {
    return current.getResource(name);
  }

  public static Enumeration<URL> getSystemResources(String name) throws IOException {
    return current.getResources(name);
  }

  public static InputStream getSystemResourceAsStream(String name) {
    return current.getResourceAsStream(name);
  }
}
