import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.Element;
import javax.tools.Diagnostic;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/**
 * Lists the methods that javac sees, and the calls that it resolves to them. It shares no code with
 * what it checks. Arguments: a list of source files, the output file, then javac's options.
 */
public final class CallWitness extends TreePathScanner<Void, Void> {
  private final Trees trees;
  private final List<String> rows = new ArrayList<>();

  private CallWitness(Trees trees) {
    this.trees = trees;
  }

  public static void main(String[] arguments) throws IOException {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    var files = javac.getStandardFileManager(null, null, null);
    var sources = files.getJavaFileObjectsFromStrings(Files.readAllLines(Path.of(arguments[0])));
    List<String> options = List.of(arguments).subList(2, arguments.length);
    JavacTask task = (JavacTask) javac.getTask(null, files, null, options, null, sources);
    Iterable<? extends CompilationUnitTree> units = task.parse();
    task.analyze();
    CallWitness witness = new CallWitness(Trees.instance(task));
    units.forEach(unit -> witness.scan(unit, null));
    Files.write(Path.of(arguments[1]), witness.rows);
  }

  @Override
  public Void visitMethod(MethodTree method, Void nothing) {
    if (!isWritten(getCurrentPath())) {
      return null;
    }
    rows.add("method\t" + place(getCurrentPath()) + "\t" + method.getName());
    return super.visitMethod(method, nothing);
  }

  @Override
  public Void visitMethodInvocation(MethodInvocationTree call, Void nothing) {
    if (isWritten(getCurrentPath())) {
      record(trees.getElement(getCurrentPath()), end(call.getMethodSelect()) - 1);
    }
    return super.visitMethodInvocation(call, nothing);
  }

  @Override
  public Void visitMemberReference(MemberReferenceTree reference, Void nothing) {
    record(trees.getElement(getCurrentPath()), end(reference) - 1);
    return super.visitMemberReference(reference, nothing);
  }

  @Override
  public Void visitNewClass(NewClassTree creation, Void nothing) {
    Element constructor = trees.getElement(getCurrentPath());
    ClassTree anonymous = creation.getClassBody();
    if (anonymous != null) {
      TreePath generated = trees.getPath(constructor);
      Tree first = ((MethodTree) generated.getLeaf()).getBody().getStatements().get(0);
      Tree superCall = ((ExpressionStatementTree) first).getExpression();
      constructor = trees.getElement(new TreePath(generated, superCall));
    }
    record(constructor, start(getCurrentPath()));
    return super.visitNewClass(creation, nothing);
  }

  private void record(Element callee, long position) {
    TreePath declaration = callee == null ? null : trees.getPath(callee);
    if (declaration != null && isWritten(declaration)) {
      CompilationUnitTree unit = getCurrentPath().getCompilationUnit();
      long line = unit.getLineMap().getLineNumber(position);
      rows.add("call\t" + place(declaration) + "\t" + unit.getSourceFile().getName() + "\t" + line);
    }
  }

  /** What the compiler adds has no end position. */
  private boolean isWritten(TreePath path) {
    return trees.getSourcePositions().getEndPosition(path.getCompilationUnit(), path.getLeaf())
        != Diagnostic.NOPOS;
  }

  private String place(TreePath path) {
    return path.getCompilationUnit().getSourceFile().getName() + "\t" + start(path);
  }

  private long start(TreePath path) {
    return trees.getSourcePositions().getStartPosition(path.getCompilationUnit(), path.getLeaf());
  }

  private long end(Tree tree) {
    return trees.getSourcePositions().getEndPosition(getCurrentPath().getCompilationUnit(), tree);
  }
}
