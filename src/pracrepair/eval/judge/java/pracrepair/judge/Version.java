package pracrepair.judge;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.AccessibleObject;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The original, the fix or the patch, with its libraries and with static state of its own. */
final class Version extends URLClassLoader {
  final Map<AccessibleObject, AccessibleObject> twins = new HashMap<>();

  private final Subject subject;
  private final Map<String, byte[]> instrumented;

  Version(Subject subject, String key) {
    this(subject, addresses(subject, key), new ConcurrentHashMap<>());
  }

  private Version(Subject subject, URL[] addresses, Map<String, byte[]> instrumented) {
    super(addresses, getPlatformClassLoader());
    this.subject = subject;
    this.instrumented = instrumented;
  }

  Version fresh() {
    return new Version(subject, getURLs(), instrumented);
  }

  /** This version's own class of that name. */
  Class<?> twinOf(Class<?> type) throws ClassNotFoundException {
    return type.isPrimitive() ? type : Class.forName(type.getName(), false, this);
  }

  byte[] bytecodeOf(String name) throws ClassNotFoundException {
    try (InputStream stream = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (stream == null) {
        throw new ClassNotFoundException(name);
      }
      return stream.readAllBytes();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (name.equals(Probe.class.getName())) {
      return Probe.class;
    }
    if (!instrumented.containsKey(name)) {
      instrumented.put(name, Instrumenter.instrumented(bytecodeOf(name), subject));
    }
    byte[] bytecode = instrumented.get(name);
    return defineClass(name, bytecode, 0, bytecode.length);
  }

  private static URL[] addresses(Subject subject, String key) {
    List<URL> addresses = new ArrayList<>();
    for (String part : List.of(key, "classes", "library")) {
      for (Path path : subject.paths(part)) {
        try {
          addresses.add(path.toUri().toURL());
        } catch (IOException error) {
          throw new UncheckedIOException(error);
        }
      }
    }
    return addresses.toArray(URL[]::new);
  }
}
