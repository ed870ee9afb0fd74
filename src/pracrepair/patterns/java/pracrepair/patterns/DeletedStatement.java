package pracrepair.patterns;

import com.sun.source.tree.IfTree;
import com.sun.source.tree.Tree.Kind;
import java.util.List;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** A statement deleted, or an `if` reduced to one of its branches. */
final class DeletedStatement {
  private static final String FAMILY = "deletion";

  private DeletedStatement() {}

  static void propose(Site site) {
    Node statement = site.statement;
    if (!site.isOpen() || statement.is(Kind.VARIABLE)) {
      return;
    }
    boolean chained = statement.is(Kind.IF) && statement.parent.is(Kind.IF);
    if (statement.tree instanceof IfTree choice) {
      Node then = statement.at(choice.getThenStatement());
      Node otherwise = statement.at(choice.getElseStatement());
      Node condition = statement.at(choice.getCondition());
      if (condition.all().noneMatch(part -> part.is(Kind.VARIABLE))) {
        keep(site, then, condition, false);
        keep(site, otherwise, condition, true);
      }
      if (chained && otherwise == null) {
        Node before = statement.parent.children.get(1);
        if (before != statement && isDispensable(site)) {
          propose(site, 1, new Change(before.end, statement.end, ""));
        }
      }
    }
    if (!chained && isDispensable(site)) {
      double cost = 0.6 + 0.15 * Math.min(statement.lineCount(), 12);
      boolean hangs = site.parts.stream().anyMatch(DeletedStatement::drivesLoop);
      propose(site, cost + (hangs ? 4 : 0), site.style.remove(statement));
    }
  }

  /** Whether the code still compiles if the statement does not run. */
  static boolean isDispensable(Site site) {
    Node statement = site.statement;
    TypeMirror returned = Statements.returnType(statement);
    boolean mayFallOut = returned != null && returned.getKind() == TypeKind.VOID;
    return (mayFallOut || !Statements.leaves(statement) || Statements.isOptional(statement))
        && statement.all().noneMatch(n -> Expressions.isWritten(n) && initialises(site, n));
  }

  /** Whether this target of an assignment gets its first value there. */
  static boolean initialises(Site site, Node target) {
    VariableElement variable = target.variable();
    if (variable == null) {
      return false;
    }
    if (!Scope.isLocal(variable)) {
      return variable.getModifiers().contains(Modifier.FINAL);
    }
    return !site.scope.variables.containsKey(Typing.name(variable))
        && site.statement.all().noneMatch(n -> n.is(Kind.VARIABLE) && n.variable() == variable);
  }

  /** Whether this writes a variable that the loop around it tests, so that a change may hang. */
  static boolean drivesLoop(Node node) {
    Node target = Expressions.changesVariable(node) ? node.children.get(0) : node;
    Node loop = node.enclosing(Statements.LOOPS);
    return loop != null
        && Expressions.isWritten(target)
        && target.variable() != null
        && Site.partsOf(loop).stream().anyMatch(part -> part.variable() == target.variable());
  }

  private static void propose(Site site, double cost, Change change) {
    String summary = "delete " + Site.quoted(site.statement.text());
    site.propose(FAMILY, cost, summary, Trigger.UNKNOWN, change);
  }

  private static void keep(Site site, Node branch, Node condition, boolean lostWhen) {
    Node statement = site.statement;
    List<Node> kept = branch == null ? List.of() : Statements.inside(branch);
    if (kept.isEmpty() || (Statements.leaves(branch) && !Statements.leaves(statement))) {
      return;
    }
    String text =
        Statements.isListed(statement)
            ? site.style.lifted(kept.get(0), kept.get(kept.size() - 1))
            : site.style.lifted(branch, branch);
    Trigger trigger =
        Expressions.isPure(condition)
            ? Trigger.turning(
                site, condition.bare(), List.of(new Trigger.Clause(condition.text(), lostWhen)))
            : Trigger.UNKNOWN;
    String summary =
        "keep only the branch for " + !lostWhen + " of " + Site.quoted("if " + condition.text());
    site.propose(FAMILY, 1.2, summary, trigger, site.style.replace(statement, statement, text));
  }
}
