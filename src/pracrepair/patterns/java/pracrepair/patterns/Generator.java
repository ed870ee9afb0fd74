package pracrepair.patterns;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree.Kind;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Lists the edits for some lines of some files.
 *
 * <p>The arguments are a request and the file to answer in. The request is UTF-16 text whose fields
 * end in NUL: javac's options, one a line; the exceptions that the failing tests wait for, one a
 * line; then, for each file, its path, its line numbers and its text.
 */
public final class Generator {
  private static final List<Consumer<Site>> FAMILIES =
      List.of(
          OtherVariable::propose,
          ChangedCondition::propose,
          OtherOperator::propose,
          DeletedStatement::propose,
          ChangedLiteral::propose,
          ChangedBound::propose,
          InsertedGuard::propose,
          OtherMethod::propose,
          WiderNumber::propose,
          InsertedStatement::propose,
          MovedStatement::propose,
          OtherExpression::propose,
          DemandedException::propose,
          DefensiveCopy::propose);

  private Generator() {}

  private static final class Source extends SimpleJavaFileObject {
    final String path;
    final String lines;
    final String text;

    Source(int number, String path, String lines, String text) {
      super(URI.create("source:///" + number), JavaFileObject.Kind.SOURCE);
      this.path = path;
      this.lines = lines;
      this.text = text;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }

    @Override
    public boolean isNameCompatible(String simpleName, JavaFileObject.Kind wanted) {
      return ("/" + path).endsWith("/" + simpleName + wanted.extension);
    }
  }

  public static void main(String[] arguments) throws IOException {
    // A decoder would replace the lone surrogates that stand for a file's undecodable bytes.
    ByteBuffer request = ByteBuffer.wrap(Files.readAllBytes(Path.of(arguments[0])));
    String[] fields = request.asCharBuffer().toString().split("\0");
    Map<URI, Source> sources = new LinkedHashMap<>();
    for (int i = 2; i + 2 < fields.length; i += 3) {
      Source source = new Source(i, fields[i], fields[i + 1], fields[i + 2]);
      sources.put(source.toUri(), source);
    }
    List<String> options = fields[0].lines().toList();
    // Errors are expected where a processor adds members; those places get fewer edits.
    JavacTask task =
        (JavacTask)
            ToolProvider.getSystemJavaCompiler()
                .getTask(null, null, error -> {}, options, null, sources.values());
    Iterable<? extends CompilationUnitTree> trees = task.parse();
    task.analyze();
    CallGraph calls = new CallGraph(new Classes(options.get(options.indexOf("-cp") + 1)));
    try (Writer out = Files.newBufferedWriter(Path.of(arguments[1]))) {
      for (CompilationUnitTree tree : trees) {
        Source source = sources.get(tree.getSourceFile().toUri());
        Unit unit = new Unit(task, tree, source.text, fields[1].lines().toList(), calls::effectsOf);
        for (var found : statementsAt(unit, source.lines).entrySet()) {
          out.write(editsAt(source.path, found.getKey(), found.getValue()));
        }
      }
    }
  }

  /** javac throws on some questions about code it could not resolve. That costs one statement. */
  private static String editsAt(String path, Node statement, List<Integer> lines) {
    try {
      Site site = new Site(statement);
      FAMILIES.forEach(family -> family.accept(site));
      return Answer.describe(path, lines, site);
    } catch (RuntimeException error) {
      String where = error.getStackTrace().length == 0 ? "" : " in " + error.getStackTrace()[0];
      System.err.println("No edits for " + path + ":" + statement.line() + ": " + error + where);
      return "";
    }
  }

  /** The statements, fields and switch arms that have a part on the lines, with those lines. */
  private static Map<Node, List<Integer>> statementsAt(Unit unit, String lines) {
    List<Integer> wanted = List.of(lines.split(" ")).stream().map(Integer::valueOf).toList();
    List<Node> statements = new ArrayList<>(unit.statements);
    unit.root
        .all()
        .filter(node -> node.is(Kind.VARIABLE) && node.parent.tree instanceof ClassTree)
        .forEach(statements::add);
    unit.root.all().filter(Statements::isArm).forEach(statements::add);
    statements.sort(Comparator.comparingInt(node -> node.start));
    Map<Node, List<Integer>> found = new LinkedHashMap<>();
    for (Node statement : statements) {
      List<Node> parts = Site.partsOf(statement);
      for (int line : wanted) {
        if (parts.stream().anyMatch(part -> part.line() == line)) {
          found.computeIfAbsent(statement, key -> new ArrayList<>()).add(line);
        }
      }
    }
    return found;
  }
}
