package pracrepair.patterns;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree.Kind;
import com.sun.source.tree.VariableTree;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** What part an expression plays where it stands. */
final class Expressions {
  private static final Pattern QUERY =
      Pattern.compile(
          "_?(?!.*(Next|And|Create|Instance))(get|is|has|can|should|contains|matches|equals|size"
              + "|length|(starts|ends)With|(last)?[iI]ndexOf|compare|charAt|ordinal|name|count"
              + "|abs|min|max|toString)([A-Z0-9].*)?|hasNext");
  private static final Set<String> VALUE_CLASSES =
      Set.of("String", "Math", "Character", "Integer", "Long", "Double", "Float", "Boolean");
  private static final Pattern COMMENT = Pattern.compile("(?s)/\\*.*?\\*/|//[^\\r\\n]*");

  private Expressions() {}

  /** Whether the node yields a value: not a type, a package or a method's name. */
  static boolean isValue(Node node) {
    if (!(node.tree instanceof ExpressionTree) || !Typing.isValue(node.type())) {
      return false;
    }
    if (node.is(Kind.IDENTIFIER, Kind.MEMBER_SELECT)) {
      boolean label =
          (node.parent.is(Kind.CASE) && !Statements.isOfAnArm(node)) || isLabel(node.parent);
      return !label && (node.variable() != null || node.text().equals("this"));
    }
    return !node.is(Kind.PARENTHESIZED, Kind.PRIMITIVE_TYPE, Kind.ARRAY_TYPE, Kind.ANNOTATED_TYPE)
        && !node.is(Kind.PARAMETERIZED_TYPE, Kind.LAMBDA_EXPRESSION, Kind.MEMBER_REFERENCE)
        && !node.text().startsWith("{");
  }

  /** Whether another expression of the same type could stand here. */
  static boolean isRead(Node node) {
    return !isWritten(node) && !node.parent.is(Kind.EXPRESSION_STATEMENT, Kind.TRY);
  }

  static boolean isWritten(Node node) {
    return changesVariable(node.parent) && node.parent.children.get(0) == node;
  }

  static boolean isAssignment(Node node) {
    return node.tree instanceof AssignmentTree || node.tree instanceof CompoundAssignmentTree;
  }

  static boolean changesVariable(Node node) {
    return isAssignment(node) || node.kind().name().endsWith("CREMENT");
  }

  static boolean isConstant(Node node) {
    return node.tree instanceof LiteralTree
        || (node.variable() != null && Scope.isConstant(node.variable()));
  }

  static boolean isComparison(Node node) {
    return Code.opposite(operator(node)) != null;
  }

  static boolean isJunction(Node node) {
    return node.is(Kind.CONDITIONAL_AND, Kind.CONDITIONAL_OR);
  }

  /** The operator between two operands as it is written, or "" for any other node. */
  static String operator(Node node) {
    if (!(node.tree instanceof BinaryTree || isAssignment(node)) || node.children.size() != 2) {
      return "";
    }
    String gap = node.unit.text.substring(node.children.get(0).end, node.children.get(1).start);
    return (gap.strip().length() > 4 ? COMMENT.matcher(gap).replaceAll("") : gap).strip();
  }

  static boolean isPure(Node node) {
    if (changesVariable(node)
        || node.is(Kind.NEW_CLASS, Kind.NEW_ARRAY, Kind.LAMBDA_EXPRESSION, Kind.SWITCH_EXPRESSION)
        || node.is(Kind.BINDING_PATTERN)
        || (node.is(Kind.METHOD_INVOCATION) && !isQuery(node.unit, node.element()))
        || !node.unit.effects.of(node).isEmpty()) {
      return false;
    }
    return node.children.stream().allMatch(Expressions::isPure);
  }

  /** Whether a method only looks, going by its name and, if it is in this file, by its body. */
  static boolean isQuery(Unit unit, Element element) {
    return element instanceof ExecutableElement method
        && method.getReturnType().getKind() != TypeKind.VOID
        && (QUERY.matcher(method.getSimpleName()).matches()
            || VALUE_CLASSES.contains(Typing.name(method.getEnclosingElement())))
        && !unit.commands.contains(method);
  }

  static List<Node> arguments(Node call) {
    if (call.tree instanceof MethodInvocationTree invocation) {
      return call.at(invocation.getArguments());
    }
    return call.tree instanceof NewClassTree creation
        ? call.at(creation.getArguments())
        : List.of();
  }

  /** The method's name with whatever stands before it. */
  static Node callee(Node call) {
    return call.at(((MethodInvocationTree) call.tree).getMethodSelect());
  }

  /** What stands before the dot of a call or field access, or null. */
  static Node receiver(Node node) {
    Node select = node.is(Kind.METHOD_INVOCATION) ? callee(node) : node;
    return select != null && select.is(Kind.MEMBER_SELECT) ? select.children.get(0) : null;
  }

  /** The type that a replacement for this expression must have. */
  static TypeMirror wanted(Node node) {
    Node whole = node.wrapped();
    Node parent = whole.parent;
    if (parent.tree instanceof VariableTree && parent.children.size() > 1
        || parent.is(Kind.ASSIGNMENT)) {
      return parent.type();
    }
    if (parent.is(Kind.RETURN)) {
      TypeMirror returned = Statements.returnType(parent);
      return returned == null ? node.type() : returned;
    }
    if (parent.tree instanceof ArrayAccessTree access && access.getIndex() == whole.tree) {
      return node.unit.typing.primitive(TypeKind.INT);
    }
    int position = arguments(parent).indexOf(whole);
    if (position >= 0
        && parent.element() instanceof ExecutableElement method
        && !method.isVarArgs()
        && method.getTypeParameters().isEmpty()
        && parent.is(Kind.METHOD_INVOCATION)
        && callee(parent).type() instanceof ExecutableType signature) {
      return signature.getParameterTypes().get(position);
    }
    if (isComparison(parent) && node.tree instanceof LiteralTree) {
      TypeMirror other = parent.children.get(1 - parent.children.indexOf(whole)).type();
      return node.unit.typing.fits(node.type(), other) ? other : node.type();
    }
    return node.type();
  }

  /** The kind exists only from JDK 21. */
  private static boolean isLabel(Node node) {
    return node.kind().name().equals("CONSTANT_CASE_LABEL");
  }
}
