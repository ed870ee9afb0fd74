package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;

/** The conditions that a person might test at a statement, likeliest first. */
final class Conditions {
  private static final int MOST = 90;
  private static final int LONGEST = 90;
  private static final int PAIRED = 8;
  private static final Code ZERO = Code.word("0");
  private static final Code NULL = Code.word("null");

  private final Site site;
  private final List<Condition> found = new ArrayList<>();

  private Conditions(Site site) {
    this.site = site;
  }

  /**
   * Lists the conditions for a site, each worded as the unusual case: `x == null`, and not `x !=
   * null`.
   */
  static List<Condition> at(Site site) {
    Conditions conditions = new Conditions(site);
    site.values.stream().filter(site.scope::admits).forEach(conditions::addChecks);
    List<Term> terms = site.terms.stream().filter(term -> !term.constant()).toList();
    terms.forEach(conditions::addTestsOf);
    conditions.addPairs(terms);
    conditions.addQueries(site.scope.methods, null, 1.8);
    terms.forEach(conditions::addQueriesAbout);
    site.unit.values.forEach(conditions::addBorrowed);
    Set<String> seen = new HashSet<>();
    return conditions.found.stream()
        .sorted(Comparator.comparingDouble(Condition::cost))
        .filter(c -> c.code().pure() && seen.add(c.code().text()) && seen.add(c.opposite().text()))
        .limit(MOST)
        .toList();
  }

  /** What would make this part of the statement throw. */
  private void addChecks(Node value) {
    Node whole = value.wrapped();
    Node parent = whole.parent;
    boolean first = parent.children.get(0) == whole;
    Code code = Code.of(value);
    boolean followed = first && parent.is(Kind.MEMBER_SELECT, Kind.ARRAY_ACCESS);
    boolean handedOn = Expressions.arguments(parent).contains(whole);
    if (canBeNull(value) && (followed || handedOn || parent.is(Kind.ENHANCED_FOR_LOOP))) {
      found.add(Condition.comparing(code, "==", NULL, handedOn ? 0.2 : 0).as("null check"));
    }
    if (parent.is(Kind.TYPE_CAST) && Typing.isReference(parent.type()) && canBeNull(value)) {
      String type = parent.children.get(0).flat().replaceAll("<.*>", "");
      Condition fits = Condition.of(code.with("instanceof", Code.word(type)), 0);
      found.add(fits.negated().as("type check"));
    }
    Node indexed =
        handedOn
            ? Expressions.receiver(parent)
            : parent.is(Kind.ARRAY_ACCESS) ? parent.children.get(0) : null;
    if (indexed != null && Typing.isWhole(value.type()) && Expressions.isValue(indexed)) {
      addRangeChecks(value, Term.of(indexed).size(site));
    }
    boolean measures = (handedOn && isJdkCall(parent)) || parent.is(Kind.NEW_ARRAY);
    if (measures && Typing.isWhole(value.type()) && !Expressions.isConstant(value)) {
      found.add(Condition.comparing(code, "<", ZERO, 0.4).as("range check"));
    }
    if (!first && parent.is(Kind.DIVIDE, Kind.REMAINDER) && !Expressions.isConstant(value)) {
      found.add(Condition.comparing(code, "==", ZERO, 0).as("range check"));
    }
  }

  private void addRangeChecks(Node index, Term size) {
    Code code = Code.of(index);
    if (size != null && Expressions.isConstant(index)) {
      String operator = code.equals(ZERO) ? "==" : "<=";
      found.add(Condition.comparing(size.code(), operator, code, 0).as("range check"));
    } else if (size != null) {
      found.add(Condition.comparing(code, ">=", size.code(), 0).as("range check"));
      found.add(Condition.comparing(code, "<", ZERO, 0.2).as("range check"));
    }
  }

  /** The JDK refuses negative sizes and positions nearly everywhere. */
  private static boolean isJdkCall(Node call) {
    return call.element() != null
        && call.element().getEnclosingElement().toString().startsWith("java.");
  }

  private static boolean canBeNull(Node value) {
    return Typing.isReference(value.type())
        && !Expressions.isConstant(value)
        && !value.text().equals("this");
  }

  private void addTestsOf(Term term) {
    Code code = term.code();
    double cost = term.cost();
    if (Typing.isBoolean(term.type())) {
      found.add(Condition.of(code, cost + 0.4));
    } else if (Typing.isNumber(term.type())) {
      boolean size = code.text().matches(".*\\.(length|size)(\\(\\))?");
      found.add(Condition.comparing(code, "==", ZERO, cost + (size ? 0.2 : 0.8)));
      found.add(Condition.comparing(code, "==", Code.word("1"), cost + (size ? 1 : 1.8)));
      if (!size && term.type().getKind() != TypeKind.CHAR) {
        found.add(Condition.comparing(code, "<", ZERO, cost + 0.8));
        found.add(Condition.comparing(code, "<=", ZERO, cost + 1.1));
      }
      if (Typing.isFloating(term.type())) {
        found.add(Condition.of(Code.call("Double.isNaN", List.of(code), true), cost + 1.2));
        found.add(Condition.of(Code.call("Double.isInfinite", List.of(code), true), cost + 1.5));
      }
    } else {
      found.add(Condition.comparing(code, "==", NULL, cost + 0.6));
      addQueries(site.scope.callable(term.type(), ElementKind.METHOD), code, cost + 1.2);
    }
    addKnownValues(term);
  }

  private void addQueries(List<Scope.Method> methods, Code receiver, double cost) {
    for (Scope.Method method : methods) {
      Element element = method.element();
      if (method.takes().isEmpty() && Typing.isBoolean(method.gives()) && site.mayCall(method)) {
        String callee = receiver == null ? method.name() : receiver.dot(method.name()).text();
        Code query = Code.call(callee, List.of(), Expressions.isQuery(site.unit, element));
        found.add(Condition.of(query, cost - (method.name().equals("isEmpty") ? 0.7 : 0)));
      }
    }
  }

  /** What the class itself can tell of an argument, such as `contains(item)`. */
  private void addQueriesAbout(Term term) {
    Scope.Variable variable = site.scope.variables.get(term.text());
    if (variable == null || variable.element().getKind() != ElementKind.PARAMETER) {
      return;
    }
    for (Scope.Method method : site.scope.methods) {
      if (method.takes().size() == 1
          && Typing.isBoolean(method.gives())
          && site.typing.same(term.type(), method.takes().get(0))
          && Expressions.isQuery(site.unit, method.element())
          && site.mayCall(method)) {
        Code query = Code.call(method.name(), List.of(term.code()), true);
        found.add(Condition.of(query, term.cost() + 1.2));
      }
    }
  }

  /** Comparisons with the constants that the file gives this value or compares it with. */
  private void addKnownValues(Term term) {
    List<String> named = new ArrayList<>();
    for (Node constant : site.knownValues(term.text())) {
      if (site.typing.fits(constant.type(), term.type()) && !Typing.isBoolean(term.type())) {
        double cost = term.cost() + (site.method.contains(constant) ? 1 : 1.5);
        found.add(equality(term, Term.of(constant), cost));
        if (constant.variable() != null) {
          named.add(constant.text());
        }
      }
    }
    for (Term other : site.terms) {
      if (other.constant()
          && site.typing.same(other.type(), term.type())
          && named.stream().anyMatch(name -> Likeness.of(name, other.text()) > 0.3)) {
        found.add(equality(term, other, term.cost() + 2.2));
      }
    }
    for (Element member : site.typing.members(term.type())) {
      String type = Typing.name(member.getEnclosingElement());
      if (member instanceof VariableElement
          && member.getKind() == ElementKind.ENUM_CONSTANT
          && site.unit.text.contains(type + ".")) {
        Code constant = Code.word(type).dot(Typing.name(member));
        found.add(Condition.comparing(term.code(), "==", constant, term.cost() + 2));
      }
    }
  }

  private void addPairs(List<Term> terms) {
    List<Term> numbers =
        terms.stream().filter(term -> Typing.isNumber(term.type())).limit(PAIRED).toList();
    List<Term> objects =
        terms.stream().filter(term -> Typing.isReference(term.type())).limit(PAIRED).toList();
    for (List<Term> group : List.of(numbers, objects)) {
      for (int i = 0; i < group.size(); i++) {
        for (Term right : group.subList(i + 1, group.size())) {
          addPair(group.get(i), right);
        }
      }
    }
  }

  private void addPair(Term left, Term right) {
    double cost = left.cost() + right.cost() + 1.6;
    if (site.typing.same(left.type(), right.type())) {
      found.add(equality(left, right, cost + 0.1));
      if (Typing.isNumber(left.type())) {
        found.add(Condition.comparing(left.code(), ">=", right.code(), cost));
        found.add(Condition.comparing(left.code(), ">", right.code(), cost));
      }
    }
  }

  private Condition equality(Term left, Term right, double cost) {
    if (site.typing.isA(right.type(), "java.lang.String")) {
      Term first = right.constant() ? right : left;
      Term second = right.constant() ? left : right;
      String callee = first.code().dot("equals").text();
      return Condition.of(Code.call(callee, List.of(second.code()), true), cost);
    }
    return Condition.comparing(left.code(), "==", right.code(), cost);
  }

  /** A condition that the file tests elsewhere. */
  private void addBorrowed(Node donor) {
    if (Typing.isBoolean(donor.type())
        && !donor.is(Kind.BOOLEAN_LITERAL, Kind.LOGICAL_COMPLEMENT, Kind.IDENTIFIER)
        && donor.end - donor.start <= LONGEST
        && Expressions.isPure(donor)
        && site.scope.admits(donor)) {
      double cost = site.strangeness(donor) + (Expressions.isJunction(donor) ? 1.6 : 0.9);
      found.add(Condition.of(Code.of(donor), Code.opposite(donor), cost));
    }
  }
}
