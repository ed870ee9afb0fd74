package pracrepair.worker.runner;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Reads what Mockito knows of an object, which it keeps outside that object. */
final class Mocks {
  /** Null until Mockito is in use, since asking it would start its agent. */
  private final Method isMock;

  Mocks(Consumer<AccessibleObject> opener, ClassLoader loader) {
    try {
      Method findLoaded = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
      opener.accept(findLoaded);
      Object found = null;
      for (ClassLoader home = loader; home != null && found == null; home = home.getParent()) {
        found = findLoaded.invoke(home, "org.mockito.internal.util.MockUtil");
      }
      isMock = found == null ? null : ((Class<?>) found).getMethod("isMock", Object.class);
    } catch (ReflectiveOperationException unknownVersion) {
      throw new IllegalStateException(unknownVersion);
    }
  }

  boolean has(Object value) {
    try {
      return isMock != null
          && value.getClass().getClassLoader() != null
          && (Boolean) isMock.invoke(null, value);
    } catch (ReflectiveOperationException unknownVersion) {
      throw new IllegalStateException(unknownVersion);
    }
  }

  /** Returns the mock's stubbings, and the number of its calls. */
  List<Object> historyOf(Object mock) {
    try {
      Class<?> mockito =
          isMock.getDeclaringClass().getClassLoader().loadClass("org.mockito.Mockito");
      Object details = mockito.getMethod("mockingDetails", Object.class).invoke(null, mock);
      List<Object> history =
          new ArrayList<>((Collection<?>) Reflection.call(details, "getStubbings"));
      history.add(((Collection<?>) Reflection.call(details, "getInvocations")).size());
      return history;
    } catch (ReflectiveOperationException unknownVersion) {
      throw new IllegalStateException(unknownVersion);
    }
  }
}
