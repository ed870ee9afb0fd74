package pracrepair.worker.runner;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import pracrepair.boot.Agent;

/**
 * Makes any member accessible. It has a class loader of its own, to which alone the JDK is opened.
 */
public final class Opener implements Consumer<AccessibleObject> {
  @Override
  public void accept(AccessibleObject member) {
    try {
      member.setAccessible(true);
    } catch (RuntimeException closed) {
      open(((Member) member).getDeclaringClass());
      member.setAccessible(true);
    }
  }

  private static void open(Class<?> type) {
    try {
      Method getModule = Class.class.getMethod("getModule");
      Set<Object> us = Collections.singleton(getModule.invoke(Opener.class));
      Map<String, ?> opens = Collections.singletonMap(type.getPackage().getName(), us);
      Set<?> none = Collections.emptySet();
      Map<?, ?> empty = Collections.emptyMap();
      Class<?> module = getModule.getReturnType();
      Instrumentation.class
          .getMethod(
              "redefineModule", module, Set.class, Map.class, Map.class, Set.class, Map.class)
          .invoke(Agent.instrumentation(), getModule.invoke(type), none, empty, opens, none, empty);
    } catch (ReflectiveOperationException beforeModules) {
      // Java 8 hides nothing.
    }
  }
}
