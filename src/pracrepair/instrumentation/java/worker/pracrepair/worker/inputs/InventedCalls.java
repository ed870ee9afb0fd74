package pracrepair.worker.inputs;

import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Makes up a first call of a method from its parameters' types, for code that no test calls. */
final class InventedCalls {
  private static final int DEEPEST = 3;
  private static final List<Object> SAMPLES =
      Arrays.asList(
          "a",
          1,
          1L,
          true,
          'a',
          1.0,
          1f,
          (short) 1,
          (byte) 1,
          BigDecimal.ONE,
          BigInteger.ONE,
          LocalDate.of(2024, 1, 31),
          Instant.EPOCH,
          Duration.ofSeconds(1),
          Locale.ENGLISH,
          new StringBuilder("a"),
          Optional.empty(),
          Collections.emptyMap(),
          String.class);

  private final Log log;

  InventedCalls(Log log) {
    this.log = log;
  }

  /** Adds a call of each method that `Class#name` or `Class#*` stands for. */
  void add(String member, ClassLoader loader) {
    String[] names = member.split("#");
    try {
      Class<?> type = Class.forName(names[0], false, loader);
      List<Executable> members = new ArrayList<>(Arrays.asList(type.getDeclaredMethods()));
      if (!Modifier.isAbstract(type.getModifiers())) {
        members.addAll(Arrays.asList(type.getDeclaredConstructors()));
      }
      members.sort(Comparator.comparing(Executable::toString));
      for (Executable one : members) {
        String name = one instanceof Method ? one.getName() : "<init>";
        boolean isHidden = Modifier.isPrivate(one.getModifiers()) || one.isSynthetic();
        if (!isHidden
            && !Secrets.isSecret(name)
            && (names[1].equals(name) || names[1].equals("*"))) {
          log.markInner(call(one, 0));
        }
      }
    } catch (ClassNotFoundException | LinkageError | RuntimeException unloadable) {
      // Such a class then has only the calls that tests make.
    }
  }

  private int call(Executable member, int depth) {
    List<Object> values = new ArrayList<>();
    if (member instanceof Method && !Modifier.isStatic(member.getModifiers())) {
      Object receiver = sample(member.getDeclaringClass(), depth, false);
      if (receiver == null) {
        return -1;
      }
      values.add(receiver);
    }
    Arrays.stream(member.getParameters())
        .forEach(parameter -> values.add(sample(parameter.getParameterizedType(), depth, true)));
    return log.makers.call(member, values.toArray());
  }

  private Object sample(Type generic, int depth, boolean mayMock) {
    boolean hasArguments = generic instanceof ParameterizedType;
    Type raw = hasArguments ? ((ParameterizedType) generic).getRawType() : generic;
    Class<?> type = raw instanceof Class ? (Class<?>) raw : Object.class;
    Class<?> boxed = MethodType.methodType(type).wrap().returnType();
    for (Object sample : SAMPLES) {
      if (boxed.isInstance(sample)) {
        return sample;
      }
    }
    if (type.isEnum()) {
      return Arrays.stream(type.getEnumConstants()).findFirst().orElse(null);
    }
    int step = depth < DEEPEST ? made(type, generic, depth + 1, mayMock) : -1;
    return step < 0 ? null : new Log.Result(step);
  }

  private int made(Class<?> type, Type generic, int depth, boolean mayMock) {
    if (type.isArray()) {
      Object element = sample(type.getComponentType(), depth, true);
      return log.add("array\t" + type.getName() + "\t\t()V", element, element);
    } else if (type.isAssignableFrom(ArrayList.class) || type == Set.class) {
      boolean hasArguments = generic instanceof ParameterizedType;
      Type element =
          hasArguments ? ((ParameterizedType) generic).getActualTypeArguments()[0] : Object.class;
      return log.makers.collection(
          type == Set.class, sample(element, depth, true), sample(element, depth, true));
    }
    int step = log.firstMaking(type);
    if (step < 0 && mayMock && Mocks.functionOf(type) != null) {
      return log.makers.lambda(type, Mocks.functionOf(type));
    } else if (step < 0 && type.getClassLoader() != null) {
      List<Executable> factories = Makers.factoriesOf(type);
      if (!factories.isEmpty()) {
        return call(factories.get(0), depth);
      }
      return mayMock && Mocks.canMock(type) ? log.makers.mock(type) : -1;
    }
    return step;
  }
}
