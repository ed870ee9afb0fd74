package pracrepair.patterns;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.Tree.Kind;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * An expression to be written.
 *
 * @param binding how tightly its outermost operator binds, which decides where it needs parentheses
 * @param pure whether it can be evaluated, as far as we can tell, without changing anything
 */
record Code(String text, int binding, boolean pure) {
  static final int CHOICE = 1;
  static final int PREFIX = 12;
  static final int PRIMARY = 13;

  private static final List<List<String>> LOOSEST_FIRST =
      List.of(
          List.of("||"),
          List.of("&&"),
          List.of("|"),
          List.of("^"),
          List.of("&"),
          List.of("==", "!="),
          List.of("<", "<=", ">", ">=", "instanceof"),
          List.of("<<", ">>", ">>>"),
          List.of("+", "-"),
          List.of("*", "/", "%"));
  private static final Map<String, String> OPPOSITES =
      Map.of("==", "!=", "!=", "==", "<", ">=", ">=", "<", ">", "<=", "<=", ">");

  static Code word(String text) {
    return new Code(text, text.startsWith("-") ? PREFIX : PRIMARY, true);
  }

  static Code of(Node written) {
    Node node = written.bare();
    return new Code(node.flat(), bindingOf(node), Expressions.isPure(node));
  }

  static Code call(String callee, List<Code> arguments, boolean pure) {
    String listed = arguments.stream().map(Code::text).collect(Collectors.joining(", "));
    return new Code(
        callee + "(" + listed + ")", PRIMARY, pure && arguments.stream().allMatch(Code::pure));
  }

  /** The opposite of a condition, as a person writes it. */
  static Code opposite(Node written) {
    Node node = written.bare();
    if (node.is(Kind.LOGICAL_COMPLEMENT)) {
      return of(node.children.get(0));
    }
    String turned = OPPOSITES.get(Expressions.operator(node));
    return turned == null
        ? of(node).prefixed("!")
        : of(node.children.get(0)).with(turned, of(node.children.get(1)));
  }

  static String opposite(String comparison) {
    return OPPOSITES.get(comparison);
  }

  static int bindingOf(String operator) {
    int level = 0;
    while (!LOOSEST_FIRST.get(level).contains(operator)) {
      level++;
    }
    return CHOICE + 1 + level;
  }

  static int bindingOf(Node node) {
    if (node.tree instanceof BinaryTree) {
      return bindingOf(Expressions.operator(node));
    }
    return switch (node.kind()) {
      case INSTANCE_OF -> bindingOf("instanceof");
      case CONDITIONAL_EXPRESSION -> CHOICE;
      case TYPE_CAST, LOGICAL_COMPLEMENT, BITWISE_COMPLEMENT, UNARY_MINUS, UNARY_PLUS -> PREFIX;
      case PREFIX_INCREMENT, PREFIX_DECREMENT, NEW_ARRAY -> PREFIX;
      case LAMBDA_EXPRESSION, SWITCH_EXPRESSION -> 0;
      default -> Expressions.isAssignment(node) ? 0 : word(node.text()).binding;
    };
  }

  Code with(String operator, Code right) {
    int level = bindingOf(operator);
    String joined = operand(level, false) + " " + operator + " " + right.operand(level, true);
    return new Code(joined, level, pure && right.pure);
  }

  Code prefixed(String prefix) {
    return new Code(prefix + within(text.startsWith("-") ? PRIMARY : PREFIX), PREFIX, pure);
  }

  Code dot(String member) {
    return new Code(within(PRIMARY) + "." + member, PRIMARY, pure);
  }

  String within(int needed) {
    return binding < needed ? "(" + text + ")" : text;
  }

  /** Returns the code as an operand. `&&` inside `||` gets the parentheses that people give it. */
  String operand(int level, boolean onTheRight) {
    boolean logical = level <= bindingOf("&&");
    boolean mixed = level == bindingOf("||") && binding == bindingOf("&&");
    return within(mixed ? PRIMARY : onTheRight && !logical ? level + 1 : level);
  }
}
