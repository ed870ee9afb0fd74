package pracrepair.isolation;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.TimeZone;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.RunWith;
import org.junit.runner.notification.Failure;

/**
 * Runs JUnit 3 and 4 classes, each in a class loader of its own, as Ant's junit task does.
 *
 * <p>Its arguments are a file of class path entries, a file of test classes, and the report.
 */
public final class IsolatingRunner {
  private IsolatingRunner() {}

  public static void main(String[] arguments) throws IOException {
    List<String> entries = Files.readAllLines(Paths.get(arguments[0]));
    System.setProperty("java.class.path", String.join(File.pathSeparator, entries));
    URL[] classPath = new URL[entries.size()];
    for (int i = 0; i < classPath.length; i++) {
      classPath[i] = Paths.get(entries.get(i)).toUri().toURL();
    }
    XmlReport report = new XmlReport();
    for (String name : Files.readAllLines(Paths.get(arguments[1]))) {
      runAlone(name, classPath, report);
    }
    Path file = Paths.get(arguments[2]);
    Files.createDirectories(file.getParent());
    report.write(file);
    System.exit(0); // Whatever threads the tests left behind.
  }

  private static void runAlone(String name, URL[] classPath, XmlReport report) throws IOException {
    TimeZone zone = TimeZone.getDefault();
    Locale locale = Locale.getDefault();
    Properties properties = (Properties) System.getProperties().clone();
    report.turnTo(name);
    try (URLClassLoader loader = new URLClassLoader(classPath)) {
      Thread.currentThread().setContextClassLoader(loader);
      Class<?> type = Class.forName(name, false, loader);
      if (holdsTests(type)) {
        JUnitCore junit = new JUnitCore();
        junit.addListener(report);
        junit.run(type);
      }
    } catch (ClassNotFoundException | LinkageError unloadable) {
      report.testFailure(new Failure(Description.createSuiteDescription(name), unloadable));
    }
    Thread.interrupted();
    System.setProperties(properties);
    Locale.setDefault(locale);
    TimeZone.setDefault(zone);
  }

  private static boolean holdsTests(Class<?> type) {
    if (Modifier.isAbstract(type.getModifiers())) {
      return false;
    }
    if (type.isAnnotationPresent(RunWith.class)
        || junit.framework.Test.class.isAssignableFrom(type)) {
      return true;
    }
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        boolean isSuite =
            method.getName().equals("suite") && Modifier.isStatic(method.getModifiers());
        if (isSuite || method.isAnnotationPresent(Test.class)) {
          return true;
        }
      }
    }
    return false;
  }
}
