package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.ElementKind;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** The ways to leave at a statement: a return, a throw, or a jump out of the loop. */
final class Exits {
  private Exits() {}

  /** Statements with their costs, cheapest first. */
  static List<Map.Entry<String, Double>> at(Site site) {
    Map<String, Double> exits = new LinkedHashMap<>();
    if (site.scope.isInLoop()) {
      exits.put("continue;", 0.4);
      exits.put("break;", 0.4);
    }
    TypeMirror returned = Statements.returnType(site.statement);
    if (returned != null && returned.getKind() != TypeKind.VOID) {
      addResults(site, returned, exits);
    } else if (returned != null && site.method.element().getKind() == ElementKind.METHOD) {
      // From inside a branch it also skips all that follows the branch, which is seldom meant.
      exits.put("return;", site.statement.parent.parent == site.method ? 0.0 : 0.8);
    }
    int foreign = 0;
    for (Node other : site.unit.statements) {
      boolean ours = site.method.contains(other);
      if ((other.is(Kind.THROW) || (ours && other.is(Kind.RETURN)))
          && other.lineCount() <= 3
          && site.mayBorrow(other)) {
        double cost = ours ? 0.6 : 1.5 + 0.3 * foreign++;
        exits.merge(site.style.lifted(other, other), cost, Math::min);
      }
    }
    exits.putIfAbsent("throw new IllegalArgumentException();", 1.2);
    return exits.entrySet().stream().sorted(Map.Entry.comparingByValue()).toList();
  }

  private static void addResults(Site site, TypeMirror returned, Map<String, Double> exits) {
    List<String> blanks = Term.blanks(returned, site.typing);
    for (int i = 0; i < blanks.size(); i++) {
      exits.put("return " + blanks.get(i) + ";", 0.1 + 0.4 * i);
    }
    if (site.scope.hasThis && site.typing.same(site.scope.owner.asType(), returned)) {
      exits.put("return this;", 0.3);
    }
    site.terms.stream()
        .filter(term -> site.typing.same(term.type(), returned))
        .limit(5)
        .forEach(term -> exits.put("return " + term.text() + ";", 0.8 + term.cost() / 2));
  }
}
