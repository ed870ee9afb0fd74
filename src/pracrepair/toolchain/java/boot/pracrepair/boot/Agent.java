package pracrepair.boot;

import java.io.File;
import java.io.FileInputStream;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Properties;

/** Starts an agent in a class loader of its own, so that the code under test never sees our ASM. */
public final class Agent {
  private Agent() {}

  public static void premain(String settingsFile, Instrumentation instrumentation)
      throws Exception {
    Properties settings = new Properties();
    try (InputStream in = new FileInputStream(settingsFile)) {
      settings.load(in);
    }
    String[] jars = settings.getProperty("agent.path").split(File.pathSeparator);
    URL[] urls = new URL[jars.length];
    for (int i = 0; i < jars.length; i++) {
      urls[i] = new File(jars[i]).toURI().toURL();
    }
    ClassLoader hidden = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
    for (String main : settings.getProperty("agent.main").split(" ")) {
      hidden
          .loadClass(main)
          .getMethod("start", Properties.class, Instrumentation.class)
          .invoke(null, settings, instrumentation);
    }
  }

  /** The boot loader's class of this name if it is one of ours, or else null. */
  public static Class<?> ownClass(String name) {
    try {
      return name != null && name.startsWith("pracrepair.")
          ? Class.forName(name, false, null)
          : null;
    } catch (ClassNotFoundException notOnTheBootPath) {
      return null;
    }
  }
}
