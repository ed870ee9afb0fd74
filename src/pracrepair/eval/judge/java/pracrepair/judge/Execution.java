package pracrepair.judge;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import pracrepair.judge.Program.Argument;
import pracrepair.judge.Program.Elements;
import pracrepair.judge.Program.Plain;
import pracrepair.judge.Program.Step;
import pracrepair.judge.Program.Variable;

/** One run of a program on one version. */
final class Execution {
  private static final int STATES_COMPARED = 30;

  private final Version version;
  private final Snapshot snapshot;
  private final List<Object> variables = new ArrayList<>();
  private final Map<String, Object> given = new LinkedHashMap<>();
  private final Map<String, String> outcomes = new LinkedHashMap<>();

  private Execution(Version version, Snapshot snapshot) {
    this.version = version;
    this.snapshot = snapshot;
  }

  /** What each step gave, and then the state of the objects. Null if the run says nothing. */
  static Map<String, String> outcomes(Program program, Version version, Snapshot snapshot) {
    Probe.reset();
    Thread.currentThread().setContextClassLoader(version);
    Execution execution = new Execution(version, snapshot);
    try {
      for (int place = 0; place < program.steps().size() && !Probe.abandoned; place++) {
        execution.take(program.steps().get(place));
      }
      execution.noteStates();
    } catch (ReflectiveOperationException | RuntimeException | Error unusable) {
      return null;
    }
    return Probe.abandoned ? null : execution.outcomes;
  }

  private void take(Step step) throws ReflectiveOperationException {
    String name = "v" + variables.size();
    List<Object> arguments = new ArrayList<>();
    for (Argument argument : step.arguments()) {
      Object value = valueOf(argument);
      if (!(argument instanceof Variable)) {
        given.put("argument " + arguments.size() + " of " + name, value);
      }
      arguments.add(value);
    }
    Object result = null;
    try {
      result = invoke(twinOf(step.member()), arguments.toArray());
      outcomes.put(name, snapshot.ofResult(result));
    } catch (NullPointerException | IllegalArgumentException afterAStepThatThrew) {
      outcomes.put(name, "is not called");
    } catch (InvocationTargetException thrown) {
      if (thrown.getCause() instanceof VirtualMachineError) {
        Probe.abandoned = true;
      }
      outcomes.put(name, "throws " + thrown.getCause().getClass().getName());
    }
    variables.add(result);
  }

  private void noteStates() {
    for (int place = 0; place < Math.min(variables.size(), STATES_COMPARED); place++) {
      snapshot.note("afterwards v" + place, variables.get(place), outcomes);
    }
    given.entrySet().stream()
        .limit(STATES_COMPARED)
        .forEach(
            entry -> snapshot.note("afterwards " + entry.getKey(), entry.getValue(), outcomes));
  }

  private Object valueOf(Argument argument) throws ClassNotFoundException {
    if (argument instanceof Variable variable) {
      return variables.get(variable.step());
    }
    if (argument instanceof Elements elements) {
      int size = elements.elements().size();
      Object array = Array.newInstance(version.twinOf(elements.type()), size);
      for (int place = 0; place < size; place++) {
        Array.set(array, place, valueOf(elements.elements().get(place)));
      }
      return array;
    }
    return ((Plain) argument).value().get();
  }

  private static Object invoke(AccessibleObject member, Object[] arguments)
      throws ReflectiveOperationException {
    if (member instanceof Field field) {
      return field.get(null);
    }
    if (member instanceof Constructor<?> constructor) {
      return constructor.newInstance(arguments);
    }
    Method method = (Method) member;
    if (Api.needsReceiver(method)) {
      return method.invoke(arguments[0], Arrays.copyOfRange(arguments, 1, arguments.length));
    }
    return method.invoke(null, arguments);
  }

  private AccessibleObject twinOf(Member member) throws ReflectiveOperationException {
    AccessibleObject twin = version.twins.get((AccessibleObject) member);
    if (twin != null) {
      return twin;
    }
    Class<?> owner = version.twinOf(member.getDeclaringClass());
    if (member instanceof Executable executable) {
      Class<?>[] types = executable.getParameterTypes();
      for (int place = 0; place < types.length; place++) {
        types[place] = version.twinOf(types[place]);
      }
      twin =
          member instanceof Method
              ? owner.getDeclaredMethod(member.getName(), types)
              : owner.getDeclaredConstructor(types);
    } else {
      twin = owner.getDeclaredField(member.getName());
    }
    twin.setAccessible(true);
    version.twins.put((AccessibleObject) member, twin);
    return twin;
  }
}
