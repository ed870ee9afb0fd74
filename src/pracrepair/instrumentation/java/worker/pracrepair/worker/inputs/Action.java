package pracrepair.worker.inputs;

import java.io.InputStream;
import java.io.ObjectInputStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What one step of a program does, in one version of the code. */
final class Action {
  /** A step's words are the kind, the owner, the name and the descriptor, then the arguments. */
  static final int HEAD = 4;

  private static final List<String> MAKING =
      Arrays.asList("new", "array", "mock", "lambda", "file");
  private static final List<String> WITH_RECEIVER =
      Arrays.asList("call", "get", "put", "look", "inject", "answer", "calls");
  private static final List<String> WITHOUT_MEMBER =
      Arrays.asList("array", "look", "mock", "answer", "calls", "lambda", "file");

  final String kind;
  final Class<?> owner;
  final String name;
  final Class<?> result;

  private final List<Class<?>> parameters;
  private final AccessibleObject member;
  private final ClassLoader loader;

  Action(String[] words, ClassLoader loader) throws ReflectiveOperationException {
    this.loader = loader;
    kind = words[0];
    owner = Class.forName(words[1], false, loader);
    name = words[2];
    MethodType type = MethodType.fromMethodDescriptorString(words[3], loader);
    result = MAKING.contains(kind) ? owner : type.returnType();
    parameters = new ArrayList<>(type.parameterList());
    member = find(type.parameterArray());
    if (hasReceiver()) {
      parameters.add(0, owner);
    }
    if (member != null && owner.getClassLoader() != null) {
      open();
    }
  }

  boolean hasReceiver() {
    return WITH_RECEIVER.contains(kind);
  }

  /** The receiver counts as the first. */
  Class<?> parameter(int position) {
    return kind.equals("array") ? owner.getComponentType() : parameters.get(position);
  }

  /** Whether the elements of an array may be written in place of the argument at this position. */
  boolean spreads(int position) {
    boolean isVarArgs = member instanceof Executable && ((Executable) member).isVarArgs();
    return isVarArgs && position == parameters.size() - 1 && !isOverloaded();
  }

  /** Whether the types of the arguments decide which method is meant. */
  boolean isOverloaded() {
    if (member instanceof Constructor) {
      return owner.getDeclaredConstructors().length > 1;
    }
    List<Method> methods = new ArrayList<>(Arrays.asList(owner.getMethods()));
    methods.addAll(Arrays.asList(owner.getDeclaredMethods()));
    return member instanceof Method && methods.stream().anyMatch(this::isRival);
  }

  Object perform(Object[] values, Mocks mocks) throws ReflectiveOperationException {
    switch (kind) {
      case "new":
        if (owner == ObjectInputStream.class && values.length == 1) {
          return VersionedObjectInput.over((InputStream) values[0], loader);
        }
        return ((Constructor<?>) member).newInstance(values);
      case "static":
        return ((Method) member).invoke(null, values);
      case "call":
        return ((Method) member).invoke(values[0], Arrays.copyOfRange(values, 1, values.length));
      case "constant":
        return ((Field) member).get(null);
      case "get":
        return ((Field) member).get(values[0]);
      case "mock":
        return mocks.mock(owner, loader);
      case "answer":
        mocks.answer(values[0], name, values[1]);
        return null;
      case "calls":
        return mocks.callsTo(values[0]);
      case "lambda":
        return Mocks.lambda(owner, values, loader);
      case "file":
        return TemporaryFiles.place(name, (String) values[0]);
      case "put":
      case "inject":
        ((Field) member).set(values[0], values[1]);
        return null;
      case "array":
        Object array = Array.newInstance(owner.getComponentType(), values.length);
        for (int index = 0; index < values.length; index++) {
          Array.set(array, index, values[index]);
        }
        return array;
      default:
        return values[0];
    }
  }

  private boolean isRival(Method other) {
    Method own = (Method) member;
    boolean fits = other.isVarArgs() || other.getParameterCount() == own.getParameterCount();
    boolean differs = !Arrays.equals(other.getParameterTypes(), own.getParameterTypes());
    return other.getName().equals(name) && !other.isBridge() && fits && differs;
  }

  private void open() {
    try {
      member.setAccessible(true);
    } catch (RuntimeException inheritedFromTheJdk) {
      // It is public then, or the step fails.
    }
  }

  private AccessibleObject find(Class<?>[] types) throws ReflectiveOperationException {
    if (WITHOUT_MEMBER.contains(kind)) {
      return null;
    } else if (kind.equals("new")) {
      return owner.getDeclaredConstructor(types);
    }
    boolean isMethod = kind.equals("static") || kind.equals("call");
    try {
      return isMethod ? owner.getMethod(name, types) : owner.getField(name);
    } catch (NoSuchMethodException | NoSuchFieldException notPublic) {
      for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
        try {
          return isMethod ? type.getDeclaredMethod(name, types) : type.getDeclaredField(name);
        } catch (NoSuchMethodException | NoSuchFieldException inherited) {
          continue;
        }
      }
      return Object.class.getMethod(name, types);
    }
  }
}
