package pracrepair.patterns;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.Tree.Kind;
import java.util.List;
import javax.lang.model.type.TypeKind;

/** Another operator, other parentheses, or `equals` for `==`. */
final class OtherOperator {
  private static final String FAMILY = "operator";

  /** Groups of operators, within which neighbours are mistaken for each other most easily. */
  private static final List<List<String>> GROUPS =
      List.of(
          List.of("<", "<=", "==", ">=", ">", "!="),
          List.of("&&", "||"),
          List.of("+", "-", "*", "/", "%"),
          List.of("&", "|", "^"),
          List.of("<<", ">>", ">>>"),
          List.of("=", "+=", "-=", "*=", "/="),
          List.of("=", "|=", "&=", "^="),
          List.of("<<=", ">>=", ">>>="));

  private OtherOperator() {}

  static void propose(Site site) {
    for (Node value : site.values) {
      String operator = Expressions.operator(value);
      for (List<String> group : GROUPS) {
        if (group.contains(operator)) {
          group.stream()
              .filter(other -> !other.equals(operator) && applies(site, value, other))
              .forEach(other -> exchange(site, value, other, cost(value, group, operator, other)));
        }
      }
      if (value.tree instanceof BinaryTree && value.children.size() == 2) {
        regroup(site, value);
        compareByContent(site, value);
      } else if (value.kind().name().endsWith("CREMENT")) {
        changeStep(site, value);
      }
    }
  }

  private static double cost(Node value, List<String> group, String from, String to) {
    boolean strictness = from.length() != to.length() && from.charAt(0) == to.charAt(0);
    if (Expressions.isComparison(value) && strictness) {
      return value.parent.is(Kind.FOR_LOOP) ? 0.7 : -0.5;
    }
    boolean loops =
        value.wrapped().parent.is(Statements.LOOPS) || DeletedStatement.drivesLoop(value);
    boolean otherLevel =
        from.matches("[-+]=?") != to.matches("[-+]=?") && !from.equals("=") && !to.equals("=");
    double distance = 0.25 * Math.abs(group.indexOf(from) - group.indexOf(to));
    return 0.5 + distance + (otherLevel ? 1.2 : 0) + (loops ? 2 : 0);
  }

  private static boolean applies(Site site, Node value, String operator) {
    Node left = value.children.get(0);
    boolean numbers = value.children.stream().allMatch(side -> Typing.isNumber(side.type()));
    boolean bits = left.type().getKind().isPrimitive() && !Typing.isFloating(left.type());
    return switch (operator) {
      case "&&", "||" -> value.all().noneMatch(part -> part.is(Kind.VARIABLE));
      case "==", "!=", "&", "|", "^", "<<", ">>", ">>>", "<<=", ">>=", ">>>=" -> true;
      case "=" -> site.typing.fits(value.children.get(1).type(), left.type());
      case "|=" -> bits && canAccumulate(site, left);
      case "&=", "^=" -> bits && !value.is(Kind.ASSIGNMENT);
      case "+=", "-=" -> numbers && canAccumulate(site, left);
      case "*=", "/=" -> numbers && !value.is(Kind.ASSIGNMENT);
      case "*", "/", "%" -> numbers && !value.children.get(1).text().equals("1");
      default -> numbers;
    };
  }

  /** Whether the assignment could add to an earlier value. */
  private static boolean canAccumulate(Site site, Node target) {
    Node given = target.parent.children.get(1);
    return !DeletedStatement.initialises(site, target)
        && !(target.parent.is(Kind.ASSIGNMENT) && Expressions.isConstant(given));
  }

  private static void exchange(Site site, Node value, String operator, double cost) {
    Node left = value.children.get(0);
    Node right = value.children.get(1);
    boolean assigns = Expressions.isAssignment(value);
    if (assigns
        || Code.bindingOf(operator) == Code.bindingOf(value)
        || Expressions.isComparison(value)) {
      String old = Expressions.operator(value);
      int at = site.unit.text.indexOf(old, left.end);
      Change change = new Change(at, at + old.length(), operator);
      site.retouch(FAMILY, cost + (assigns ? 0.7 : 0), value, change, !assigns);
    } else {
      site.replace(FAMILY, cost, value, Code.of(left).with(operator, Code.of(right)));
    }
  }

  /** `a - b + c` becomes `a - (b + c)`, and `a + b * c` becomes `(a + b) * c`. */
  private static void regroup(Site site, Node outer) {
    for (int side = 0; side < 2; side++) {
      Node inner = outer.children.get(side).bare();
      Node rest = outer.children.get(1 - side);
      boolean logical = Expressions.isJunction(outer) && Expressions.isJunction(inner);
      boolean associative = outer.kind() == inner.kind() && !outer.is(Kind.MINUS, Kind.DIVIDE);
      if (associative || !(logical || (isArithmetic(outer) && isArithmetic(inner)))) {
        continue;
      }
      Code first = Code.of(inner.children.get(0));
      Code second = Code.of(inner.children.get(1));
      String in = Expressions.operator(inner);
      String out = Expressions.operator(outer);
      Code regrouped =
          side == 0
              ? first.with(in, second.with(out, Code.of(rest)))
              : Code.of(rest).with(out, first).with(in, second);
      site.replace(FAMILY, 1.2, outer, regrouped);
    }
  }

  private static boolean isArithmetic(Node node) {
    return node.is(Kind.PLUS, Kind.MINUS, Kind.MULTIPLY, Kind.DIVIDE, Kind.REMAINDER)
        && Typing.isNumber(node.type());
  }

  private static void compareByContent(Site site, Node comparison) {
    if (comparison.is(Kind.EQUAL_TO, Kind.NOT_EQUAL_TO)
        && comparison.children.stream().allMatch(s -> s.type().getKind() == TypeKind.DECLARED)) {
      Code left = Code.of(comparison.children.get(0));
      List<Code> right = List.of(Code.of(comparison.children.get(1)));
      Code equal = Code.call(left.dot("equals").text(), right, left.pure());
      site.replace(
          FAMILY, 0, comparison, comparison.is(Kind.EQUAL_TO) ? equal : equal.prefixed("!"));
    }
  }

  private static void changeStep(Site site, Node step) {
    String target = step.children.get(0).text();
    boolean prefix = step.kind().name().startsWith("PREFIX");
    String sign = step.kind().name().endsWith("INCREMENT") ? "++" : "--";
    String reverse = sign.equals("++") ? "--" : "++";
    double cost = DeletedStatement.drivesLoop(step) ? 5 : 1.5;
    site.replace(FAMILY, cost, step, stepping(target, reverse, prefix));
    if (Expressions.isRead(step)) {
      site.replace(FAMILY, 0.8, step, stepping(target, sign, !prefix));
      site.replace(FAMILY, cost, step, Code.word(target));
    }
  }

  private static Code stepping(String target, String sign, boolean prefix) {
    return new Code(prefix ? sign + target : target + sign, Code.PREFIX, false);
  }
}
