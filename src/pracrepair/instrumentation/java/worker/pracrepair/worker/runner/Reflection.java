package pracrepair.worker.runner;

import java.lang.reflect.Method;

/** Calls the libraries that only the tests' class loader knows. */
final class Reflection {
  private Reflection() {}

  /** Calls the object's public method that has this name and takes such a first argument. */
  static Object call(Object target, String name, Object... arguments) {
    for (Method method : target.getClass().getMethods()) {
      if (method.getName().equals(name)
          && method.getParameterCount() == arguments.length
          && (arguments.length == 0 || method.getParameterTypes()[0].isInstance(arguments[0]))) {
        try {
          method.setAccessible(true);
          return method.invoke(target, arguments);
        } catch (ReflectiveOperationException failure) {
          throw new IllegalStateException(failure);
        }
      }
    }
    throw new IllegalStateException(target.getClass() + " has no method " + name);
  }
}
