package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import java.util.List;
import javax.lang.model.element.Element;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeMirror;

/** Another variable, field or named constant in the place of one; two arguments exchanged. */
final class OtherVariable {
  private static final String FAMILY = "variable";

  private OtherVariable() {}

  static void propose(Site site) {
    for (Node value : site.values) {
      boolean named = value.variable() != null;
      if (Expressions.isWritten(value) && named) {
        otherTarget(site, value);
      } else if (named || value.text().equals("this")) {
        otherValue(site, value);
        otherMember(site, value);
      }
    }
    site.parts.forEach(part -> exchangeArguments(site, part));
  }

  private static void otherValue(Site site, Node value) {
    TypeMirror wanted = Expressions.wanted(value);
    // Anything fits an Object, and a cast or a type test refuses most of it.
    boolean exact =
        value.wrapped().parent.is(Kind.INSTANCE_OF, Kind.TYPE_CAST) || site.typing.isObject(wanted);
    for (Term term : site.terms) {
      boolean fits =
          exact
              ? site.typing.same(term.type(), value.type())
              : site.typing.fits(term.type(), wanted);
      if (fits && !isOtherSide(value, term.text())) {
        double cost = 1.2 + term.cost() / 2 - 1.5 * Likeness.of(value.text(), term.text());
        cost += site.typing.same(term.type(), value.type()) ? 0 : 1;
        cost += term.constant() == Expressions.isConstant(value) ? 0 : 1.2;
        cost += term.text().endsWith(")") ? 0.5 : 0;
        site.replace(FAMILY, cost, value, term.code());
      }
    }
  }

  /** `a.x` becomes `a.y`, and `Color.RED` becomes `Color.BLUE`. */
  private static void otherMember(Site site, Node value) {
    Node receiver = Expressions.receiver(value);
    if (receiver == null || value.variable() == null) {
      return;
    }
    for (Element member : site.typing.members(receiver.type())) {
      if (member instanceof VariableElement
          && Typing.isStatic(member) == Typing.isStatic(value.variable())
          && site.scope.sees(member)
          && site.typing.same(site.typing.typeIn(receiver.type(), member), value.type())) {
        String name = Typing.name(member);
        double cost = 1.8 - 1.5 * Likeness.of(Typing.name(value.variable()), name);
        site.replace(FAMILY, cost, value, Code.of(receiver).dot(name));
      }
    }
  }

  private static void otherTarget(Site site, Node target) {
    if (DeletedStatement.initialises(site, target)) {
      return;
    }
    for (Scope.Variable variable : site.scope.variables.values()) {
      if (variable.writable()
          && site.typing.same(variable.type(), target.type())
          && !isOtherSide(target, variable.name())) {
        double cost = 2.8 - 1.5 * Likeness.of(target.text(), variable.name());
        cost += DeletedStatement.drivesLoop(target) ? 3 : 0;
        site.replace(FAMILY, cost, target, Code.word(variable.name()), Trigger.UNKNOWN);
      }
    }
  }

  private static void exchangeArguments(Site site, Node call) {
    List<Node> arguments = Expressions.arguments(call);
    for (int i = 0; i < arguments.size(); i++) {
      Node one = arguments.get(i);
      for (Node other : arguments.subList(i + 1, arguments.size())) {
        if (site.typing.same(one.type(), other.type()) && !one.text().equals(other.text())) {
          site.propose(
              FAMILY,
              1.3,
              "exchange " + Site.quoted(one.text()) + " and " + Site.quoted(other.text()),
              Trigger.UNKNOWN,
              new Change(one.start, one.end, other.text()),
              new Change(other.start, other.end, one.text()));
        }
      }
    }
  }

  /** Nobody writes `x == x`, `x = x` or `x.equals(x)`. */
  static boolean isOtherSide(Node value, String text) {
    Node parent = value.wrapped().parent;
    Node call = parent.is(Kind.MEMBER_SELECT) ? parent.parent : parent;
    if (call.is(Kind.METHOD_INVOCATION) && Expressions.receiver(call) != null) {
      boolean isReceiver = Expressions.receiver(call) == value;
      List<Node> others =
          isReceiver ? Expressions.arguments(call) : List.of(Expressions.receiver(call));
      return others.stream().anyMatch(other -> other.flat().equals(text));
    }
    return (Expressions.isComparison(parent) || parent.is(Kind.ASSIGNMENT, Kind.MINUS))
        && parent.children.stream().anyMatch(side -> side.bare().flat().equals(text));
  }
}
