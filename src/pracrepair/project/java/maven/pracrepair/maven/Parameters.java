package pracrepair.maven;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.TreeMap;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.plugin.descriptor.Parameter;
import org.apache.maven.toolchain.Toolchain;

/**
 * The parameters of a configured plugin goal. Maven keeps each in a field of the same name. What
 * this version of the plugin lacks reads as null and ignores writes.
 */
final class Parameters {
  private final MojoExecutionEvent event;

  Parameters(MojoExecutionEvent event) {
    this.event = event;
  }

  Map<String, Object> all() {
    Map<String, Object> values = new TreeMap<>();
    for (Parameter parameter : event.getExecution().getMojoDescriptor().getParameters()) {
      values.put(parameter.getName(), get(parameter.getName()));
    }
    return values;
  }

  boolean isTrue(String name) {
    return Boolean.TRUE.equals(get(name));
  }

  Object get(String name) {
    Field field = field(name);
    try {
      return field == null ? null : field.get(event.getMojo());
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }

  void set(String name, Object value) {
    Field field = field(name);
    try {
      if (field != null) {
        field.set(event.getMojo(), value);
      }
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }

  /** The result of one of the plugin's own methods, for what it works out only while it runs. */
  Object call(String name) {
    for (Class<?> type = event.getMojo().getClass(); type != null; type = type.getSuperclass()) {
      try {
        Method method = type.getDeclaredMethod(name);
        method.setAccessible(true);
        return method.invoke(event.getMojo());
      } catch (NoSuchMethodException absent) {
        continue;
      } catch (ReflectiveOperationException error) {
        return null; // The plugin meets the same fault when it runs, and explains it.
      }
    }
    return null;
  }

  String javaHome() {
    Object toolchain = call("getToolchain");
    String javac =
        toolchain instanceof Toolchain ? ((Toolchain) toolchain).findTool("javac") : null;
    return javac == null
        ? System.getProperty("java.home")
        : new File(javac).getParentFile().getParent();
  }

  private Field field(String name) {
    for (Class<?> type = event.getMojo().getClass(); type != null; type = type.getSuperclass()) {
      try {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
      } catch (NoSuchFieldException absent) {
        continue;
      }
    }
    return null;
  }
}
