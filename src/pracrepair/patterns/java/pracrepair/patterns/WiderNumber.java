package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import com.sun.source.tree.VariableTree;
import java.util.List;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/**
 * Arithmetic in a wider type or with a ceiling, a cast dropped or changed, a byte read without its
 * sign.
 */
final class WiderNumber {
  private static final String FAMILY = "cast";

  private WiderNumber() {}

  static void propose(Site site) {
    for (Node value : site.reads()) {
      TypeKind kind = value.type().getKind();
      if (Typing.isWhole(value.type())
          && value.is(Kind.MULTIPLY, Kind.DIVIDE, Kind.PLUS, Kind.MINUS, Kind.LEFT_SHIFT)) {
        widen(site, value);
      } else if (value.is(Kind.TYPE_CAST) && Typing.isNumber(value.type())) {
        recast(site, value);
      } else if (kind == TypeKind.BYTE
          && site.typing.fits(site.typing.primitive(TypeKind.INT), outcome(value))) {
        site.replace(FAMILY, 1, value, Code.of(value).with("&", Code.word("0xff")));
      }
    }
    site.values.forEach(value -> saturate(site, value));
    if (site.statement.tree instanceof VariableTree declaration && site.statement != site.method) {
      Node type = site.statement.at(declaration.getType());
      if (type != null && (type.text().equals("int") || type.text().equals("float"))) {
        redeclare(site, type);
      }
    }
  }

  /** The type in which the arithmetic around a value ends up. */
  private static TypeMirror outcome(Node value) {
    Node parent = value.wrapped().parent;
    if (Expressions.isComparison(parent) || parent.is(Kind.TYPE_CAST)) {
      return value.unit.typing.primitive(TypeKind.DOUBLE);
    }
    boolean operand = !Expressions.operator(parent).isEmpty() && !Expressions.isAssignment(parent);
    return operand && Typing.isNumber(parent.type()) ? outcome(parent) : Expressions.wanted(value);
  }

  private static void widen(Site site, Node operation) {
    TypeMirror outcome = outcome(operation);
    Node left = operation.children.get(0);
    double cost = operation.is(Kind.PLUS, Kind.MINUS) ? 1.5 : 0.2;
    if (operation.type().getKind() == TypeKind.INT
        && site.typing.fits(site.typing.primitive(TypeKind.LONG), outcome)
        && !operation.is(Kind.DIVIDE)) {
      cast(site, cost, operation, left, "long");
    }
    if (outcome.getKind() == TypeKind.DOUBLE
        && !operation.is(Kind.LEFT_SHIFT)
        && !isInBits(operation)) {
      cast(site, cost + 0.1, operation, left, "double");
    }
  }

  /** A sum or a product that has to stay an int stops at the largest one. */
  private static void saturate(Site site, Node operation) {
    if (operation.type().getKind() != TypeKind.INT
        || !operation.is(
            Kind.PLUS, Kind.MULTIPLY, Kind.PLUS_ASSIGNMENT, Kind.MULTIPLY_ASSIGNMENT)) {
      return;
    }
    Node left = operation.children.get(0);
    String operator = Expressions.operator(operation).substring(0, 1);
    Code exact =
        Code.of(left).prefixed("(long) ").with(operator, Code.of(operation.children.get(1)));
    Code most = Code.word("Integer.MAX_VALUE");
    Code result = Code.call("Math.min", List.of(exact, most), exact.pure()).prefixed("(int) ");
    if (Expressions.isAssignment(operation)) {
      result = new Code(left.flat() + " = " + result.text(), 0, false);
    }
    if (operation.children.stream().allMatch(site::canWatch)) {
      Trigger overflow = Trigger.when(Condition.comparing(exact, ">", most, 0), "");
      site.replace(FAMILY, 1.5, operation, result, overflow);
    }
  }

  private static boolean isInBits(Node operation) {
    return operation.enclosing(Kind.AND, Kind.OR, Kind.XOR, Kind.LEFT_SHIFT, Kind.RIGHT_SHIFT)
        != null;
  }

  private static void cast(Site site, double cost, Node operation, Node operand, String type) {
    Code wider =
        operand.is(Kind.INT_LITERAL) && operand.text().matches("\\d+")
            ? Code.word(operand.text() + (type.equals("long") ? "L" : ".0"))
            : Code.of(operand).prefixed("(" + type + ") ");
    site.retouch(FAMILY, cost, operation, Change.of(operand, wider), wider.pure());
  }

  private static void recast(Site site, Node cast) {
    Node operand = cast.children.get(1);
    if (site.typing.fits(operand.type(), outcome(cast))) {
      site.replace(FAMILY, 1, cast, Code.of(operand));
    }
    if (Typing.isFloating(operand.type()) && Typing.isWhole(cast.type())) {
      for (String rounding : List.of("Math.round", "Math.floor", "Math.ceil")) {
        site.replace(FAMILY, 1.5, operand, Code.call(rounding, List.of(Code.of(operand)), true));
      }
    }
  }

  /** Widens a declaration, but only where every use of the variable can take the wider type. */
  private static void redeclare(Site site, Node type) {
    TypeMirror wider =
        site.typing.primitive(type.text().equals("int") ? TypeKind.LONG : TypeKind.DOUBLE);
    boolean fits =
        site.method
            .all()
            .filter(use -> use != site.statement && use.variable() == site.statement.variable())
            .allMatch(use -> Expressions.isWritten(use) || site.typing.fits(wider, outcome(use)));
    if (fits) {
      String summary =
          "declare " + Site.quoted(Typing.name(site.statement.variable())) + " as " + wider;
      site.propose(
          FAMILY, 1, summary, Trigger.UNKNOWN, new Change(type.start, type.end, wider.toString()));
    }
  }
}
