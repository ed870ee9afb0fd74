package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import java.util.List;

/**
 * A statement moved past its neighbours, out of its block, into the `if` before it, or into a
 * `finally`.
 */
final class MovedStatement {
  private static final String FAMILY = "move";
  private static final int FURTHEST = 4;
  private static final int LONGEST_LINES = 12;

  private MovedStatement() {}

  static void propose(Site site) {
    Node statement = site.statement;
    if (!site.isOpen()
        || !Statements.isListed(statement)
        || statement.lineCount() > LONGEST_LINES
        || Statements.leaves(statement)) {
      return;
    }
    pastNeighbours(site, -1);
    pastNeighbours(site, 1);
    if (statement.is(Kind.VARIABLE) || !DeletedStatement.isDispensable(site)) {
      return;
    }
    Node outer = statement.parent.parent;
    List<Node> siblings = Statements.siblings(statement);
    if ((outer.is(Kind.IF) || outer.is(Statements.LOOPS))
        && Statements.isListed(outer)
        && siblings.size() > 1
        && new Scope(outer).admits(statement)) {
      if (!Statements.leaves(outer)) {
        move(site, Statements.neighbour(statement, 1) == null ? 1.2 : 2.4, outer, true);
      }
      move(site, Statements.neighbour(statement, -1) == null ? 1.4 : 2.6, outer, false);
    }
    intoFinally(site, siblings);
    Node previous = Statements.neighbour(statement, -1);
    if (previous != null && previous.is(Kind.IF) && previous.children.get(1).is(Kind.BLOCK)) {
      List<Node> body = Statements.inside(previous.children.get(1));
      if (!body.isEmpty() && !Statements.leaves(previous.children.get(1))) {
        move(site, 1.8, body.get(body.size() - 1), true);
      }
    }
  }

  /** A call that tidies up at the end of a block should also run after an exception. */
  private static void intoFinally(Site site, List<Node> block) {
    Node statement = site.statement;
    Node previous = Statements.neighbour(statement, -1);
    Node next = Statements.neighbour(statement, 1);
    if (previous == null
        || (next != null && !next.is(Kind.RETURN))
        || !statement.is(Kind.EXPRESSION_STATEMENT)
        || !statement.children.get(0).is(Kind.METHOD_INVOCATION)) {
      return;
    }
    for (Node first : block.subList(0, block.indexOf(statement))) {
      if (!Statements.callsConstructor(first) && new Scope(first).admits(statement)) {
        String body = site.style.lifted(first, previous);
        body += next == null ? "" : "\n" + site.style.lifted(next, next);
        String text = site.style.withFinally(body, site.style.lifted(statement, statement));
        String summary = "move " + Site.quoted(statement.text()) + " into a `finally`";
        Change change = site.style.replace(first, next == null ? statement : next, text);
        double cost = Expressions.arguments(statement.children.get(0)).isEmpty() ? 1 : 2.5;
        site.propose(FAMILY, cost, summary, Trigger.UNKNOWN, change);
        return;
      }
    }
  }

  private static void pastNeighbours(Site site, int direction) {
    for (int distance = 1; distance <= FURTHEST; distance++) {
      Node other = Statements.neighbour(site.statement, direction * distance);
      if (other == null
          || Statements.leaves(other)
          || Statements.callsConstructor(other)
          || (direction < 0 ? needs(site.statement, other) : needs(other, site.statement))) {
        return;
      }
      move(site, 1.6 + 0.4 * distance, other, direction > 0);
    }
  }

  private static boolean needs(Node later, Node earlier) {
    Scope before = new Scope(earlier);
    return earlier
        .all()
        .filter(n -> n.variable() != null && (n == earlier || Expressions.isWritten(n)))
        .filter(n -> !before.variables.containsKey(Typing.name(n.variable())))
        .anyMatch(n -> Statements.mentions(later, n.variable()));
  }

  private static void move(Site site, double cost, Node anchor, boolean after) {
    String text = site.style.lifted(site.statement, site.statement);
    site.propose(
        FAMILY,
        cost,
        "move " + Site.quoted(text) + (after ? " after " : " before ") + Site.quoted(anchor.text()),
        Trigger.UNKNOWN,
        site.style.remove(site.statement),
        after ? site.style.after(anchor, text) : site.style.before(anchor, text));
  }
}
