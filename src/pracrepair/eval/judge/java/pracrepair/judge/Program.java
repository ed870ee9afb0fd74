package pracrepair.judge;

import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A sequence of calls that any version can run. Each step's result is a variable for later ones.
 */
record Program(List<Step> steps) {
  sealed interface Argument {}

  record Variable(int step) implements Argument {}

  /** A value of the JDK's types, made anew for each version. */
  record Plain(Class<?> type, Supplier<Object> value, Object shown) implements Argument {}

  record Elements(Class<?> type, List<Argument> elements) implements Argument {}

  /** One call. The receiver, if there is one, is the first argument. */
  record Step(Member member, List<Argument> arguments) {}

  Program copy() {
    return new Program(new ArrayList<>(steps));
  }

  String text() {
    List<String> lines = new ArrayList<>();
    for (Step step : steps) {
      List<Argument> arguments = step.arguments();
      String owner = step.member().getDeclaringClass().getSimpleName();
      if (Api.needsReceiver(step.member())) {
        owner = textOf(arguments.get(0));
        arguments = arguments.subList(1, arguments.size());
      }
      String name = step.member().getName();
      String callee = name.endsWith(owner) ? "new " + owner : owner + "." + name;
      lines.add("v" + lines.size() + " = " + callee + "(" + listed(arguments) + ")");
    }
    return String.join("; ", lines);
  }

  private static String listed(List<Argument> arguments) {
    return arguments.stream().map(Program::textOf).collect(Collectors.joining(", "));
  }

  private static String textOf(Argument argument) {
    if (argument instanceof Variable variable) {
      return "v" + variable.step();
    }
    if (argument instanceof Elements array) {
      return "{" + listed(array.elements()) + "}";
    }
    Object shown = ((Plain) argument).shown();
    return shown instanceof String ? "\"" + shown + "\"" : String.valueOf(shown);
  }
}
