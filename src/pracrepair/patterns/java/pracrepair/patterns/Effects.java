package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Which calls in a source file act outside the JVM. No edit adds one, and no trigger makes one. */
final class Effects {
  /** The effects for which one call may stand for another, as `writeShort` for `writeInt`. */
  private static final Set<Set<Effect>> INTERCHANGEABLE =
      Set.of(Set.of(Effect.STREAM), Set.of(Effect.FOLDER));

  private final Typing typing;
  private final Function<MethodName, Set<Effect>> ofMethod;
  private final Map<Node, Set<Effect>> ofNode = new IdentityHashMap<>();

  Effects(Typing typing, Function<MethodName, Set<Effect>> ofMethod) {
    this.typing = typing;
    this.ofMethod = ofMethod;
  }

  /** Returns the effects of a method or constructor that is called on a value of the given type. */
  Set<Effect> of(TypeMirror receiver, ExecutableElement method) {
    TypeMirror owner =
        receiver.getKind() == TypeKind.DECLARED ? receiver : method.getEnclosingElement().asType();
    String parameters =
        method.getParameters().stream()
            .map(parameter -> descriptor(parameter.asType()))
            .collect(Collectors.joining("", "(", ")"));
    return ofMethod.apply(new MethodName(binaryName(owner), Typing.name(method), parameters));
  }

  /**
   * Returns the effects of the call or method reference that this node is, without those inside it.
   */
  Set<Effect> of(Node node) {
    return ofNode.computeIfAbsent(node, this::find);
  }

  boolean anyIn(Node code) {
    return !of(code).isEmpty() || code.children.stream().anyMatch(this::anyIn);
  }

  /** Whether a call of `other` in the place of `call` adds no effect. */
  boolean mayReplace(Node call, Scope.Method other) {
    Set<Effect> added = of(other.receiver(), other.element());
    boolean overload = other.name().equals(Typing.name(call.element()));
    return added.isEmpty()
        || (of(call).containsAll(added) && (overload || INTERCHANGEABLE.contains(added)));
  }

  private Set<Effect> find(Node node) {
    if (!node.is(Kind.METHOD_INVOCATION, Kind.NEW_CLASS, Kind.MEMBER_REFERENCE)
        || !(node.element() instanceof ExecutableElement method)) {
      return Set.of();
    }
    Node receiver =
        node.is(Kind.MEMBER_REFERENCE) ? node.children.get(0) : Expressions.receiver(node);
    return of(receiver == null ? method.getEnclosingElement().asType() : receiver.type(), method);
  }

  private String descriptor(TypeMirror type) {
    TypeMirror erased = type.getKind() == TypeKind.ERROR ? type : typing.types.erasure(type);
    return switch (erased.getKind()) {
      case ARRAY -> "[" + descriptor(((ArrayType) erased).getComponentType());
      case BOOLEAN -> "Z";
      case LONG -> "J";
      case BYTE, CHAR, SHORT, INT, FLOAT, DOUBLE -> erased.getKind().name().substring(0, 1);
      default -> "L" + binaryName(erased) + ";";
    };
  }

  private String binaryName(TypeMirror type) {
    return typing.types.asElement(type) instanceof TypeElement element
        ? typing.elements.getBinaryName(element).toString().replace('.', '/')
        : type.toString();
  }
}
