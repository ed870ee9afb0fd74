package pracrepair.patterns;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.lang.model.element.Element;
import javax.lang.model.element.TypeElement;

/** One attributed source file. */
final class Unit {
  final String text;
  final Trees trees;
  final Typing typing;
  final Effects effects;
  final Node root;
  final Style style;
  final Targets targets;
  final Imports imports;

  /** The exceptions that the failing tests wait for. */
  final List<TypeElement> demanded;

  /** Everything in the file that can be lent to another place in it. */
  final List<Node> values;

  final List<Node> statements;

  /** The constants that something is set to or compared with. */
  final List<Node> constants;

  /** The text of each statement without the statements inside it, once it has been asked for. */
  final Map<Node, String> wordings = new IdentityHashMap<>();

  /** The methods that call something for its effect alone. */
  final Set<Element> commands = new HashSet<>();

  private final CompilationUnitTree tree;
  private final Map<Tree, Node> nodes = new IdentityHashMap<>();

  Unit(
      JavacTask task,
      CompilationUnitTree tree,
      String text,
      List<String> demandedNames,
      Function<MethodName, Set<Effect>> effectsOf) {
    this.text = text;
    this.tree = tree;
    trees = Trees.instance(task);
    typing = new Typing(task.getTypes(), task.getElements());
    effects = new Effects(typing, effectsOf);
    imports = new Imports(this, tree);
    demanded =
        demandedNames.stream()
            .map(typing.elements::getTypeElement)
            .filter(type -> type != null && typing.isA(type.asType(), "java.lang.Throwable"))
            .toList();
    root = new Node(this, null, new TreePath(tree), 0, text.length());
    new TreeScanner<Void, Node>() {
      @Override
      public Void scan(Tree child, Node parent) {
        Node node = child == null ? null : adopt(parent, child);
        return node == null ? null : super.scan(child, node);
      }
    }.scan(tree.getTypeDecls(), root);
    values = root.all().filter(Expressions::isValue).toList();
    statements = root.all().filter(Statements::isStatement).toList();
    constants = values.stream().filter(Unit::isKnownValue).toList();
    for (Node statement : statements) {
      Node method = statement.enclosing(Tree.Kind.METHOD);
      if (method != null
          && statement.is(Tree.Kind.EXPRESSION_STATEMENT)
          && statement.children.get(0).is(Tree.Kind.METHOD_INVOCATION)) {
        commands.add(method.element());
      }
    }
    style = new Style(this);
    targets = new Targets(root);
  }

  Node nodeOf(Tree child) {
    return nodes.get(child);
  }

  int lineOf(int position) {
    return (int) tree.getLineMap().getLineNumber(position);
  }

  private static boolean isKnownValue(Node value) {
    Node parent = value.parent;
    return Expressions.isConstant(value)
        && !value.is(Tree.Kind.NULL_LITERAL)
        && parent.children.get(parent.children.size() - 1) == value
        && (parent.is(Tree.Kind.ASSIGNMENT, Tree.Kind.VARIABLE)
            || Expressions.isComparison(parent));
  }

  private Node adopt(Node parent, Tree child) {
    int start = (int) trees.getSourcePositions().getStartPosition(tree, child);
    int end = (int) trees.getSourcePositions().getEndPosition(tree, child);
    boolean written = start >= 0 && end > start;
    if (!written || child.getKind() == Tree.Kind.MODIFIERS || nodes.containsKey(child)) {
      return null;
    }
    Node node = new Node(this, parent, new TreePath(parent.path(), child), start, end);
    parent.children.add(node);
    nodes.put(child, node);
    return node;
  }
}
