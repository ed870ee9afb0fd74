package pracrepair.patterns;

import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.Tree.Kind;
import java.util.List;

/** An index, limit or amount that is one off, has the wrong sign, or is not kept in range. */
final class ChangedBound {
  private static final String FAMILY = "bound";
  private static final int OFFSETS = 4;
  private static final Code ONE = Code.word("1");

  private ChangedBound() {}

  static void propose(Site site) {
    for (Node value : site.reads()) {
      if (Expressions.isComparison(value)) {
        compareWithKnownValue(site, value);
      }
      if (value.tree instanceof LiteralTree
          || !(Typing.isWhole(value.type()) || Typing.isFloating(value.type()))) {
        continue;
      }
      Node parent = value.wrapped().parent;
      Code code = Code.of(value);
      double base =
          parent.is(Kind.PLUS, Kind.MINUS) ? 1.5 : Expressions.isComparison(parent) ? 0.6 : 0;
      if (Typing.isWhole(value.type()) && !isOffset(value)) {
        site.replace(FAMILY, base + 1.2, value, code.with("-", ONE));
        site.replace(FAMILY, base + 1.2, value, code.with("+", ONE));
      }
      site.replace(FAMILY, base + 2.4, value, Code.call("Math.abs", List.of(code), true));
      site.replace(
          FAMILY, base + 2.6, value, Code.call("Math.max", List.of(Code.word("0"), code), true));
      site.replace(FAMILY, base + 2.8, value, code.prefixed("-"));
      site.terms.stream()
          .filter(t -> site.typing.same(t.type(), value.type()) && !t.text().equals(code.text()))
          .limit(OFFSETS)
          .forEach(term -> combine(site, value, term, base + 3.2 + term.cost()));
    }
  }

  private static boolean isOffset(Node value) {
    return value.is(Kind.PLUS, Kind.MINUS) && value.children.get(1).tree instanceof LiteralTree;
  }

  private static void combine(Site site, Node value, Term term, double cost) {
    Code code = Code.of(value);
    site.replace(FAMILY, cost, value, code.with("+", term.code()));
    site.replace(FAMILY, cost, value, code.with("-", term.code()));
    site.replace(FAMILY, cost, value, Code.call("Math.min", List.of(code, term.code()), true));
    site.replace(
        FAMILY, cost + 0.3, value, Code.call("Math.max", List.of(code, term.code()), true));
  }

  /** A variable is compared with another of the values that the method gives it or tests it for. */
  private static void compareWithKnownValue(Site site, Node comparison) {
    Node left = comparison.children.get(0);
    if (!Typing.isNumber(left.type()) || !Expressions.isConstant(comparison.children.get(1))) {
      return;
    }
    for (Node known : site.knownValues(left.text())) {
      if (site.method.contains(known) && Typing.isNumber(known.type())) {
        for (String operator : List.of("!=", "==", "<", ">")) {
          site.replace(FAMILY, 1.5, comparison, Code.of(left).with(operator, Code.of(known)));
        }
      }
    }
  }
}
