package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An `if` that leaves before the statement, skips it, or first corrects a value. */
final class InsertedGuard {
  private static final String FAMILY = "guard";
  private static final int EXITS = 10;
  private static final double DEAREST = 5.5;
  private static final Pattern NULL_CHECK =
      Pattern.compile("[\\w.]*(?:requireNonNull|[nN]otNull)\\(([\\w.]+)[,)]");

  private InsertedGuard() {}

  static void propose(Site site) {
    if (!site.isOpen() || (site.statement.is(Kind.IF) && site.statement.parent.is(Kind.IF))) {
      return;
    }
    List<Map.Entry<String, Double>> exits = Exits.at(site).stream().limit(EXITS).toList();
    Node last = lastToSkip(site);
    boolean opening = Statements.neighbour(site.statement, -1) == null;
    for (Condition unusual : site.conditions) {
      double base = unusual.cost() + (unusual.check().isEmpty() ? 1.8 : 1.2);
      for (Condition condition : List.of(unusual, unusual.negated())) {
        double cost = base + (condition == unusual ? 0 : unusual.check().isEmpty() ? 0.7 : 3);
        for (var exit : exits) {
          if (!exit.getKey().equals(site.statement.flat())) {
            insert(site, condition, exit.getKey(), cost + exit.getValue() - (opening ? 0.3 : 0));
          }
        }
        if (last != null) {
          skip(site, condition, last, cost + (last == site.statement ? 0 : 0.6));
        }
      }
      correct(site, unusual, base + 0.8);
    }
  }

  private static void insert(Site site, Condition condition, String action, double cost) {
    if (cost > DEAREST) {
      return;
    }
    String guard = site.style.conditional(condition.code().text(), action);
    site.propose(
        condition.family(FAMILY),
        cost,
        "insert " + Site.quoted(guard),
        Trigger.when(condition, action),
        site.style.before(site.statement, guard));
  }

  private static void skip(Site site, Condition condition, Node last, double cost) {
    Node first = site.statement;
    String needed = condition.opposite().text();
    Matcher check = NULL_CHECK.matcher(first.flat());
    if (check.lookingAt() && needed.equals(check.group(1) + " != null")) {
      return; // That only disguises the check's deletion.
    }
    String guarded = site.style.conditional(needed, site.style.lifted(first, last));
    site.propose(
        condition.family(FAMILY),
        cost,
        "run " + Site.quoted(first.text()) + " only if " + Site.quoted(needed),
        Trigger.when(condition, "skip"),
        site.style.replace(first, last, guarded));
  }

  /**
   * The statement itself, or for a declaration the last that depends on it; null if none may go.
   */
  private static Node lastToSkip(Site site) {
    Node first = site.statement;
    if (first.is(Kind.IF) || !Statements.isListed(first) || !DeletedStatement.isDispensable(site)) {
      return null;
    }
    List<Node> siblings = Statements.siblings(first);
    int last = siblings.indexOf(first);
    for (int i = last; i <= last; i++) {
      Node declaration = siblings.get(i);
      for (int j = last + 1; declaration.is(Kind.VARIABLE) && j < siblings.size(); j++) {
        last = Statements.mentions(siblings.get(j), declaration.variable()) ? j : last;
      }
    }
    Node end = siblings.get(last);
    boolean closes = end != first && Statements.leaves(end) && !Statements.isOptional(end);
    return closes || end.is(Kind.VARIABLE) || end.line() - first.line() > 12 ? null : end;
  }

  /** `if (x < low) x = low;` and `if (text == null) text = "";`. */
  private static void correct(Site site, Condition condition, double cost) {
    String[] words = condition.code().text().split(" ");
    Scope.Variable variable = site.scope.variables.get(words[0]);
    if (words.length != 3 || variable == null || !variable.writable()) {
      return;
    }
    if (words[1].equals("<") || words[1].equals(">")) {
      insert(site, condition, words[0] + " = " + words[2] + ";", cost);
    } else if (words[1].equals("==") && words[2].equals("null")) {
      if (site.typing.isA(variable.type(), "java.lang.String")) {
        insert(site, condition, words[0] + " = \"\";", cost);
      }
      site.terms.stream()
          .filter(t -> site.typing.fits(t.type(), variable.type()) && !t.text().equals(words[0]))
          .limit(3)
          .forEach(
              t -> insert(site, condition, words[0] + " = " + t.text() + ";", cost + t.cost()));
    }
  }
}
