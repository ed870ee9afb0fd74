package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.VariableElement;

/**
 * The code in a source file that says which file is changed or which command is run. No edit alters
 * that: `clean(home)` for `clean(tmp)` is as much a new effect as a new call is.
 */
final class Targets {
  /**
   * An argument or receiver that names a target, or a definition of a variable in one.
   *
   * @param callee the name of the method that is given it; null for a definition
   */
  private record Target(Node code, String callee) {}

  private final Node root;
  private final List<Node> mentions;
  private final Typing typing;
  private final List<Target> targets = new ArrayList<>();
  private final Set<VariableElement> variables = new HashSet<>();

  Targets(Node root) {
    this.root = root;
    typing = root.unit.typing;
    mentions = root.all().filter(node -> node.variable() != null).toList();
    root.all().forEach(this::addOperands);
  }

  boolean survive(List<Change> changes, Scope scope) {
    return targets.stream().allMatch(target -> survives(target, changes))
        && (variables.isEmpty()
            || scope.variables.values().stream()
                .map(Scope.Variable::element)
                .filter(variables::contains)
                .noneMatch(variable -> gainsAssignment(variable, changes)));
  }

  private void addOperands(Node call) {
    Set<Effect> effects = call.unit.effects.of(call);
    if (effects.isEmpty() || effects.equals(Set.of(Effect.STREAM))) {
      return;
    }
    List<Node> operands = new ArrayList<>(Expressions.arguments(call));
    Node receiver = Expressions.receiver(call);
    if (receiver != null && Expressions.isValue(receiver.bare())) {
      operands.add(receiver);
    }
    List<Node> named = operands.stream().filter(this::isPath).toList();
    // Elsewhere, a text is more often what is written than where.
    boolean textNames =
        effects.contains(Effect.DELETE)
            || effects.contains(Effect.PROCESS)
            || (effects.contains(Effect.WRITE) && call.is(Kind.NEW_CLASS));
    if (named.isEmpty() && textNames) {
      named = operands.stream().filter(this::isText).toList();
    }
    String callee = call.is(Kind.NEW_CLASS) ? "new" : Typing.name(call.element());
    named.forEach(operand -> add(operand, callee));
  }

  private void add(Node code, String callee) {
    targets.add(new Target(code, callee));
    for (Node part : code.all().toList()) {
      VariableElement variable = part.variable();
      if (variable != null && (isPath(part) || isText(part)) && variables.add(variable)) {
        mentions.stream()
            .filter(node -> node.variable() == variable)
            .forEach(this::addIfDefinition);
      }
    }
  }

  private void addIfDefinition(Node mention) {
    if (mention.is(Kind.VARIABLE) && mention.parent.is(Kind.ENHANCED_FOR_LOOP)) {
      add(mention.parent.children.get(1), null);
    } else if (mention.is(Kind.VARIABLE)) {
      add(mention, null);
    } else if (Expressions.isWritten(mention)) {
      add(mention.parent, null);
    }
  }

  private boolean isPath(Node value) {
    return isOneOf(value, "java.io.File", "java.nio.file.Path", "java.lang.ProcessBuilder");
  }

  private boolean isText(Node value) {
    return isOneOf(value, "java.lang.String");
  }

  /** Whether a value has one of the types, or is an array or a collection of them. */
  private boolean isOneOf(Node value, String... types) {
    List<String> words = List.of(value.type().toString().split("[^\\w.]+|\\.\\.\\."));
    return Typing.isReference(value.type())
        && List.of(types).stream().anyMatch(t -> words.contains(t) || typing.isA(value.type(), t));
  }

  /** A change around the target must write it again, unless it takes the whole call away. */
  private static boolean survives(Target target, List<Change> changes) {
    Node code = target.code();
    for (Change change : changes) {
      if (change.end() <= code.start || code.end <= change.start()) {
        continue;
      }
      boolean around = change.start() <= code.start && code.end <= change.end();
      if (!around || change.end() - change.start() == code.end - code.start) {
        return false;
      }
      boolean written = changes.stream().anyMatch(c -> writes(c, code.text()));
      if (target.callee() == null) {
        return written && code.is(Kind.VARIABLE);
      }
      return written || changes.stream().noneMatch(c -> writes(c, target.callee()));
    }
    return true;
  }

  private static boolean writes(Change change, String code) {
    String spaced = Pattern.quote(code.strip()).replaceAll("\\s+", "\\\\E\\\\s*\\\\Q");
    return Pattern.compile("(?<![\\w.])" + spaced + "(?!\\w)|\\." + spaced + "\\(")
        .matcher(change.text())
        .find();
  }

  private boolean gainsAssignment(VariableElement variable, List<Change> changes) {
    Pattern assignment =
        Pattern.compile("\\b" + Pattern.quote(Typing.name(variable)) + "\\s*\\+?=(?!=)");
    String source = root.unit.text;
    long gained = 0;
    for (Change change : changes) {
      // A change of the assigned variable ends before the operator.
      String next = source.substring(change.end(), Math.min(change.end() + 4, source.length()));
      String old = source.substring(change.start(), change.end());
      gained += assignment.matcher(change.text() + next).results().count();
      gained -= assignment.matcher(old + next).results().count();
    }
    return gained > 0;
  }
}
