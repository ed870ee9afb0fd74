package pracrepair.worker.inputs;

import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The mocks and lambdas of one program. Mockito is the project's own, and so used by reflection.
 */
final class Mocks {
  /**
   * Methods that are called for their effect, though they return something. As in written_tests.py.
   */
  private static final Pattern COMMAND =
      Pattern.compile("(save|add|put|insert|update|delete|remove|send|publish|write|create).*");

  private static final String MOCKITO = "org.mockito.Mockito";
  private static final ClassValue<Boolean> SEES_MOCKITO =
      new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          ClassLoader loader = type.getClassLoader();
          return loader != null && loader.getResource("org/mockito/Mockito.class") != null;
        }
      };

  private final Map<Object, Map<String, Object>> answers = new IdentityHashMap<>();
  private final Map<Object, List<String>> commands = new IdentityHashMap<>();

  /** Returns the type that Mockito mocked to make this value, or null. A spy counts as no mock. */
  static Class<?> mockedType(Object value) {
    if (!canMock(value.getClass())) {
      return null;
    }
    try {
      Class<?> mockito = Class.forName(MOCKITO, true, value.getClass().getClassLoader());
      Method asking = mockito.getMethod("mockingDetails", Object.class);
      Object details = asking.invoke(null, value);
      Class<?> api = asking.getReturnType();
      if (!(Boolean) api.getMethod("isMock").invoke(details)
          || (Boolean) api.getMethod("isSpy").invoke(details)) {
        return null;
      }
      Class<?> type = value.getClass();
      if (!type.getName().contains("Mockito")) {
        return type;
      }
      return type.getSuperclass() == Object.class ? type.getInterfaces()[0] : type.getSuperclass();
    } catch (ReflectiveOperationException | LinkageError noMockito) {
      return null;
    }
  }

  static boolean canMock(Class<?> type) {
    return SEES_MOCKITO.get(type);
  }

  /** Returns the one method that a lambda of this type implements, or null. */
  static Method functionOf(Class<?> type) {
    List<Method> open = new ArrayList<>(Arrays.asList(type.getMethods()));
    open.removeIf(m -> !Modifier.isAbstract(m.getModifiers()) || m.getName().equals("equals"));
    return type.isInterface() && open.size() == 1 ? open.get(0) : null;
  }

  /** Returns a method's name with its descriptor. */
  static String signature(Method method) {
    MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
    return method.getName() + type.toMethodDescriptorString();
  }

  /**
   * Makes a lambda that returns the value, or that adds its argument to it if it returns nothing.
   */
  @SuppressWarnings("unchecked")
  static Object lambda(Class<?> type, Object[] value, ClassLoader loader) {
    InvocationHandler body =
        (self, method, arguments) -> {
          if (!Modifier.isAbstract(method.getModifiers())) {
            throw new LinkageError("A proxy cannot do what a lambda does in " + method);
          } else if (method.getReturnType() != void.class) {
            return value[0];
          } else if (value.length > 0) {
            ((List<Object>) value[0]).add(arguments[0]);
          }
          return null;
        };
    return Proxy.newProxyInstance(loader, new Class<?>[] {type}, body);
  }

  Object mock(Class<?> type, ClassLoader loader) throws ReflectiveOperationException {
    Class<?> mockito = Class.forName(MOCKITO, true, loader);
    Class<?> answer = Class.forName("org.mockito.stubbing.Answer", true, loader);
    Class<?> invocation = Class.forName("org.mockito.invocation.InvocationOnMock", true, loader);
    Object defaults = mockito.getField("RETURNS_DEFAULTS").get(null);
    Map<String, Object> own = new HashMap<>();
    List<String> heard = new ArrayList<>();
    InvocationHandler answering =
        (self, asked, given) -> {
          if (asked.getDeclaringClass() == Object.class) {
            return asked.invoke(own, given);
          }
          Method method = (Method) invocation.getMethod("getMethod").invoke(given[0]);
          if (method.getReturnType() == void.class || COMMAND.matcher(method.getName()).matches()) {
            Object[] arguments = (Object[]) invocation.getMethod("getArguments").invoke(given[0]);
            heard.add(method.getName() + Arrays.deepToString(arguments));
          }
          String signature = signature(method);
          return own.containsKey(signature) ? own.get(signature) : asked.invoke(defaults, given);
        };
    Object handler = Proxy.newProxyInstance(loader, new Class<?>[] {answer}, answering);
    try {
      Object mock = mockito.getMethod("mock", Class.class, answer).invoke(null, type, handler);
      answers.put(mock, own);
      commands.put(mock, heard);
      return mock;
    } catch (InvocationTargetException refused) {
      throw new InstantiationException(type.getName());
    }
  }

  boolean holds(Object value) {
    return answers.containsKey(value);
  }

  void answer(Object mock, String signature, Object value) {
    answers.get(mock).put(signature, value);
  }

  /** Returns the calls that were made on a mock for their effect. */
  List<String> callsTo(Object mock) {
    return new ArrayList<>(commands.get(mock));
  }

  void clear() {
    answers.clear();
    commands.clear();
  }
}
