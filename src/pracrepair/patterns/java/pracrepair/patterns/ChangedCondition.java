package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import java.util.ArrayList;
import java.util.List;

/** A condition negated or replaced, or with a clause dropped or added. */
final class ChangedCondition {
  private static final String FAMILY = "condition";
  private static final int REPLACEMENTS = 40;

  private ChangedCondition() {}

  static void propose(Site site) {
    for (Node value : site.reads()) {
      // A pattern's variable is in scope only where the condition says that it matched.
      if (!Typing.isBoolean(value.type()) || value.all().anyMatch(n -> n.is(Kind.VARIABLE))) {
        continue;
      }
      Node parent = value.wrapped().parent;
      boolean whole = !Expressions.isJunction(parent) && !parent.is(Kind.LOGICAL_COMPLEMENT);
      double inLoop = site.statement.is(Statements.LOOPS) ? 1 : 0;
      if (value.is(Kind.BOOLEAN_LITERAL)) {
        if (inLoop == 0) {
          replace(site, value, 1.5);
        }
        continue;
      }
      if (!parent.is(Kind.LOGICAL_COMPLEMENT)) {
        site.replace(FAMILY, (whole ? 0.6 : 1.2) + inLoop, value, Code.opposite(value));
      }
      if (Expressions.isJunction(value)) {
        for (Node kept : value.children) {
          Code code =
              new Code(kept.bare().text(), Code.bindingOf(kept.bare()), Code.of(kept).pure());
          site.replace(FAMILY, 0.3 + inLoop, value, code);
        }
      } else {
        replace(site, value, 3.2 + inLoop);
      }
      if (whole || (Expressions.isJunction(value) && parent.kind() != value.kind())) {
        extend(site, value, (whole ? 0 : 0.8) + inLoop);
      } else if (Expressions.isJunction(parent)) {
        protect(site, value);
      }
    }
  }

  private static void replace(Site site, Node old, double base) {
    for (Condition usual : site.conditions.stream().limit(REPLACEMENTS).toList()) {
      for (Condition condition : List.of(usual, usual.negated())) {
        double cost = base + condition.cost() - Likeness.of(old.text(), condition.code().text());
        if (OtherVariable.isOtherSide(old, condition.code().text())) {
          continue;
        }
        if (old.is(Kind.BOOLEAN_LITERAL)) {
          var clause =
              old.text().equals("true") ? condition.watched().negated() : condition.watched();
          site.replace(
              FAMILY, cost, old, condition.code(), Trigger.turning(site, old, List.of(clause)));
        } else if (Likeness.of(old.text(), condition.code().text()) > 0) {
          site.replace(FAMILY, cost, old, condition.code());
        }
      }
    }
  }

  private static void extend(Site site, Node old, double base) {
    double widening = site.statement.is(Statements.LOOPS) ? 3 : 0.2;
    for (Condition unusual : site.conditions) {
      if (old.all().anyMatch(part -> isSame(part, unusual))) {
        continue;
      }
      join(site, old, "&&", unusual.negated(), base + 1.2);
      join(site, old, "||", unusual, base + 1.2 + widening);
      // The other way round, a check would let through only what throws.
      if (unusual.check().isEmpty()) {
        join(site, old, "&&", unusual, base + 1.9);
        join(site, old, "||", unusual.negated(), base + 2.1 + widening);
      }
    }
  }

  /** A check just before the clause that needs it. */
  private static void protect(Site site, Node clause) {
    for (Condition danger : site.conditions) {
      if (!danger.check().isEmpty() && Likeness.of(clause.text(), danger.code().text()) > 0) {
        join(site, clause, "&&", danger.negated(), 1.6);
        join(site, clause, "||", danger, 1.9);
      }
    }
  }

  private static void join(Site site, Node old, String operator, Condition added, double base) {
    boolean narrows = operator.equals("&&");
    Code kept = new Code(old.text(), Code.bindingOf(old), Expressions.isPure(old));
    List<Trigger.Clause> clauses = new ArrayList<>();
    clauses.add(narrows ? added.watched().negated() : added.watched());
    boolean first = !added.check().isEmpty();
    if (kept.pure()) {
      clauses.add(first ? 1 : 0, new Trigger.Clause(old.text(), narrows));
    }
    Code joined = first ? added.code().with(operator, kept) : kept.with(operator, added.code());
    Trigger trigger = Trigger.turning(site, old, clauses);
    if (!kept.pure()) {
      trigger = new Trigger(trigger.clauses(), trigger.effect() + operator + first);
    }
    site.replace(added.family(FAMILY), base + added.cost(), old, joined, trigger);
  }

  private static boolean isSame(Node part, Condition condition) {
    return part.flat().equals(condition.code().text())
        || part.flat().equals(condition.opposite().text());
  }
}
