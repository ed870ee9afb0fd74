package pracrepair.recent;

import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** The JDK's compiler, kept warm. */
final class Compiler {
  private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
  private StandardJavaFileManager files;

  /** Compiles, and returns a line for each error: the file, the line and the message. */
  List<String> compile(Request request) {
    if (files == null) {
      files = javac.getStandardFileManager(null, Locale.ROOT, null);
    }
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    var sources = files.getJavaFileObjectsFromStrings(request.all("source"));
    boolean compiled =
        javac.getTask(Writer.nullWriter(), files, found, request.all("flag"), null, sources).call();
    List<String> errors = new ArrayList<>();
    for (Diagnostic<? extends JavaFileObject> each : found.getDiagnostics()) {
      if (each.getKind() == Diagnostic.Kind.ERROR) {
        String file = each.getSource() == null ? "" : each.getSource().getName();
        String message = Request.field(each.getMessage(Locale.ROOT));
        errors.add(file + "\t" + each.getLineNumber() + "\t" + message);
      }
    }
    if (!compiled && errors.isEmpty()) {
      errors.add("\t0\tThe compiler crashed.");
    }
    return errors;
  }
}
