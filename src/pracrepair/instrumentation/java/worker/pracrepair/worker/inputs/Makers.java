package pracrepair.worker.inputs;

import java.io.File;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds steps that make a like object for one whose making was not recorded, such as a mock, a
 * lambda or an injected object. Only what a test could write is used, so that no input has a state
 * that the code cannot have.
 */
final class Makers {
  private static final int MOST_ELEMENTS = 12;
  private static final Pattern PARSED =
      Pattern.compile("java\\.(math\\.Big.*|time\\.\\w+|util\\.(UUID|Currency|Locale))");
  private static final Pattern INJECTED =
      Pattern.compile(".*\\b(Autowired|Inject|Resource|Value|EJB|PersistenceContext)\\(.*");

  private final Log log;

  /** The steps that made the stand-ins for the tests' mocks and lambdas. */
  private final Map<Object, Integer> standIns = new IdentityHashMap<>();

  private final Set<String> answered = new LinkedHashSet<>();

  Makers(Log log) {
    this.log = log;
  }

  /** Adds the steps, and returns the number of the one that gives the object, or -1. */
  int make(Object value) {
    try {
      Class<?> type = value.getClass();
      if (type.getName().startsWith("java.") && !type.isSynthetic()) {
        return ofTheJdk(value);
      }
      Class<?> mocked = Mocks.mockedType(value);
      if (mocked == null && (type.isSynthetic() || type.getCanonicalName() == null)) {
        mocked = type.getInterfaces().length == 1 ? type.getInterfaces()[0] : null;
        Method function = mocked == null ? null : Mocks.functionOf(mocked);
        if (function != null) {
          return standIn(value, lambda(mocked, function));
        }
      }
      if (mocked != null) {
        return Mocks.canMock(type) ? standIn(value, mock(mocked)) : -1;
      }
      return type.getClassLoader() == null ? -1 : ofTheProject(value);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unreadable) {
      return -1;
    }
  }

  /** Adds a step for a temporary file, as the file, the path or the text that the value is. */
  int file(File file, Object value) {
    String text = TemporaryFiles.textOf(file);
    String head = "file\tjava.io.File\t" + file.getName() + "\t(Ljava/lang/String;)V";
    int step = text == null ? -1 : log.add(head, text);
    if (step < 0 || value instanceof File) {
      return step;
    }
    String getter =
        value instanceof Path ? "toPath\t()Ljava/nio/file/Path;" : "getPath\t()Ljava/lang/String;";
    return log.add("call\tjava.io.File\t" + getter, new Log.Result(step));
  }

  boolean hasStandIn(Object value) {
    return standIns.containsKey(value);
  }

  /** Has a stand-in give the first answer that the test's mock or lambda gave for this method. */
  void answer(Object asked, String signature, Object value) {
    int step = standIns.get(asked);
    if (!answered.add(step + signature) || Secrets.isSecret(signature.split("\\(")[0])) {
      return;
    }
    String[] words = log.entries.get(step).step.split("\t");
    String takes = "\t(" + signature.substring(signature.indexOf(')') + 1) + ")V";
    if (words[0].equals("mock")) {
      log.add("answer\t" + words[1] + "\t" + signature + takes, asked, value);
    } else if (words[2].equals(signature)) {
      log.replaceArgument(step, value);
    }
  }

  int mock(Class<?> type) {
    return log.add("mock\t" + type.getName() + "\t\t()V");
  }

  int lambda(Class<?> type, Method function) {
    String head = "lambda\t" + type.getName() + "\t" + Mocks.signature(function) + "\t";
    Class<?> returned = function.getReturnType();
    if (returned != void.class) {
      return log.add(head + taking(returned), defaultOf(returned));
    } else if (function.getParameterCount() == 1) {
      int heard = log.add("new\tjava.util.ArrayList\t<init>\t()V");
      return log.add(head + taking(List.class), new Log.Result(heard));
    }
    return log.add(head + "()V");
  }

  /** Adds the steps for a list or a set of these elements. */
  int collection(boolean isSet, Object... elements) {
    int array = log.add("array\t[Ljava.lang.Object;\t\t()V", elements);
    String asList = "static\tjava.util.Arrays\tasList\t([Ljava/lang/Object;)Ljava/util/List;";
    String type = isSet ? "LinkedHashSet" : "ArrayList";
    Log.Result list = new Log.Result(log.add(asList, new Log.Result(array)));
    return log.add("new\tjava.util." + type + "\t<init>\t(Ljava/util/Collection;)V", list);
  }

  /** Adds a call of a constructor or a method. The receiver comes first. */
  int call(Executable member, Object... values) {
    String owner = member.getDeclaringClass().getName();
    if (member instanceof Constructor) {
      return log.add("new\t" + owner + "\t<init>\t" + taking(member.getParameterTypes()), values);
    }
    String kind = Modifier.isStatic(member.getModifiers()) ? "static\t" : "call\t";
    return log.add(
        kind + owner + "\t" + Mocks.signature((Method) member).replace("(", "\t("), values);
  }

  /** Returns the constructors and static factories that a test could call, the shortest first. */
  static List<Executable> factoriesOf(Class<?> type) {
    List<Executable> found = new ArrayList<>();
    if (!Modifier.isAbstract(type.getModifiers())) {
      found.addAll(Arrays.asList(type.getDeclaredConstructors()));
    }
    for (Method method : type.getDeclaredMethods()) {
      if (Modifier.isStatic(method.getModifiers()) && method.getReturnType() == type) {
        found.add(method);
      }
    }
    found.removeIf(one -> Modifier.isPrivate(one.getModifiers()) || one.isSynthetic());
    found.sort(
        Comparator.comparing((Executable one) -> one instanceof Method)
            .thenComparing(Executable::getParameterCount)
            .thenComparing(Executable::toString));
    return found;
  }

  private int standIn(Object value, int step) {
    standIns.put(value, step);
    return step;
  }

  private int ofTheJdk(Object value) throws ReflectiveOperationException {
    if (value instanceof List || value instanceof Set) {
      Collection<?> elements = (Collection<?>) value;
      return elements.size() > MOST_ELEMENTS
          ? -1
          : collection(value instanceof Set, elements.toArray());
    } else if (value instanceof Map && ((Map<?, ?>) value).size() <= MOST_ELEMENTS) {
      int map = call(LinkedHashMap.class.getConstructor());
      Method put = Map.class.getMethod("put", Object.class, Object.class);
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        if (!Secrets.isSecret(entry.getKey())) {
          call(put, new Log.Result(map), entry.getKey(), entry.getValue());
        }
      }
      return map;
    } else if (value instanceof Optional) {
      return call(
          Optional.class.getMethod("ofNullable", Object.class), ((Optional<?>) value).orElse(null));
    } else if (value instanceof StringBuilder) {
      return call(StringBuilder.class.getConstructor(String.class), value.toString());
    }
    return PARSED.matcher(value.getClass().getName()).matches() ? parsed(value) : -1;
  }

  private int parsed(Object value) throws ReflectiveOperationException {
    for (Executable factory : factoriesOf(value.getClass())) {
      Class<?>[] types = factory.getParameterTypes();
      boolean takesText = types.length == 1 && types[0].isAssignableFrom(String.class);
      if (takesText && Modifier.isPublic(factory.getModifiers())) {
        return call(factory, value.toString());
      }
    }
    return -1;
  }

  private int ofTheProject(Object value) throws ReflectiveOperationException {
    Class<?> type = value.getClass();
    while (type.getName().contains("$$") || type.getName().contains("$Mockito")) {
      type = type.getSuperclass(); // A framework's proxy.
    }
    Map<Field, Object> fields = fieldsOf(value, type);
    Executable best = null;
    Object[] arguments = {};
    List<Field> unset = new ArrayList<>();
    for (Executable factory : factoriesOf(type)) {
      List<Field> left = new ArrayList<>(fields.keySet());
      Object[] matched =
          Arrays.stream(factory.getParameterTypes()).map(p -> take(p, left, fields)).toArray();
      boolean isMatched = fields.size() - left.size() == matched.length;
      if (best == null || (isMatched && left.size() < unset.size())) {
        best = factory;
        arguments = matched;
        unset = left;
      }
    }
    int step = best == null ? -1 : call(best, arguments);
    for (Field field : step < 0 ? new ArrayList<Field>() : unset) {
      set(new Log.Result(step), type, field, fields.get(field));
    }
    return step;
  }

  /** Returns the value of the first field that suits a parameter, and strikes that field out. */
  private static Object take(Class<?> parameter, List<Field> left, Map<Field, Object> fields) {
    for (Field field : left) {
      if (field.getType() == parameter || parameter.isInstance(fields.get(field))) {
        left.remove(field);
        return fields.get(field);
      }
    }
    return defaultOf(parameter);
  }

  private void set(Log.Result object, Class<?> type, Field field, Object value) {
    if (Modifier.isFinal(field.getModifiers()) || value == null) {
      return;
    }
    for (Method setter : type.getMethods()) {
      boolean suits = Arrays.equals(setter.getParameterTypes(), new Class<?>[] {field.getType()});
      if (suits && setter.getName().equalsIgnoreCase("set" + field.getName())) {
        call(setter, object, value);
        return;
      }
    }
    boolean isInjected = INJECTED.matcher(Arrays.toString(field.getAnnotations())).matches();
    if (isInjected || Mocks.mockedType(value) != null) {
      String owner = field.getDeclaringClass().getName();
      log.add(
          "inject\t" + owner + "\t" + field.getName() + "\t" + taking(field.getType()),
          object,
          value);
    }
  }

  private static Map<Field, Object> fieldsOf(Object value, Class<?> type)
      throws IllegalAccessException {
    boolean isOwn = type.getClassLoader() != null;
    Map<Field, Object> fields =
        isOwn ? fieldsOf(value, type.getSuperclass()) : new LinkedHashMap<>();
    for (Field field : isOwn ? type.getDeclaredFields() : new Field[0]) {
      if (!Modifier.isStatic(field.getModifiers()) && !Secrets.isSecret(field.getName())) {
        field.setAccessible(true);
        fields.put(field, field.get(value));
      }
    }
    return fields;
  }

  private static Object defaultOf(Class<?> type) {
    return Array.get(Array.newInstance(type, 1), 0);
  }

  private static String taking(Class<?>... types) {
    return MethodType.methodType(void.class, types).toMethodDescriptorString();
  }
}
