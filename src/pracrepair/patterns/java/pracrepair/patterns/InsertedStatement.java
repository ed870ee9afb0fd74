package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import java.util.List;
import javax.lang.model.element.ElementKind;
import javax.lang.model.type.TypeKind;

/** A missing statement: one that the file has elsewhere, a call, a reset, or a way out. */
final class InsertedStatement {
  private static final String FAMILY = "insertion";
  private static final int LONGEST_LINES = 6;

  private final Site site;
  private final boolean endsBlock;

  private InsertedStatement(Site site) {
    this.site = site;
    endsBlock =
        Statements.neighbour(site.statement, 1) == null && !Statements.leaves(site.statement);
  }

  static void propose(Site site) {
    if (site.isOpen() && !(site.statement.is(Kind.IF) && site.statement.parent.is(Kind.IF))) {
      InsertedStatement family = new InsertedStatement(site);
      site.unit.statements.forEach(family::borrow);
      family.calls();
      family.resets();
      family.exits();
    }
  }

  /**
   * Proposes a copy of a statement. It is likeliest where the lender has it next to a statement
   * like ours.
   */
  private void borrow(Node donor) {
    if (!donor.is(Kind.EXPRESSION_STATEMENT, Kind.IF)
        || donor.lineCount() > LONGEST_LINES
        || Statements.leaves(donor)
        || Statements.callsConstructor(donor)
        || !site.mayBorrow(donor)) {
      return;
    }
    String text = site.style.lifted(donor, donor);
    double cost = 2.4 + site.strangeness(donor) / 2 + (isAlreadyHere(donor.flat()) ? 2.5 : 0);
    before(text, cost - 1.8 * site.resemblance(Statements.neighbour(donor, 1)));
    double following = site.resemblance(Statements.neighbour(donor, -1));
    if (endsBlock || (following > 0.5 && !Statements.leaves(site.statement))) {
      after(text, cost - 1.8 * following);
    }
    if (donor.is(Kind.EXPRESSION_STATEMENT)
        && site.statement.is(Kind.EXPRESSION_STATEMENT)
        && !donor.flat().equals(site.statement.flat())
        && DeletedStatement.isDispensable(site)
        && site.resemblance(donor) > 0.4) {
      site.propose(
          "expression",
          3.8 - 2 * site.resemblance(donor),
          "change " + Site.quoted(site.statement.text()) + " to " + Site.quoted(text),
          Trigger.UNKNOWN,
          site.style.replace(site.statement, site.statement, text));
    }
  }

  private boolean isAlreadyHere(String text) {
    return Statements.siblings(site.statement).stream().anyMatch(s -> s.flat().equals(text));
  }

  private void calls() {
    site.scope.methods.forEach(method -> call("", method, 2.4));
    for (Term term : site.terms) {
      if (term.cost() <= 0.5 && !term.constant()) {
        for (Scope.Method method : site.scope.callable(term.type(), ElementKind.METHOD)) {
          if (!Typing.isStatic(method.element())) {
            call(term.code().within(Code.PRIMARY) + ".", method, 3 + term.cost());
          }
        }
      }
    }
  }

  private void call(String receiver, Scope.Method method, double base) {
    if (method.gives().getKind() != TypeKind.VOID
        || method.takes().size() > 1
        || !site.mayCall(method)) {
      return;
    }
    String callee = receiver + method.name();
    double cost = base - Likeness.of(method.name(), site.statement.text());
    if (method.takes().isEmpty()) {
      around(callee + "();", cost);
      return;
    }
    site.terms.stream()
        .filter(term -> term.cost() <= 0.8 && site.typing.same(term.type(), method.takes().get(0)))
        .limit(2)
        .forEach(term -> around(callee + "(" + term.text() + ");", cost + 0.8 + term.cost()));
  }

  /** A variable is set back, counted, or given the parameter that was meant for it. */
  private void resets() {
    for (Term term : site.terms) {
      Scope.Variable variable = site.scope.variables.get(term.text());
      if (variable == null || !variable.writable()) {
        continue;
      }
      double cost = 3.2 + term.cost() / 2;
      List<String> blanks = Term.blanks(term.type(), site.typing);
      blanks.stream()
          .limit(Typing.isBoolean(term.type()) ? 2 : 1)
          .forEach(blank -> around(term.text() + " = " + blank + ";", cost));
      if (Typing.isWhole(term.type())) {
        around(term.text() + "++;", cost + 0.3);
        around(term.text() + "--;", cost + 0.6);
      }
      for (Term other : site.terms) {
        double likeness = Likeness.of(term.text(), other.text());
        if (other != term && likeness > 0.4 && site.typing.same(other.type(), term.type())) {
          around(term.text() + " = " + other.text() + ";", cost + 1 + other.cost() / 2 - likeness);
        }
      }
    }
  }

  /** A branch or a case that should not run on into what follows. */
  private void exits() {
    Node holder =
        site.statement.parent.is(Kind.BLOCK) ? site.statement.parent.parent : site.statement.parent;
    if (!endsBlock || !holder.is(Kind.CASE, Kind.IF, Kind.CATCH)) {
      return;
    }
    if (holder.is(Kind.CASE) && holder.parent.is(Kind.SWITCH)) {
      after("break;", 0);
    }
    if (holder.is(Kind.CASE) || holder.children.stream().noneMatch(Statements::leaves)) {
      double base = holder.is(Kind.CASE) ? 0.2 : 1.5;
      Exits.at(site).stream()
          .limit(5)
          .forEach(exit -> after(exit.getKey(), base + exit.getValue()));
    }
  }

  private void around(String statement, double cost) {
    double extra = isAlreadyHere(statement) ? 2.5 : 0;
    before(statement, cost + extra);
    if (endsBlock) {
      after(statement, cost + extra);
    }
  }

  private void before(String statement, double cost) {
    String summary = "insert " + Site.quoted(statement);
    site.propose(
        FAMILY, cost, summary, Trigger.UNKNOWN, site.style.before(site.statement, statement));
  }

  private void after(String statement, double cost) {
    String summary = "add " + Site.quoted(statement) + " after the statement";
    site.propose(
        FAMILY, cost, summary, Trigger.UNKNOWN, site.style.after(site.statement, statement));
  }
}
