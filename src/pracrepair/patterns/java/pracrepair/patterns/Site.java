package pracrepair.patterns;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.Tree.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A suspicious statement or arm of a switch, what is at hand there, and the edits proposed for it.
 *
 * <p>Every cost is a guess at how surprising a choice is, on a logarithmic scale: costs add up, and
 * one more means about a third as likely.
 */
final class Site {
  /** An edit, and a phrase that says what it does. */
  record Proposal(
      String family, double cost, String summary, Trigger trigger, List<Change> changes) {}

  private static final Pattern SPACE = Pattern.compile("\\s{2,}|[\\t-\\r]");

  final Unit unit;
  final Typing typing;
  final Style style;
  final Node statement;

  /** The method or initializer around the statement. */
  final Node method;

  final Scope scope;

  /** The statement's own parts, without those of the statements inside it. */
  final List<Node> parts;

  final List<Node> values;
  final List<Term> terms;
  final List<Condition> conditions;
  final List<Proposal> proposals = new ArrayList<>();
  private final String wording;

  Site(Node statement) {
    this.statement = statement;
    unit = statement.unit;
    typing = unit.typing;
    style = unit.style;
    method = memberOf(statement);
    scope = new Scope(statement);
    parts = partsOf(statement);
    values = parts.stream().filter(Expressions::isValue).toList();
    wording = wordingOf(statement);
    terms = Term.at(this);
    conditions = Conditions.at(this);
  }

  static List<Node> partsOf(Node statement) {
    return statement.below(
        node ->
            !Statements.isStatement(node)
                && !node.is(Kind.BLOCK, Kind.CASE, Kind.CATCH)
                && !(node.tree instanceof ClassTree)
                && (!node.parent.is(Kind.CASE) || Statements.isOfAnArm(node)));
  }

  /** Whether statements can be put before, after or around this one. */
  boolean isOpen() {
    return statement != method
        && !statement.is(Kind.CASE)
        && !Statements.callsConstructor(statement)
        && !statement.parent.is(Kind.LABELED_STATEMENT)
        && (Statements.isListed(statement) || !statement.parent.is(Kind.CASE));
  }

  /** Whether its expressions have, just before it runs, the values that they have in it. */
  boolean isSteady() {
    return isOpen()
        && !statement.is(Statements.LOOPS)
        && parts.stream().noneMatch(p -> Expressions.changesVariable(p) && p.parent != statement);
  }

  /** Whether this part of the statement can be evaluated just before it, to the same value. */
  boolean canWatch(Node part) {
    return isSteady() && Expressions.isPure(part) && scope.admits(part);
  }

  List<Node> reads() {
    return values.stream().filter(Expressions::isRead).toList();
  }

  /** The constants that the file assigns to the named value or compares it with. */
  List<Node> knownValues(String name) {
    List<Node> found = new ArrayList<>();
    for (Node constant : unit.constants) {
      Node parent = constant.parent;
      boolean declared = parent.is(Kind.VARIABLE) && parent.variable() != null;
      String other = declared ? Typing.name(parent.variable()) : parent.children.get(0).text();
      if (other.equals(name) && scope.admits(constant)) {
        found.add(constant);
      }
    }
    return found;
  }

  /** Whether code from elsewhere in the file may be copied to here. */
  boolean mayBorrow(Node donor) {
    return scope.admits(donor) && !unit.effects.anyIn(donor);
  }

  /** Whether an edit may add a call of this method. */
  boolean mayCall(Scope.Method method) {
    return unit.effects.of(method.receiver(), method.element()).isEmpty();
  }

  /** What it costs to borrow code: less from this method, and less from a statement like ours. */
  double strangeness(Node donor) {
    Node lender = donor;
    while (lender.parent != null && !Statements.isStatement(lender)) {
      lender = lender.parent;
    }
    double likeness = lender.parent == null ? 0 : resemblance(lender);
    return (method.contains(donor) ? 0.8 : 1.6) - likeness;
  }

  /** How much another statement reads like ours, from 0 to 1. */
  double resemblance(Node other) {
    return other == null ? 0 : Likeness.of(wording, wordingOf(other));
  }

  void replace(String family, double cost, Node node, Code code) {
    Change change = Change.of(node, code);
    replace(family, cost, node, code, Trigger.replacing(this, node, change, code.pure()));
  }

  void replace(String family, double cost, Node node, Code code, Trigger trigger) {
    boolean doubled = node.parent.is(Kind.LOGICAL_COMPLEMENT) && code.text().startsWith("!");
    if (!code.text().equals(node.flat()) && !doubled) {
      String summary = changed(node, Change.of(node, code));
      // What an exception says is seldom the fault.
      double wording = statement.is(Kind.THROW) && node.parent != statement ? 2 : 0;
      propose(family, cost + wording, summary, trigger, Change.of(node, code));
    }
  }

  /** Changes a few characters inside an expression and leaves the rest as it is laid out. */
  void retouch(String family, double cost, Node node, Change change, boolean pure) {
    propose(
        family, cost, changed(node, change), Trigger.replacing(this, node, change, pure), change);
  }

  void propose(String family, double cost, String summary, Trigger trigger, Change... changes) {
    if (!unit.targets.survive(List.of(changes), scope)) {
      return;
    }
    Trigger usable = isOpen() ? trigger : Trigger.UNKNOWN;
    proposals.add(new Proposal(family, cost, summary, usable, List.of(changes)));
  }

  static String quoted(String code) {
    String line = SPACE.matcher(code).replaceAll(" ");
    return "`" + (line.length() > 100 ? line.substring(0, 97) + "..." : line) + "`";
  }

  private String changed(Node node, Change change) {
    Node shown = node;
    while (change.start() < shown.start || change.end() > shown.end) {
      shown = shown.parent;
    }
    if (shown.children.isEmpty() && shown.parent.tree instanceof ExpressionTree) {
      shown = shown.parent;
    }
    if (shown.parent.is(Kind.METHOD_INVOCATION) && Expressions.callee(shown.parent) == shown) {
      shown = shown.parent;
    }
    return "change " + quoted(shown.text()) + " to " + quoted(change.appliedTo(shown));
  }

  private static String wordingOf(Node statement) {
    return statement.unit.wordings.computeIfAbsent(
        statement,
        s ->
            partsOf(s).stream()
                .filter(part -> part.parent == s && part != s)
                .map(Node::text)
                .collect(Collectors.joining(" ")));
  }

  private static Node memberOf(Node node) {
    return node.parent.tree instanceof ClassTree ? node : memberOf(node.parent);
  }
}
