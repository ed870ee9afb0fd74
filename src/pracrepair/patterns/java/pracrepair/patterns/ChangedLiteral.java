package pracrepair.patterns;

import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.Tree.Kind;
import java.util.List;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Another literal, or a value at hand, in the place of a literal. */
final class ChangedLiteral {
  private static final String FAMILY = "literal";

  private ChangedLiteral() {}

  static void propose(Site site) {
    for (Node literal : site.values) {
      if (!(literal.tree instanceof LiteralTree tree) || isMessage(literal)) {
        continue;
      }
      if (tree.getValue() instanceof Boolean truth) {
        if (!site.statement.is(Statements.LOOPS)) {
          site.replace(FAMILY, 0, literal, Code.word(String.valueOf(!truth)));
        }
        continue;
      }
      if (tree.getValue() instanceof Number number) {
        neighbours(site, literal, number);
      } else if (tree.getValue() instanceof String text) {
        String other = text.isEmpty() ? "\" \"" : "\"\"";
        site.replace(FAMILY, 2, literal, Code.word(other));
      }
      if (!literal.is(Kind.NULL_LITERAL) || !Expressions.isComparison(literal.parent)) {
        valuesAtHand(site, literal);
      }
    }
  }

  /** The wording of an exception is seldom what a test minds. */
  private static boolean isMessage(Node literal) {
    return literal.is(Kind.STRING_LITERAL) && literal.enclosing(Kind.THROW) != null;
  }

  private static void neighbours(Site site, Node literal, Number number) {
    double old = number.doubleValue();
    List<Double> others = List.of(old + 1, old - 1, 0.0, 1.0, -old, old * 2, old / 2, -1.0);
    for (int i = 0; i < others.size(); i++) {
      double other = others.get(i) + 0.0;
      boolean whole = other == Math.rint(other);
      if (other != old
          && !isNeutral(literal.parent, other)
          && Math.abs(other) < limit(literal)
          && (whole || Typing.isFloating(literal.type()))) {
        site.replace(FAMILY, 0.6 + 0.3 * i, literal, Code.word(written(literal, other)));
      }
    }
  }

  /** Nobody writes `x + 0` or `x * 1`. */
  private static boolean isNeutral(Node operation, double operand) {
    String operator = Expressions.operator(operation);
    return operand == 0
        ? operator.matches("[-+*/%]=?")
        : operand == 1 && operator.matches("[*/]=?");
  }

  private static double limit(Node literal) {
    return Expressions.wanted(literal).getKind() == TypeKind.BYTE ? Byte.MAX_VALUE : 1e9;
  }

  private static String written(Node old, double value) {
    String text = old.text();
    boolean hexadecimal = text.matches("0[xX].*") && value >= 0;
    String suffix = text.replaceFirst(hexadecimal ? ".*?([lL]?)$" : ".*?([lLfFdD]?)$", "$1");
    if (Typing.isFloating(old.type())) {
      return value + suffix;
    }
    return hexadecimal
        ? "0x" + Long.toHexString((long) value) + suffix
        : (long) value + (old.is(Kind.LONG_LITERAL) ? "L" : "");
  }

  private static void valuesAtHand(Site site, Node literal) {
    TypeMirror wanted = Expressions.wanted(literal);
    for (Term term : site.terms) {
      if (site.typing.same(term.type(), wanted)
          && !OtherVariable.isOtherSide(literal, term.text())) {
        site.replace(FAMILY, 2 + term.cost() / 2, literal, term.code());
      }
    }
    for (Node other : site.unit.values) {
      if (other.kind() == literal.kind()
          && site.method.contains(other)
          && !isMessage(other)
          && site.typing.fits(other.type(), wanted)) {
        site.replace(FAMILY, 1.4 + site.strangeness(other), literal, Code.of(other));
      }
    }
  }
}
