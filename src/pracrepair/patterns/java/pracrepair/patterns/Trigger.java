package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import java.util.ArrayList;
import java.util.List;

/**
 * When an edit makes a difference: at those executions of its statement before which all the
 * clauses hold. With no clauses, we cannot tell.
 *
 * @param effect the same for two edits that do the same thing whenever both are triggered; empty if
 *     there is no such other edit
 */
record Trigger(List<Clause> clauses, String effect) {
  static final Trigger UNKNOWN = new Trigger(List.of(), "");

  record Clause(String expression, boolean value) {
    Clause negated() {
      return new Clause(expression, !value);
    }
  }

  static Trigger when(Condition condition, String effect) {
    return new Trigger(List.of(condition.watched()), effect);
  }

  /**
   * Returns the trigger of an edit that turns the outcome of a condition round when the given
   * clauses hold.
   */
  static Trigger turning(Site site, Node condition, List<Clause> clauses) {
    return reaching(site, condition, clauses, "turn " + condition.start + " " + condition.end);
  }

  /**
   * Returns the trigger of a change within an expression, judged by the nearest condition that
   * holds it, if any.
   */
  static Trigger replacing(Site site, Node node, Change change, boolean pure) {
    Node watched = node.wrapped();
    for (Node up = node; Expressions.isPure(up) && up != site.statement; up = up.parent) {
      if (Typing.isBoolean(up.type()) && up.start <= change.start() && change.end() <= up.end) {
        watched = up;
        break;
      }
    }
    if (!pure || !Expressions.isPure(watched) || !Typing.isValue(watched.type())) {
      return UNKNOWN;
    }
    String cast = watched.type().getKind().isPrimitive() ? "(" : "(Object) (";
    String differs = cast + watched.text() + ") != " + cast + change.appliedTo(watched) + ")";
    List<Clause> clauses = List.of(new Clause(differs, true));
    return Typing.isBoolean(watched.type())
        ? turning(site, watched, clauses)
        : reaching(site, watched, clauses, "");
  }

  /** Adds what must hold for the node to be evaluated at all. */
  private static Trigger reaching(Site site, Node node, List<Clause> last, String effect) {
    if (!site.isSteady() || !site.scope.admits(node)) {
      return UNKNOWN;
    }
    List<Clause> clauses = new ArrayList<>(last);
    for (Node part = node; part != site.statement; part = part.parent) {
      Node parent = part.parent;
      Node first = parent.children.get(0);
      boolean chosen = parent.is(Kind.CONDITIONAL_EXPRESSION);
      if ((chosen || Expressions.isJunction(parent)) && part != first) {
        boolean needed = chosen ? parent.children.get(1) == part : parent.is(Kind.CONDITIONAL_AND);
        if (Expressions.isPure(first)) {
          clauses.add(0, new Clause(first.text(), needed));
        }
      }
    }
    return new Trigger(clauses, effect);
  }
}
