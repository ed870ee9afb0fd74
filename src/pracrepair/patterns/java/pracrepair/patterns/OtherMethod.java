package pracrepair.patterns;

import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree.Kind;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.TypeMirror;

/** Another method for the same arguments, or an overload that takes one more or one fewer. */
final class OtherMethod {
  private static final String FAMILY = "method";
  private static final int FILLERS = 5;

  private final Site site;
  private final Node call;
  private final ExecutableElement called;
  private final List<Node> arguments;

  private OtherMethod(Site site, Node call, ExecutableElement called) {
    this.site = site;
    this.call = call;
    this.called = called;
    arguments = Expressions.arguments(call);
  }

  static void propose(Site site) {
    for (Node call : site.parts) {
      if (call.is(Kind.METHOD_INVOCATION, Kind.NEW_CLASS)
          && call.element() instanceof ExecutableElement called
          && call.text().endsWith(")")
          && (call.is(Kind.METHOD_INVOCATION) || call.text().startsWith("new "))) {
        new OtherMethod(site, call, called).propose();
      }
    }
  }

  private void propose() {
    if (called.getKind() == ElementKind.CONSTRUCTOR) {
      TypeMirror type =
          call.is(Kind.NEW_CLASS) ? call.type() : called.getEnclosingElement().asType();
      String callee =
          call.tree instanceof NewClassTree creation
              ? "new " + call.at(creation.getIdentifier()).text()
              : Expressions.callee(call).text();
      site.scope.callable(type, ElementKind.CONSTRUCTOR).forEach(other -> overload(callee, other));
      if (call.parent.is(Kind.THROW)) {
        site.unit.statements.forEach(this::throwInstead);
      } else if (call.is(Kind.NEW_CLASS)) {
        site.scope.methods.forEach(
            other -> rename("", other, Typing.name(called.getEnclosingElement())));
      }
      return;
    }
    Node receiver = Expressions.receiver(call);
    String prefix = receiver == null ? "" : receiver.text() + ".";
    if (receiver != null && Typing.name(called).equals("equals") && arguments.size() == 1) {
      tolerateNull(receiver);
    }
    boolean onClass = receiver != null && Typing.isStatic(called);
    for (Scope.Method other :
        receiver == null
            ? site.scope.methods
            : site.scope.callable(receiver.type(), ElementKind.METHOD)) {
      if (receiver != null && Typing.isStatic(other.element()) != onClass) {
        continue;
      }
      if (other.name().equals(Typing.name(called))) {
        overload(prefix + other.name(), other);
      } else {
        rename(prefix, other, Typing.name(called));
      }
    }
  }

  private void tolerateNull(Node receiver) {
    if (Expressions.isValue(receiver) && !Expressions.isConstant(receiver)) {
      Imports.Name objects = site.unit.imports.of("java.util.Objects");
      List<Code> both = List.of(Code.of(receiver), Code.of(arguments.get(0)));
      Code safe = Code.call(objects.text() + ".equals", both, true);
      String summary = "change " + Site.quoted(call.text()) + " to " + Site.quoted(safe.text());
      Condition isNull = Condition.comparing(both.get(0), "==", Code.word("null"), 0);
      Trigger trigger = site.canWatch(receiver) ? Trigger.when(isNull, "") : Trigger.UNKNOWN;
      site.propose(FAMILY, 0.5, summary, trigger, objects.with(List.of(Change.of(call, safe))));
    }
  }

  /** Another of the exceptions that the file throws. */
  private void throwInstead(Node statement) {
    Node thrown = statement.is(Kind.THROW) ? statement.children.get(0) : statement;
    if (thrown.tree instanceof NewClassTree creation && site.scope.mayThrow(thrown.type())) {
      for (Scope.Method other : site.scope.callable(thrown.type(), ElementKind.CONSTRUCTOR)) {
        if (takes(other.takes(), arguments)) {
          String callee = "new " + thrown.at(creation.getIdentifier()).text();
          write(1.2, callee, other, arguments.stream().map(Code::of).toList());
        }
      }
    }
  }

  private void rename(String prefix, Scope.Method other, String oldName) {
    double likeness = Likeness.of(oldName, other.name());
    boolean familiar = site.unit.text.contains(other.name() + "(");
    if (gives(other) && takes(other.takes(), arguments)) {
      double cost = 2 - 2 * likeness + (familiar ? 0 : 0.6);
      write(cost, prefix + other.name(), other, arguments.stream().map(Code::of).toList());
    }
  }

  private void overload(String callee, Scope.Method other) {
    if (other.element() == called || !gives(other)) {
      return;
    }
    List<? extends TypeMirror> takes = other.takes();
    for (int i = 0; i <= arguments.size(); i++) {
      List<Node> fewer = without(arguments, i);
      if (i < arguments.size() && takes(takes, fewer)) {
        write(1, callee, other, fewer.stream().map(Code::of).toList());
      }
      if (i < takes.size() && takes(without(takes, i), arguments)) {
        fill(callee, other, arguments, i, 1);
      } else if (i < takes.size() && i < arguments.size() && takes(without(takes, i), fewer)) {
        fill(callee, other, fewer, i, 2.4);
      }
    }
  }

  private void fill(String callee, Scope.Method other, List<Node> kept, int gap, double cost) {
    TypeMirror type = other.takes().get(gap);
    List<Term> fillers = new ArrayList<>();
    site.terms.stream()
        .filter(t -> site.typing.fits(t.type(), type))
        .limit(FILLERS)
        .forEach(fillers::add);
    if (type.getKind().isPrimitive()) {
      Term.blanks(type, site.typing).stream()
          .limit(2)
          .forEach(blank -> fillers.add(new Term(Code.word(blank), type, 0.6, true)));
    }
    for (Term filler : fillers) {
      List<Code> filled = new ArrayList<>(kept.stream().map(Code::of).toList());
      filled.add(gap, filler.code());
      write(cost + filler.cost() / 2, callee, other, filled);
    }
  }

  private void write(double cost, String callee, Scope.Method other, List<Code> given) {
    if (!site.unit.effects.mayReplace(call, other)) {
      return;
    }
    Node receiver = Expressions.receiver(call);
    boolean pure =
        Expressions.isQuery(site.unit, other.element())
            && site.mayCall(other)
            && (receiver == null || Expressions.isPure(receiver));
    site.replace(FAMILY, cost, call, Code.call(callee, given, pure));
  }

  private boolean gives(Scope.Method other) {
    if (call.parent.is(Kind.EXPRESSION_STATEMENT)) {
      return !Expressions.isQuery(site.unit, other.element());
    }
    return site.typing.fits(other.gives(), Expressions.wanted(call));
  }

  private boolean takes(List<? extends TypeMirror> parameters, List<Node> given) {
    return site.typing.allFit(given.stream().map(Node::type).toList(), parameters);
  }

  private static <T> List<T> without(List<T> items, int index) {
    List<T> rest = new ArrayList<>(items);
    if (index < rest.size()) {
      rest.remove(index);
    }
    return rest;
  }
}
