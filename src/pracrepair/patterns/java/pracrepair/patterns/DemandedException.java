package pracrepair.patterns;

import com.sun.source.tree.IfTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree.Kind;
import java.util.List;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;

/** The exception that a failing test waits for: from a new check, or in the place of another. */
final class DemandedException {
  private static final String FAMILY = "rejection";
  private static final double DEAREST = 4.5;

  private final Site site;
  private final Imports.Name name;
  private final List<Scope.Method> constructors;

  private DemandedException(Site site, TypeElement type) {
    this.site = site;
    name = site.unit.imports.of(type);
    constructors = site.scope.callable(type.asType(), ElementKind.CONSTRUCTOR);
  }

  static void propose(Site site) {
    for (TypeElement type : site.unit.demanded) {
      if (site.scope.mayThrow(type.asType()) && !type.getModifiers().contains(Modifier.ABSTRACT)) {
        new DemandedException(site, type).propose();
      }
    }
  }

  private void propose() {
    if (site.statement.is(Kind.THROW)) {
      exchange(site.statement.children.get(0));
    } else if (site.isOpen()
        && !(site.statement.is(Kind.IF) && site.statement.parent.is(Kind.IF))) {
      site.unit.statements.forEach(this::borrowCheck);
      double base = Statements.neighbour(site.statement, -1) == null ? 0.5 : 0.8;
      for (Condition unusual : site.conditions) {
        checkBefore(unusual, message(unusual), base + unusual.cost());
        checkBefore(unusual.negated(), message(unusual.negated()), base + unusual.cost() + 1.5);
      }
    }
  }

  private void exchange(Node thrown) {
    if (thrown.tree instanceof NewClassTree creation) {
      Node type = thrown.at(creation.getIdentifier());
      List<TypeMirror> given = Expressions.arguments(thrown).stream().map(Node::type).toList();
      if (!type.text().equals(name.text()) && takes(given)) {
        String summary = "throw " + name.text() + " in the place of " + type.text();
        Change change = new Change(type.start, type.end, name.text());
        site.propose(FAMILY, 0, summary, Trigger.UNKNOWN, name.with(List.of(change)));
      }
    }
  }

  /** What the file rejects elsewhere is likely to be wrong here too. */
  private void borrowCheck(Node donor) {
    if (!(donor.tree instanceof IfTree choice) || site.method.contains(donor)) {
      return;
    }
    Node tested = donor.at(choice.getCondition()).bare();
    List<Node> body = Statements.inside(donor.at(choice.getThenStatement()));
    if (body.size() != 1
        || !body.get(0).is(Kind.THROW)
        || !Expressions.isPure(tested)
        || !site.mayBorrow(tested)) {
      return;
    }
    Condition condition = Condition.of(Code.of(tested), Code.opposite(tested), 0);
    String message =
        Expressions.arguments(body.get(0).children.get(0)).stream()
            .filter(argument -> isText(argument.type()) && site.mayBorrow(argument))
            .map(Node::flat)
            .findFirst()
            .orElse(message(condition));
    checkBefore(condition, message, 0);
    if (Statements.neighbour(site.statement, 1) == null && !Statements.leaves(site.statement)) {
      String check = check(condition, message);
      String summary = "add " + Site.quoted(check) + " after the statement";
      Change change = site.style.after(site.statement, check);
      double cost = 1 + lateness(condition, site.statement);
      site.propose(FAMILY, cost, summary, Trigger.UNKNOWN, name.with(List.of(change)));
    }
  }

  /** A value is checked where it arrives: as an argument, or by the statement before the check. */
  private double lateness(Condition condition, Node previous) {
    List<String> words = List.of(condition.code().text().split("\\W+"));
    if (previous != null && previous.all().anyMatch(part -> sets(part, words))) {
      return -0.3;
    }
    boolean ofAnArgument =
        words.stream()
            .map(site.scope.variables::get)
            .anyMatch(one -> one != null && one.element().getKind() == ElementKind.PARAMETER);
    return ofAnArgument ? 0 : 1.5;
  }

  private static boolean sets(Node part, List<String> names) {
    return part.variable() != null
        && names.contains(Typing.name(part.variable()))
        && (part.is(Kind.VARIABLE) || Expressions.isWritten(part));
  }

  private void checkBefore(Condition condition, String message, double base) {
    double cost = base + lateness(condition, Statements.neighbour(site.statement, -1));
    if (cost <= DEAREST) {
      String check = check(condition, message);
      site.propose(
          FAMILY,
          cost,
          "insert " + Site.quoted(check),
          Trigger.when(condition, "throw " + name.text()),
          name.with(List.of(site.style.before(site.statement, check))));
    }
  }

  private String check(Condition condition, String message) {
    boolean tells =
        constructors.stream().anyMatch(c -> c.takes().size() == 1 && isText(c.takes().get(0)));
    String action = "throw new " + name.text() + "(" + (tells ? message : "") + ");";
    return site.style.conditional(condition.code().text(), action);
  }

  private static String message(Condition condition) {
    String required = condition.opposite().text().replace("\\", "\\\\").replace("\"", "\\\"");
    return "\"Required: " + required + "\"";
  }

  private boolean takes(List<TypeMirror> given) {
    return constructors.stream().anyMatch(one -> site.typing.allFit(given, one.takes()));
  }

  private boolean isText(TypeMirror type) {
    return site.typing.isA(type, "java.lang.String");
  }
}
