package pracrepair.patterns;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.Tree.Kind;
import com.sun.source.tree.UnaryTree;

/** Replaces the characters from start to end. */
record Change(int start, int end, String text) {
  /** Puts an expression in a node's place, with the parentheses that it needs there and no more. */
  static Change of(Node node, Code code) {
    Node parent = node.parent;
    if (parent.is(Kind.PARENTHESIZED) && code.binding() == Code.PRIMARY && isOperand(parent)) {
      return new Change(parent.start, parent.end, code.text());
    }
    return new Change(node.start, node.end, fitted(node, code));
  }

  private static boolean isOperand(Node node) {
    return node.parent.tree instanceof BinaryTree || node.parent.tree instanceof UnaryTree;
  }

  private static String fitted(Node node, Code code) {
    Node parent = node.parent;
    boolean first = parent.children.get(0) == node;
    if (parent.tree instanceof BinaryTree) {
      return code.operand(Code.bindingOf(parent), !first);
    }
    if (parent.is(Kind.MEMBER_SELECT, Kind.MEMBER_REFERENCE, Kind.UNARY_MINUS)
        || (parent.tree instanceof ArrayAccessTree && first)) {
      return code.within(Code.PRIMARY);
    }
    if (parent.tree instanceof UnaryTree || parent.is(Kind.TYPE_CAST, Kind.INSTANCE_OF)) {
      return code.within(Code.PREFIX);
    }
    return code.within(parent.is(Kind.CONDITIONAL_EXPRESSION) ? Code.CHOICE + 1 : 0);
  }

  /** The text of a node that holds this change, once it is made. */
  String appliedTo(Node node) {
    String source = node.unit.text;
    return source.substring(node.start, start) + text + source.substring(end, node.end);
  }
}
