package pracrepair.patterns;

import com.sun.source.tree.Tree;
import com.sun.source.tree.Tree.Kind;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** A piece of written source with what javac knows about it. Generated trees have no node. */
final class Node {
  final Unit unit;
  final Node parent;
  final Tree tree;
  final int start;
  final int end;
  final List<Node> children = new ArrayList<>();
  private final TreePath path;
  private String flat;

  Node(Unit unit, Node parent, TreePath path, int start, int end) {
    this.unit = unit;
    this.parent = parent;
    this.path = path;
    this.tree = path.getLeaf();
    this.start = start;
    this.end = end;
  }

  TreePath path() {
    return path;
  }

  Kind kind() {
    return tree.getKind();
  }

  boolean is(Kind... kinds) {
    for (Kind kind : kinds) {
      if (kind == kind()) {
        return true;
      }
    }
    return false;
  }

  String text() {
    return unit.text.substring(start, end);
  }

  /** The text on one line, unless a comment or a text block needs its line breaks. */
  String flat() {
    if (flat == null) {
      String text = text();
      boolean keep = text.indexOf('\n') < 0 || text.contains("//") || text.contains("\"\"\"");
      flat = keep ? text : text.replaceAll("\\s*\\R\\s*(?=\\.)", "").replaceAll("\\s*\\R\\s*", " ");
    }
    return flat;
  }

  int line() {
    return unit.lineOf(start);
  }

  int lineCount() {
    return unit.lineOf(end) - line() + 1;
  }

  /** Returns the node's type, and never null: what has no type has the type NONE. */
  TypeMirror type() {
    TypeMirror type = unit.trees.getTypeMirror(path);
    return type == null ? unit.typing.types.getNoType(TypeKind.NONE) : type;
  }

  Element element() {
    return unit.trees.getElement(path);
  }

  /** The variable that this names or declares, or null. */
  VariableElement variable() {
    return is(Kind.IDENTIFIER, Kind.MEMBER_SELECT, Kind.VARIABLE)
            && element() instanceof VariableElement variable
            && !List.of("this", "super", "class").contains(variable.getSimpleName().toString())
        ? variable
        : null;
  }

  /** The node of a tree in the same file, or null. */
  Node at(Tree other) {
    return unit.nodeOf(other);
  }

  List<Node> at(List<? extends Tree> others) {
    return others.stream().map(unit::nodeOf).filter(node -> node != null).toList();
  }

  Node bare() {
    return is(Kind.PARENTHESIZED) ? children.get(0).bare() : this;
  }

  /** Returns this node with the parentheses around it. */
  Node wrapped() {
    return parent.is(Kind.PARENTHESIZED) ? parent.wrapped() : this;
  }

  Node enclosing(Kind... kinds) {
    return parent == null || parent.is(kinds) ? parent : parent.enclosing(kinds);
  }

  boolean contains(Node other) {
    return start <= other.start && other.end <= end;
  }

  /** Returns this node and all below it, in source order. */
  Stream<Node> all() {
    return below(node -> true).stream();
  }

  /** Returns this node and its descendants, leaving out every subtree whose root is refused. */
  List<Node> below(Predicate<Node> enter) {
    List<Node> found = new ArrayList<>();
    collect(enter, found);
    found.sort(Comparator.comparingInt(node -> node.start));
    return found;
  }

  private void collect(Predicate<Node> enter, List<Node> found) {
    found.add(this);
    children.stream().filter(enter).forEach(child -> child.collect(enter, found));
  }
}
