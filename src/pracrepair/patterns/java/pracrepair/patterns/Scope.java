package pracrepair.patterns;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.Tree.Kind;
import com.sun.source.tree.VariableTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/**
 * What may be named at a statement. We work it out from the tree, since javac's own `getScope`
 * attributes the method again for each question and knows nothing of definite assignment.
 */
final class Scope {
  record Variable(String name, TypeMirror type, VariableElement element, boolean writable) {}

  /** A method as seen from the type that it is called on. */
  record Method(
      TypeMirror receiver,
      ExecutableElement element,
      List<? extends TypeMirror> takes,
      TypeMirror gives) {
    String name() {
      return Typing.name(element);
    }
  }

  /** The variables that hold a value here, innermost first. */
  final Map<String, Variable> variables = new LinkedHashMap<>();

  /** The methods that can be called with no receiver. */
  final List<Method> methods = new ArrayList<>();

  final TypeElement owner;
  final boolean hasThis;
  private final Node place;
  private final Typing typing;
  private final Set<String> taken = new HashSet<>();
  private final List<TypeMirror> throwable = new ArrayList<>();
  private final Element enclosingMethod;
  private final Map<String, List<Method>> callables = new HashMap<>();
  private final Map<Node, Boolean> admitted = new HashMap<>();

  Scope(Node place) {
    this.place = place;
    typing = place.unit.typing;
    Node method = place.enclosing(Kind.METHOD, Kind.LAMBDA_EXPRESSION);
    enclosingMethod = method == null || !method.is(Kind.METHOD) ? null : method.element();
    if (enclosingMethod instanceof ExecutableElement executable) {
      throwable.addAll(executable.getThrownTypes());
    }
    TypeElement innermost = null;
    boolean instance = !Statements.callsConstructor(place);
    boolean instanceHere = false;
    boolean captured = false;
    for (Node node = place; node.parent != null; node = node.parent) {
      if (node.is(Kind.CASE)) {
        addBindings(node);
      }
      if (node.parent.tree instanceof ClassTree && node.parent.element() instanceof TypeElement t) {
        instance &= node.is(Kind.BLOCK) ? !node.text().startsWith("static") : !isStatic(node);
        if (innermost == null) {
          innermost = t;
          instanceHere = instance;
        }
        addMembers(t, innermost, instance);
        captured = true;
      } else {
        addLocals(node, captured);
        captured |= node.parent.is(Kind.LAMBDA_EXPRESSION);
      }
    }
    owner = innermost;
    hasThis = instanceHere;
  }

  static boolean isConstant(VariableElement variable) {
    return Typing.isStatic(variable) && variable.getModifiers().contains(Modifier.FINAL);
  }

  static boolean isLocal(VariableElement variable) {
    return !variable.getKind().isField();
  }

  /** The methods, or the constructors, of a type that may be called from here. */
  List<Method> callable(TypeMirror type, ElementKind kind) {
    return callables.computeIfAbsent(kind + " " + type, key -> callable(type, kind, owner));
  }

  boolean sees(Element member) {
    return sees(member, owner);
  }

  /** Whether code from elsewhere in the file would compile here and mean the like. */
  boolean admits(Node donor) {
    Boolean known = admitted.get(donor);
    if (known == null) {
      known = admitsPart(donor) && donor.children.stream().allMatch(this::admits);
      admitted.put(donor, known);
    }
    return known;
  }

  boolean mayThrow(TypeMirror type) {
    return typing.isA(type, "java.lang.RuntimeException")
        || typing.isA(type, "java.lang.Error")
        || throwable.stream().anyMatch(allowed -> typing.fits(type, allowed));
  }

  private boolean admitsPart(Node part) {
    return switch (part.kind()) {
      case IDENTIFIER -> admitsName(part);
      case MEMBER_SELECT -> part.variable() == null || !Expressions.isWritten(part) || isOpen(part);
      case METHOD_INVOCATION, NEW_CLASS ->
          part.element() instanceof ExecutableElement method
              && method != enclosingMethod
              && method.getThrownTypes().stream().allMatch(this::mayThrow);
      case THROW -> mayThrow(part.children.get(0).type());
      case RETURN -> admitsReturn(part);
      case BREAK, CONTINUE -> !part.text().contains(" ") && isInLoop();
      case VARIABLE, LAMBDA_EXPRESSION, CLASS, YIELD, SWITCH_EXPRESSION -> false;
      default -> true;
    };
  }

  boolean isInLoop() {
    Node loop = place.enclosing(Statements.LOOPS);
    Node body = place.enclosing(Kind.METHOD, Kind.LAMBDA_EXPRESSION, Kind.SWITCH_EXPRESSION);
    return loop != null && body != null && body.contains(loop);
  }

  private boolean admitsReturn(Node statement) {
    TypeMirror returned = Statements.returnType(place);
    return returned != null
        && (statement.children.isEmpty()
            ? returned.getKind() == TypeKind.VOID
            : typing.fits(statement.children.get(0).type(), returned));
  }

  private boolean admitsName(Node name) {
    Element element = name.element();
    if (name.text().equals("this") || name.text().equals("super")) {
      return hasThis && name.variable() == null && element != null && isOurs(element);
    }
    if (element instanceof VariableElement variable) {
      Variable here = variables.get(name.text());
      if (here == null) {
        return isConstant(variable) && isImported(variable);
      }
      return (here.writable || !Expressions.isWritten(name))
          && typing.same(here.type, name.type())
          && (isLocal(variable) || here.element == variable);
    }
    if (element instanceof ExecutableElement method) {
      return methods.stream().anyMatch(known -> known.element == method) || isImported(method);
    }
    return element != null && element.getKind() != ElementKind.TYPE_PARAMETER;
  }

  private boolean isOurs(Element self) {
    return self instanceof VariableElement && self.getEnclosingElement() == owner;
  }

  private boolean isImported(Element member) {
    return Typing.isStatic(member) && outermost(member) != outermost(owner) && sees(member);
  }

  private static boolean isOpen(Node field) {
    return !field.variable().getModifiers().contains(Modifier.FINAL);
  }

  private static boolean isStatic(Node member) {
    Element element = member.element();
    return element == null || Typing.isStatic(element);
  }

  private void addLocals(Node child, boolean captured) {
    List<Node> before = child.parent.children.subList(0, child.parent.children.indexOf(child));
    for (Node declared : before) {
      if (!(declared.tree instanceof VariableTree tree)
          || declared.variable() == null
          || !taken.add(tree.getName().toString())) {
        continue;
      }
      VariableElement variable = declared.variable();
      boolean blank = tree.getInitializer() == null && Statements.isListed(declared);
      boolean changes =
          captured
              && declared.parent.all().anyMatch(n -> n.variable() == variable && isReassigned(n));
      if (!changes && (!blank || isAssigned(variable))) {
        boolean writable = !captured && !variable.getModifiers().contains(Modifier.FINAL);
        add(variable, variable.asType(), writable);
      }
    }
  }

  /** Adds the variables that a case's patterns declare. */
  private void addBindings(Node arm) {
    for (Node part : arm.below(n -> !Statements.isStatement(n) && !Statements.isOfAnArm(n))) {
      boolean binds = part.is(Kind.VARIABLE) && part.parent.is(Kind.BINDING_PATTERN);
      if (binds && part.variable() != null && !Typing.name(part.variable()).isEmpty()) {
        taken.add(Typing.name(part.variable()));
        add(part.variable(), part.variable().asType(), false);
      }
    }
  }

  private static boolean isReassigned(Node use) {
    return !use.is(Kind.VARIABLE) && Expressions.isWritten(use);
  }

  private boolean isAssigned(VariableElement variable) {
    for (Node node = place; node.parent != null; node = node.parent) {
      for (Node earlier : Statements.siblings(node)) {
        if (earlier.end <= node.start && Statements.assigns(earlier, variable)) {
          return true;
        }
      }
    }
    return false;
  }

  private void addMembers(TypeElement type, TypeElement from, boolean instance) {
    boolean constructing =
        enclosingMethod == null || enclosingMethod.getKind() == ElementKind.CONSTRUCTOR;
    for (Element member : typing.members(type.asType())) {
      if (member instanceof VariableElement field
          && (instance || Typing.isStatic(field))
          && sees(field, from)
          && taken.add(Typing.name(field))) {
        boolean fixed = field.getModifiers().contains(Modifier.FINAL);
        if (!constructing || !fixed || Typing.isStatic(field) || isAssigned(field)) {
          add(field, typing.typeIn(type.asType(), field), !fixed);
        }
      }
    }
    Set<String> hiding = new HashSet<>();
    methods.forEach(method -> hiding.add(method.name()));
    for (Method method : callable(type.asType(), ElementKind.METHOD, from)) {
      if ((instance || Typing.isStatic(method.element)) && !hiding.contains(method.name())) {
        methods.add(method);
      }
    }
  }

  private void add(VariableElement variable, TypeMirror type, boolean writable) {
    String name = Typing.name(variable);
    if (Typing.isValue(type) && !name.equals("serialVersionUID")) {
      variables.put(name, new Variable(name, type, variable, writable));
    }
  }

  private List<Method> callable(TypeMirror type, ElementKind kind, TypeElement from) {
    List<Method> found = new ArrayList<>();
    for (Element member : typing.members(type)) {
      if (member.getKind() == kind
          && member instanceof ExecutableElement method
          && method != enclosingMethod
          && sees(method, from)
          && !Typing.name(method.getEnclosingElement()).equals("Object")
          && !typing.elements.isDeprecated(method)
          && method.getThrownTypes().stream().allMatch(this::mayThrow)) {
        var signature = typing.signature(type, method);
        TypeMirror gives = kind == ElementKind.CONSTRUCTOR ? type : signature.getReturnType();
        found.add(new Method(type, method, signature.getParameterTypes(), gives));
      }
    }
    return found;
  }

  private boolean sees(Element member, TypeElement from) {
    Set<Modifier> modifiers = member.getModifiers();
    if (modifiers.contains(Modifier.PRIVATE)) {
      return outermost(member) == outermost(from);
    }
    return modifiers.contains(Modifier.PUBLIC)
        || typing.elements.getPackageOf(member) == typing.elements.getPackageOf(from)
        || (modifiers.contains(Modifier.PROTECTED)
            && typing.members(from.asType()).contains(member));
  }

  private static Element outermost(Element element) {
    Element parent = element.getEnclosingElement();
    return parent == null || parent.getKind() == ElementKind.PACKAGE ? element : outermost(parent);
  }
}
