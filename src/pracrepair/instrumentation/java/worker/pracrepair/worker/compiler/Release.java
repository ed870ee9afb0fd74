package pracrepair.worker.compiler;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileManager.Location;

/**
 * The JDK's classes as {@code --release} shows them. Given that option, javac opens and indexes
 * their archive for every compilation, which takes longer than compiling a file.
 */
final class Release {
  private static final String PLATFORM = "com.sun.tools.javac.platform.";

  private Release() {}

  static JavaFileManager over(JavaFileManager disk, String release) {
    JavaFileManager platform = platformFiles(release);
    // A proxy, because the methods about modules cannot be named in Java 8 source.
    InvocationHandler router =
        (proxy, method, arguments) -> {
          boolean ofPlatform =
              arguments != null
                  && arguments[0] instanceof Location
                  && platform.hasLocation((Location) arguments[0]);
          try {
            return method.invoke(ofPlatform ? platform : disk, arguments);
          } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
          }
        };
    Class<?>[] types = {JavaFileManager.class};
    return (JavaFileManager) Proxy.newProxyInstance(Release.class.getClassLoader(), types, router);
  }

  private static JavaFileManager platformFiles(String release) {
    try {
      Object description =
          Class.forName(PLATFORM + "PlatformUtils")
              .getMethod("lookupPlatformDescription", String.class)
              .invoke(null, release);
      if (description == null) {
        throw new IllegalArgumentException("This JDK cannot compile for release " + release);
      }
      return (JavaFileManager)
          Class.forName(PLATFORM + "PlatformDescription")
              .getMethod("getFileManager")
              .invoke(description);
    } catch (ReflectiveOperationException unknownJdk) {
      throw new IllegalStateException("Cannot read the classes of release " + release, unknownJdk);
    }
  }
}
