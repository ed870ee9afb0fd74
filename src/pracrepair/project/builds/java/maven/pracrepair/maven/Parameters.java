package pracrepair.maven;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.HashMap;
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
  private final Object mojo;

  Parameters(MojoExecutionEvent event) {
    this.event = event;
    // Maven 4 hands us a goal of its new API inside a wrapper.
    Object wrapped = read(event.getMojo(), "mojoV4");
    mojo = wrapped == null ? event.getMojo() : wrapped;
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
    return read(mojo, name);
  }

  private static Object read(Object owner, String name) {
    Field field = field(owner, name);
    try {
      return field == null ? null : field.get(owner);
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }

  void set(String name, Object value) {
    Field field = field(mojo, name);
    try {
      if (field != null) {
        field.set(mojo, value);
      }
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }

  /** The result of one of the plugin's own methods, for what it works out only while it runs. */
  private Object call(String name, Map<?, ?>... into) {
    Class<?>[] parameters = Collections.nCopies(into.length, Map.class).toArray(new Class<?>[0]);
    for (Class<?> type = mojo.getClass(); type != null; type = type.getSuperclass()) {
      try {
        Method method = type.getDeclaredMethod(name, parameters);
        method.setAccessible(true);
        return method.invoke(mojo, (Object[]) into);
      } catch (NoSuchMethodException absent) {
        continue;
      } catch (ReflectiveOperationException error) {
        return null; // The plugin meets the same fault when it runs, and explains it.
      }
    }
    return null;
  }

  /** Version 3 of the compiler plugin returns it, and version 4 adds it to a map of paths. */
  Object processorPath() {
    Map<Object, Object> paths = new HashMap<>();
    call("resolveProcessorPathEntries", paths);
    return paths.isEmpty() ? call("resolveProcessorPathEntries") : paths.values().iterator().next();
  }

  String javaHome() {
    Object toolchain = call("getToolchain");
    String javac =
        toolchain instanceof Toolchain ? ((Toolchain) toolchain).findTool("javac") : null;
    return javac == null
        ? System.getProperty("java.home")
        : new File(javac).getParentFile().getParent();
  }

  private static Field field(Object owner, String name) {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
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
