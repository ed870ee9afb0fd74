package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.ElementKind;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/**
 * A value at hand at a statement: a variable, or a short query that the method already makes.
 *
 * @param cost 0 for what the statement itself uses, more the further away its nearest use is
 */
record Term(Code code, TypeMirror type, double cost, boolean constant) {
  private static final int NEARBY_LINES = 6;
  private static final int LONGEST = 50;

  static List<Term> at(Site site) {
    Map<String, Double> distance = new HashMap<>();
    List<Node> used = site.unit.values.stream().filter(site.method::contains).toList();
    for (Node value : used) {
      boolean nearby = Math.abs(value.line() - site.statement.line()) <= NEARBY_LINES;
      distance.merge(value.flat(), site.values.contains(value) ? 0 : nearby ? 0.5 : 1, Math::min);
    }
    Map<String, Term> terms = new LinkedHashMap<>();
    for (Scope.Variable variable : site.scope.variables.values()) {
      boolean constant = Scope.isConstant(variable.element());
      double unused = Scope.isLocal(variable.element()) ? 0.8 : constant ? 2.2 : 1.6;
      double cost = distance.getOrDefault(variable.name(), unused);
      terms.put(
          variable.name(), new Term(Code.word(variable.name()), variable.type(), cost, constant));
    }
    for (Node value : used) {
      if (value.is(Kind.METHOD_INVOCATION, Kind.MEMBER_SELECT, Kind.ARRAY_ACCESS)
          && value.flat().length() <= LONGEST
          && !terms.containsKey(value.flat())
          && Expressions.isPure(value)
          && site.scope.admits(value)) {
        double cost = distance.get(value.flat()) + 0.2;
        Term term = new Term(Code.of(value), value.type(), cost, Expressions.isConstant(value));
        terms.put(value.flat(), term);
      }
    }
    for (Term term : List.copyOf(terms.values())) {
      Term size = term.size(site);
      if (size != null && !term.constant) {
        terms.putIfAbsent(size.text(), size);
      }
    }
    List<Term> nearestFirst = new ArrayList<>(terms.values());
    nearestFirst.sort(Comparator.comparingDouble(Term::cost));
    return nearestFirst;
  }

  static Term of(Node value) {
    return new Term(Code.of(value), value.type(), 0, Expressions.isConstant(value));
  }

  /** The values that a method gives when it has nothing to give, likeliest first. */
  static List<String> blanks(TypeMirror type, Typing typing) {
    return switch (type.getKind()) {
      case BOOLEAN -> List.of("false", "true");
      case INT, LONG, SHORT, BYTE -> List.of("0", "-1", "1");
      case CHAR -> List.of("'\\0'");
      case DOUBLE -> List.of("0.0", "Double.NaN", "1.0");
      case FLOAT -> List.of("0.0f", "Float.NaN");
      default -> typing.isA(type, "java.lang.String") ? List.of("null", "\"\"") : List.of("null");
    };
  }

  String text() {
    return code.text();
  }

  /** The length of an array or text, or the size of a collection; otherwise null. */
  Term size(Site site) {
    Typing typing = site.typing;
    String member;
    if (type.getKind() == TypeKind.ARRAY) {
      member = "length";
    } else if (typing.isA(type, "java.lang.CharSequence")) {
      member = "length()";
    } else if (typing.isA(type, "java.util.Collection") || typing.isA(type, "java.util.Map")) {
      member = "size()";
    } else {
      return null;
    }
    for (Scope.Method method : site.scope.callable(type, ElementKind.METHOD)) {
      if (member.equals(method.name() + "()") && !site.mayCall(method)) {
        return null;
      }
    }
    return new Term(code.dot(member), typing.primitive(TypeKind.INT), cost + 0.6, false);
  }
}
