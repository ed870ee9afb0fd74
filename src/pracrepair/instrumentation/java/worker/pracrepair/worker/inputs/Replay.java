package pracrepair.worker.inputs;

import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Runs programs on one version of the code. A program has a step on each line. */
public final class Replay {
  private static final int OBSERVED_OBJECTS = 3;
  private static final int MOST_GETTERS = 20;
  private static final Pattern GETTER = Pattern.compile("(get|is|has)[A-Z]\\w*|size|length");
  private static final Object MISSING = new Object();

  public final ClassLoader loader;
  private final Map<String, Action> actions = new HashMap<>();
  private final Map<Class<?>, List<String>> getters = new HashMap<>();
  private final Mocks mocks = new Mocks();
  private final Set<String> mocked = new HashSet<>();

  public Replay(ClassLoader loader) {
    this.loader = loader;
  }

  /**
   * Does for a program what it may not do itself: it writes its files and has its mocks' classes
   * made.
   */
  public void prepare(String program) {
    for (String step : program.split("\n")) {
      String[] words = step.split("\t", -1);
      try {
        if (words[0].equals("file")) {
          TemporaryFiles.write(words[2], (String) Tokens.read(words[Action.HEAD], loader));
        } else if (words[0].equals("mock") && mocked.add(words[1])) {
          action(words).perform(new Object[0], mocks);
        }
      } catch (IOException
          | ReflectiveOperationException
          | RuntimeException
          | LinkageError unusable) {
        return; // The program meets the same fault.
      }
    }
  }

  /**
   * Runs a program. The first line tells which of the watched lines it ran, and the next have the
   * outcome of each step. Further lines observe the objects that it leaves, each with an outcome, a
   * tab and the step that would show it.
   */
  public String run(String program, Visits visits) throws ReflectiveOperationException {
    List<Object> results = new ArrayList<>();
    List<String> lines = new ArrayList<>();
    String[] steps = program.split("\n");
    mocks.clear();
    visits.take();
    for (String step : steps) {
      lines.add(perform(step, results));
    }
    lines.add(0, visits.take());
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int number = steps.length - 1; number >= 0; number--) {
      Object value = results.get(number);
      boolean isObject = value != MISSING && Tokens.of(value) == null && !(value instanceof String);
      if (steps[number].startsWith("mock") && mocks.holds(value)) {
        String step = "calls\tjava.lang.Object\t\t()Ljava/util/List;\tR" + number;
        lines.add(perform(step, results) + "\t" + step);
      } else if (isObject && seen.size() < OBSERVED_OBJECTS && !isStandIn(value)) {
        Class<?> declared = action(steps[number].split("\t", -1)).result;
        for (String head : seen.add(value) ? observers(value, declared) : new ArrayList<String>()) {
          String step = head + "\tR" + number;
          lines.add(perform(step, results) + "\t" + step);
        }
      }
    }
    return String.join("\n", lines);
  }

  Action action(String[] words) throws ReflectiveOperationException {
    String head = String.join("\t", Arrays.asList(words).subList(0, Action.HEAD));
    if (!actions.containsKey(head)) {
      actions.put(head, new Action(words, loader));
    }
    return actions.get(head);
  }

  private String perform(String step, List<Object> results) throws ReflectiveOperationException {
    String[] words = step.split("\t", -1);
    Object[] values = new Object[words.length - Action.HEAD];
    for (int index = 0; index < values.length; index++) {
      String token = words[Action.HEAD + index];
      boolean isReference = Tokens.isReference(token);
      values[index] = isReference ? results.get(Tokens.step(token)) : Tokens.read(token, loader);
    }
    results.add(MISSING);
    try {
      Action action = action(words);
      boolean lacksValue = Arrays.stream(values).anyMatch(value -> value == MISSING);
      if (lacksValue || (action.hasReceiver() && values[0] == null)) {
        return Outcomes.SKIPPED;
      }
      Object result = action.perform(values, mocks);
      results.set(results.size() - 1, result);
      return action.result == void.class ? Outcomes.NOTHING : Outcomes.of(result);
    } catch (InvocationTargetException wrapped) {
      Throwable thrown = wrapped.getCause();
      if (thrown instanceof OutOfMemoryError || thrown instanceof LinkageError) {
        throw wrapped; // That says more about this JVM than about the input.
      }
      return Outcomes.of(thrown);
    } catch (IllegalArgumentException | ReflectiveOperationException misfit) {
      return Outcomes.SKIPPED; // As for a method that only the other version has.
    }
  }

  private boolean isStandIn(Object value) {
    return mocks.holds(value) || Proxy.isProxyClass(value.getClass());
  }

  private List<String> observers(Object value, Class<?> declared) {
    List<String> heads = new ArrayList<>();
    Class<?> type =
        Modifier.isPublic(value.getClass().getModifiers()) ? value.getClass() : declared;
    if (!type.isArray() && type.getClassLoader() != null) {
      heads.addAll(getters.computeIfAbsent(type, Replay::gettersOf));
    }
    if (Outcomes.printerOf(value).getClassLoader() == null) {
      heads.add("look\tjava.lang.Object\t\t()Ljava/lang/Object;");
    } else {
      heads.add("call\tjava.lang.Object\ttoString\t()Ljava/lang/String;");
    }
    return heads;
  }

  private static List<String> gettersOf(Class<?> type) {
    Map<String, String> heads = new TreeMap<>();
    for (Method method : type.getMethods()) {
      String name = method.getName();
      boolean reads = method.getParameterCount() == 0 && method.getReturnType() != void.class;
      boolean isOwn = method.getDeclaringClass().getClassLoader() != null && !method.isBridge();
      boolean isOfTheObject = !Modifier.isStatic(method.getModifiers());
      if (reads && isOwn && isOfTheObject && GETTER.matcher(name).matches()) {
        String descriptor =
            MethodType.methodType(method.getReturnType()).toMethodDescriptorString();
        heads.put(name, String.join("\t", "call", type.getName(), name, descriptor));
      }
    }
    heads.keySet().removeIf(Secrets::isSecret);
    return new ArrayList<>(heads.values()).subList(0, Math.min(heads.size(), MOST_GETTERS));
  }
}
