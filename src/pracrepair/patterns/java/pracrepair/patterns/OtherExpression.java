package pracrepair.patterns;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.Tree.Kind;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.ElementKind;
import javax.lang.model.type.TypeMirror;

/** An expression cut down to a part, passed through a method, or exchanged for one from nearby. */
final class OtherExpression {
  private static final String FAMILY = "expression";
  private static final int LONGEST = 120;

  private OtherExpression() {}

  static void propose(Site site) {
    for (Node value : site.reads()) {
      if (value.tree instanceof LiteralTree || value.all().anyMatch(n -> n.is(Kind.VARIABLE))) {
        continue;
      }
      TypeMirror wanted = Expressions.wanted(value);
      boolean result = value.wrapped().parent.is(Kind.RETURN, Kind.ASSIGNMENT, Kind.VARIABLE);
      cutDown(site, value, wanted);
      borrow(site, value, wanted, result);
      if (result || Expressions.arguments(value.parent).contains(value)) {
        passThrough(site, value, wanted);
        simplify(site, value, wanted, result ? 2.2 : 3);
      }
    }
  }

  private static void cutDown(Site site, Node value, TypeMirror wanted) {
    List<Node> parts = new ArrayList<>(Expressions.arguments(value));
    if (value.is(Kind.METHOD_INVOCATION) && Expressions.receiver(value) != null) {
      parts.add(Expressions.receiver(value));
    } else if (value.is(Kind.CONDITIONAL_EXPRESSION)) {
      parts.addAll(value.children.subList(1, 3));
    } else if (value.tree instanceof BinaryTree || value.is(Kind.UNARY_MINUS)) {
      parts.addAll(value.children);
    }
    for (Node part : parts) {
      if (Expressions.isValue(part.bare()) && site.typing.fits(part.type(), wanted)) {
        site.replace(FAMILY, part.tree instanceof LiteralTree ? 3 : 1.2, value, Code.of(part));
      }
    }
  }

  private static void borrow(Site site, Node value, TypeMirror wanted, boolean result) {
    for (Node donor : site.unit.values) {
      if (donor.children.isEmpty()
          || donor.end - donor.start > LONGEST
          || value.contains(donor)
          || donor.contains(value)
          || Expressions.changesVariable(donor)) {
        continue;
      }
      double likeness = Likeness.of(value.flat(), donor.flat());
      if ((likeness > 0.3 || (result && site.method.contains(donor)))
          && site.typing.same(donor.type(), value.type())
          && site.typing.fits(donor.type(), wanted)
          && !OtherVariable.isOtherSide(value, donor.flat())
          && site.mayBorrow(donor)) {
        site.replace(
            FAMILY, 3.4 + site.strangeness(donor) / 2 - 2 * likeness, value, Code.of(donor));
      }
    }
  }

  /** `name` becomes `name.trim()` or `normalize(name)`. */
  private static void passThrough(Site site, Node value, TypeMirror wanted) {
    Code code = Code.of(value);
    for (Scope.Method method : site.scope.callable(value.type(), ElementKind.METHOD)) {
      if (method.takes().isEmpty()
          && !Typing.isStatic(method.element())
          && site.typing.same(method.gives(), wanted)
          && site.mayCall(method)) {
        boolean pure = code.pure() && Expressions.isQuery(site.unit, method.element());
        double cost = site.unit.text.contains(method.name() + "(") ? 2.4 : 3;
        site.replace(
            FAMILY, cost, value, Code.call(code.dot(method.name()).text(), List.of(), pure));
      }
    }
    for (Scope.Method method : site.scope.methods) {
      if (method.takes().size() == 1
          && site.typing.same(value.type(), method.takes().get(0))
          && site.typing.same(method.gives(), wanted)
          && site.mayCall(method)) {
        boolean pure = Expressions.isQuery(site.unit, method.element());
        site.replace(FAMILY, 2.8, value, Code.call(method.name(), List.of(code), pure));
      }
    }
  }

  private static void simplify(Site site, Node value, TypeMirror wanted, double cost) {
    for (String blank : Term.blanks(wanted, site.typing)) {
      site.replace(FAMILY, cost + 0.6, value, Code.word(blank));
    }
    for (Term term : site.terms) {
      if (value.variable() == null
          && site.typing.same(term.type(), wanted)
          && !OtherVariable.isOtherSide(value, term.text())) {
        double likeness = Likeness.of(value.text(), term.text());
        site.replace(FAMILY, cost + term.cost() / 2 - likeness, value, term.code());
      }
    }
  }
}
