package pracrepair.patterns;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.lang.model.element.TypeElement;

/** How a file can name a class. */
final class Imports {
  /** A name to write, and the import that it needs, if any. */
  record Name(String text, List<Change> imports) {
    Change[] with(List<Change> changes) {
      List<Change> all = new ArrayList<>(imports);
      all.addAll(changes);
      return all.toArray(Change[]::new);
    }
  }

  private final Unit unit;
  private final CompilationUnitTree tree;
  private final List<? extends ImportTree> imports;

  Imports(Unit unit, CompilationUnitTree tree) {
    this.unit = unit;
    this.tree = tree;
    imports = tree.getImports().stream().filter(one -> !one.isStatic()).toList();
  }

  Name of(String className) {
    return of(unit.typing.elements.getTypeElement(className));
  }

  Name of(TypeElement type) {
    String simple = Typing.name(type);
    String qualified = type.getQualifiedName().toString();
    if (isKnown(qualified, simple)) {
      return new Name(simple, List.of());
    }
    boolean taken =
        Pattern.compile(
                "(?m)^import .*\\." + simple + ";|\\b(class|interface|enum) " + simple + "\\b")
            .matcher(unit.text)
            .find();
    if (taken || (imports.isEmpty() && tree.getPackage() == null)) {
      return new Name(qualified, List.of());
    }
    return new Name(simple, List.of(importing(qualified)));
  }

  private boolean isKnown(String qualified, String simple) {
    String home = qualified.substring(0, qualified.length() - simple.length());
    String ours = tree.getPackageName() == null ? "" : tree.getPackageName() + ".";
    return home.equals("java.lang.")
        || home.equals(ours)
        || imports.stream().map(Imports::nameIn).anyMatch(List.of(qualified, home + "*")::contains);
  }

  /** Adds an import among those of the same first word, in the order of the alphabet. */
  private Change importing(String qualified) {
    String line = "import " + qualified + ";";
    String ending = unit.text.contains("\r\n") ? "\r\n" : "\n";
    if (imports.isEmpty()) {
      return after(tree.getPackage(), ending + ending + line);
    }
    String first = qualified.substring(0, qualified.indexOf('.') + 1);
    List<? extends ImportTree> kin =
        imports.stream().filter(one -> nameIn(one).startsWith(first)).toList();
    List<? extends ImportTree> group = kin.isEmpty() ? imports : kin;
    for (ImportTree other : group) {
      if (nameIn(other).compareTo(qualified) > 0) {
        int start = (int) unit.trees.getSourcePositions().getStartPosition(tree, other);
        return new Change(start, start, line + ending);
      }
    }
    return after(group.get(group.size() - 1), ending + line);
  }

  private Change after(Tree earlier, String text) {
    int end = (int) unit.trees.getSourcePositions().getEndPosition(tree, earlier);
    return new Change(end, end, text);
  }

  private static String nameIn(ImportTree one) {
    return one.getQualifiedIdentifier().toString();
  }
}
