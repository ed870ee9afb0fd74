package pracrepair.worker.inputs;

import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Writes a program as Java: statements, and last the expression of its last step. */
public final class Spelling {
  private static final int LONGEST_INLINED = 70;
  private static final List<String> RESERVED =
      Arrays.asList("actual thrown caught class enum package byte long short double".split(" "));

  private final Replay replay;
  private final TypeNames names;
  private final List<String> lines = new ArrayList<>();
  private final List<String> expressions = new ArrayList<>();
  private final List<Class<?>> types = new ArrayList<>();
  private final Set<String> variables = new HashSet<>(RESERVED);

  /** Steps that are used once and not yet written, in their order. */
  private final List<Integer> pending = new ArrayList<>();

  private Spelling(Replay replay, TypeNames names) {
    this.replay = replay;
    this.names = names;
  }

  /**
   * Writes a program as Java. The result is empty if it needs a class that the file cannot name.
   */
  public static String of(String program, Replay replay, TypeNames names) {
    try {
      return new Spelling(replay, names).spell(program.split("\n"));
    } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException unnameable) {
      return "";
    }
  }

  private String spell(String[] steps) throws ReflectiveOperationException {
    int[] uses = new int[steps.length];
    for (String step : steps) {
      references(step.split("\t", -1)).forEach(used -> uses[used]++);
    }
    for (int number = 0; number < steps.length; number++) {
      String[] words = steps[number].split("\t", -1);
      Action action = replay.action(words);
      takeUp(references(words));
      expressions.add(expression(action, words));
      types.add(action.result);
      boolean isShort = expressions.get(number).length() <= LONGEST_INLINED;
      if (uses[number] == 1 && isShort) {
        pending.add(number);
        continue;
      }
      declarePending();
      if (number == steps.length - 1) {
        lines.add(expressions.get(number));
      } else if (uses[number] > 0) {
        declare(number);
      } else if (!Arrays.asList("array", "get", "constant").contains(action.kind)) {
        lines.add(expressions.get(number) + ";");
      }
    }
    return String.join("\n", lines);
  }

  /** Pending steps stand in place of their variables, where that keeps the order of the calls. */
  private void takeUp(List<Integer> used) throws IllegalAccessException {
    List<Integer> waiting = new ArrayList<>(used);
    waiting.retainAll(pending);
    List<Integer> last = pending.subList(pending.size() - waiting.size(), pending.size());
    if (last.equals(waiting)) {
      last.clear();
    } else {
      declarePending();
    }
  }

  private void declarePending() throws IllegalAccessException {
    while (!pending.isEmpty()) {
      declare(pending.remove(0));
    }
  }

  private void declare(int number) throws IllegalAccessException {
    Class<?> type = names.canName(types.get(number)) ? types.get(number) : Object.class;
    String word =
        type.isArray() ? "values" : type.getSimpleName().replaceAll(".*(?=[A-Z][a-z])", "");
    String base = word.toLowerCase(Locale.ROOT);
    String variable = base;
    for (int suffix = 2; !variables.add(variable); suffix++) {
      variable = base + suffix;
    }
    lines.add(names.of(type) + " " + variable + " = " + expressions.get(number) + ";");
    expressions.set(number, variable);
    types.set(number, type);
  }

  private String expression(Action action, String[] words) throws ReflectiveOperationException {
    List<String> values = new ArrayList<>();
    for (int position = 0; position < words.length - Action.HEAD; position++) {
      values.add(argument(action, position, words[Action.HEAD + position]));
    }
    values.remove("");
    String subject = action.hasReceiver() ? values.remove(0) : names.of(action.owner);
    String listed = String.join(", ", values);
    switch (action.kind) {
      case "new":
        return "new " + subject + "(" + listed + ")";
      case "array":
        return "new " + subject + " {" + listed + "}";
      case "mock":
        return names.ofMockito("mock") + "(" + subject + ".class)";
      case "answer":
        return names.ofMockito("doReturn")
            + "("
            + listed
            + ").when("
            + subject
            + ")."
            + stubbed(action);
      case "calls":
        return "callsTo(" + subject + ")";
      case "lambda":
        return lambda(action, listed);
      case "file":
        return "file(" + Literals.of(action.name) + ", " + listed + ")";
      case "inject":
        return "inject(" + subject + ", " + Literals.of(action.name) + ", " + listed + ")";
      case "look":
        return subject;
      case "get":
      case "constant":
        return subject + "." + action.name;
      case "put":
        return subject + "." + action.name + " = " + listed;
      default:
        return subject + "." + action.name + "(" + listed + ")";
    }
  }

  /** Writes the call of a mock's method with any arguments. */
  private String stubbed(Action action) throws IllegalAccessException {
    String name = action.name.substring(0, action.name.indexOf('('));
    long namesakes =
        Arrays.stream(action.owner.getMethods()).filter(m -> m.getName().equals(name)).count();
    List<String> matchers = new ArrayList<>();
    for (Class<?> type : signatureOf(action).parameterList()) {
      String word =
          type.isPrimitive()
              ? Character.toUpperCase(type.getName().charAt(0)) + type.getName().substring(1)
              : "";
      String cast = namesakes > 1 && !type.isPrimitive() ? "(" + names.of(type) + ") " : "";
      matchers.add(cast + names.ofMockito("any" + word) + "()");
    }
    return name + "(" + String.join(", ", matchers) + ")";
  }

  private String lambda(Action action, String value) {
    MethodType type = signatureOf(action);
    String listed = String.join(", ", "abcdefghij".substring(0, type.parameterCount()).split(""));
    String parameters = type.parameterCount() == 1 ? listed : "(" + listed + ")";
    if (type.returnType() != void.class) {
      return parameters + " -> " + value;
    }
    return parameters + " -> " + (value.isEmpty() ? "{}" : value + ".add(a)");
  }

  private MethodType signatureOf(Action action) {
    return MethodType.fromMethodDescriptorString(
        action.name.substring(action.name.indexOf('(')), replay.loader);
  }

  private String argument(Action action, int position, String token)
      throws ReflectiveOperationException {
    Class<?> wanted = action.parameter(position);
    boolean isReceiver = position == 0 && action.hasReceiver();
    Object value = Tokens.read(token, replay.loader);
    boolean isReference = Tokens.isReference(token);
    String text = isReference ? expressions.get(Tokens.step(token)) : literal(value);
    Class<?> type = isReference ? types.get(Tokens.step(token)) : typeOf(value);
    boolean fits;
    if (action.spreads(position)
        && isReference
        && text.matches("new [\\w.]+\\[] \\{(?!null}).*}")) {
      return text.substring(text.indexOf('{') + 1, text.length() - 1);
    } else if (isReference && text.matches("(a|\\([a-j, ]*\\)) -> .*")) {
      fits =
          type == wanted
              && !isReceiver
              && !action.isOverloaded()
              && !action.kind.matches("answer|inject");
      wanted = type;
    } else if (type == null) {
      fits = !wanted.isArray() && !action.isOverloaded() && !action.kind.equals("answer");
    } else if (isReceiver) {
      fits = wanted.isAssignableFrom(type) && !type.isPrimitive();
    } else if (action.kind.matches("answer|inject")) {
      fits = true;
    } else {
      Class<?> boxed = MethodType.methodType(type).wrap().returnType();
      fits = type == wanted || (wanted.isAssignableFrom(boxed) && !action.isOverloaded());
    }
    if (fits) {
      return text;
    }
    String cast = "(" + names.of(wanted) + ") " + (text.startsWith("-") ? "(" + text + ")" : text);
    return isReceiver ? "(" + cast + ")" : cast;
  }

  private String literal(Object value) throws IllegalAccessException {
    if (value instanceof Enum) {
      return names.of(typeOf(value)) + "." + ((Enum<?>) value).name();
    }
    return value instanceof Class ? names.of((Class<?>) value) + ".class" : Literals.of(value);
  }

  /** Returns the type of a value's literal. Null has none. */
  private static Class<?> typeOf(Object value) {
    if (value instanceof Enum) {
      return ((Enum<?>) value).getDeclaringClass();
    }
    return value == null ? null : MethodType.methodType(value.getClass()).unwrap().returnType();
  }

  private static List<Integer> references(String[] words) {
    List<Integer> steps = new ArrayList<>();
    for (String token : Arrays.asList(words).subList(Action.HEAD, words.length)) {
      if (Tokens.isReference(token)) {
        steps.add(Tokens.step(token));
      }
    }
    return steps;
  }
}
