package pracrepair.patterns;

import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree.Kind;
import com.sun.source.tree.TryTree;
import java.util.List;
import java.util.function.Predicate;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeMirror;

/**
 * Where a statement stands and how control leaves it: enough of Java's flow rules to respect them.
 */
final class Statements {
  static final Kind[] LOOPS = {
    Kind.FOR_LOOP, Kind.ENHANCED_FOR_LOOP, Kind.WHILE_LOOP, Kind.DO_WHILE_LOOP
  };
  static final Kind[] JUMPS = {Kind.RETURN, Kind.THROW, Kind.BREAK, Kind.CONTINUE, Kind.YIELD};

  private Statements() {}

  /** Whether the node is a statement of its own: not a block, a parameter or a loop's header. */
  static boolean isStatement(Node node) {
    if (!(node.tree instanceof StatementTree)
        || node.tree instanceof ClassTree
        || node.is(Kind.BLOCK, Kind.CASE, Kind.EMPTY_STATEMENT, Kind.LABELED_STATEMENT)) {
      return false;
    }
    if (node.is(Kind.VARIABLE)) {
      // In `int a, b;` both declarations start at `int`, and the first stands for the line.
      return isListed(node)
          && node.parent.children.stream().filter(n -> n.start == node.start).findFirst().get()
              == node;
    }
    return !(node.parent.tree instanceof ForLoopTree loop) || loop.getStatement() == node.tree;
  }

  /**
   * Whether the node is a case with expressions of its own: a guard, or a value after its arrow.
   */
  static boolean isArm(Node node) {
    return node.is(Kind.CASE) && node.children.stream().anyMatch(Statements::isOfAnArm);
  }

  /**
   * Whether the node is a case's guard or value. Its labels are neither, and must stay constant.
   */
  static boolean isOfAnArm(Node node) {
    return node.parent.tree instanceof CaseTree arm
        && node.tree instanceof ExpressionTree
        && (arm.getBody() == node.tree || isGuard(node));
  }

  /** Java 17's API has no method for a guard, so we know one by the word before it. */
  static boolean isGuard(Node node) {
    return node.parent.is(Kind.CASE)
        && node.unit.text.substring(node.parent.start, node.start).matches("(?s).*\\bwhen\\s*");
  }

  /** Whether another statement can be written next to this one without adding braces. */
  static boolean isListed(Node node) {
    return node.parent.is(Kind.BLOCK)
        || (node.parent.tree instanceof CaseTree group && group.getStatements() != null);
  }

  static boolean callsConstructor(Node statement) {
    return statement.is(Kind.EXPRESSION_STATEMENT)
        && statement.text().matches("(?s)(this|super)\\s*\\(.*");
  }

  /** The statements of a block or case; any other statement alone. */
  static List<Node> inside(Node node) {
    return node.is(Kind.BLOCK, Kind.CASE)
        ? node.children.stream().filter(child -> child.tree instanceof StatementTree).toList()
        : List.of(node);
  }

  static List<Node> siblings(Node statement) {
    return isListed(statement) ? inside(statement.parent) : List.of(statement);
  }

  /** The statement so many places further on in the same block, or null. */
  static Node neighbour(Node statement, int distance) {
    List<Node> siblings = siblings(statement);
    int index = siblings.indexOf(statement) + distance;
    return index >= 0 && index < siblings.size() ? siblings.get(index) : null;
  }

  /** What `return` must give here; null in a lambda or an initializer. */
  static TypeMirror returnType(Node node) {
    Node body = node.enclosing(Kind.METHOD, Kind.LAMBDA_EXPRESSION, Kind.CLASS, Kind.ENUM);
    return body != null
            && body.is(Kind.METHOD)
            && body.element() instanceof ExecutableElement method
        ? method.getReturnType()
        : null;
  }

  /** Whether control never reaches the end of the statement. */
  static boolean leaves(Node statement) {
    return always(statement, node -> node.is(JUMPS) || isEndless(node) || isClosedSwitch(node));
  }

  /** Whether the variable has a value once the statement has run. */
  static boolean assigns(Node statement, VariableElement variable) {
    Predicate<Node> writes = node -> Expressions.isWritten(node) && node.variable() == variable;
    return always(
        statement,
        node ->
            node.is(JUMPS)
                || (node.is(Kind.EXPRESSION_STATEMENT, Kind.SWITCH)
                    && node.all().anyMatch(writes)));
  }

  /** Whether the compiler lets control run past this statement's place, whatever stands there. */
  static boolean isOptional(Node statement) {
    for (Node node = statement; node.parent != null; node = node.parent) {
      if (node.parent.is(Kind.METHOD, Kind.LAMBDA_EXPRESSION, Kind.SWITCH_EXPRESSION)) {
        return false;
      }
      if (node.parent.tree instanceof IfTree choice && choice.getElseStatement() == null
          || (node.parent.is(LOOPS) && !node.parent.is(Kind.DO_WHILE_LOOP))
          || (node.parent.is(Kind.CASE) && canFallThrough(node.parent))) {
        return true;
      }
    }
    return false;
  }

  static boolean mentions(Node node, VariableElement variable) {
    return node.all().anyMatch(part -> part.variable() == variable);
  }

  private static boolean canFallThrough(Node group) {
    return group.parent.is(Kind.SWITCH)
        && group.parent.children.get(group.parent.children.size() - 1) != group;
  }

  private static boolean isEndless(Node node) {
    return node.is(LOOPS)
        && node.text().matches("(?s)(while\\s*\\(\\s*true|for\\s*\\([^;]*;\\s*;).*")
        && node.all().noneMatch(part -> part.is(Kind.BREAK));
  }

  private static boolean isClosedSwitch(Node node) {
    return node.is(Kind.SWITCH)
        && node.children.stream().anyMatch(group -> group.text().startsWith("default"))
        && node.all().noneMatch(part -> part.is(Kind.BREAK))
        && leaves(node.children.get(node.children.size() - 1));
  }

  /** Whether every path through the statement meets one that passes the test. */
  private static boolean always(Node statement, Predicate<Node> test) {
    if (statement == null) {
      return false;
    }
    if (statement.tree instanceof IfTree choice) {
      return always(statement.at(choice.getThenStatement()), test)
          && always(statement.at(choice.getElseStatement()), test);
    }
    if (statement.tree instanceof TryTree attempt) {
      return always(statement.at(attempt.getBlock()), test)
          && attempt.getCatches().stream().allMatch(c -> always(statement.at(c.getBlock()), test));
    }
    if (statement.is(Kind.BLOCK, Kind.CASE, Kind.SYNCHRONIZED, Kind.LABELED_STATEMENT)) {
      return statement.children.stream().anyMatch(child -> always(child, test));
    }
    return test.test(statement);
  }
}
