package pracrepair.patterns;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/**
 * Questions about types. They answer no, and never throw, for a type that javac could not resolve.
 */
final class Typing {
  final Types types;
  final Elements elements;
  private final TypeMirror object;
  private final Map<TypeElement, List<Element>> members = new HashMap<>();
  private final Map<String, TypeMirror> named = new HashMap<>();

  Typing(Types types, Elements elements) {
    this.types = types;
    this.elements = elements;
    object = elements.getTypeElement("java.lang.Object").asType();
  }

  static boolean isReference(TypeMirror type) {
    return List.of(TypeKind.DECLARED, TypeKind.ARRAY, TypeKind.TYPEVAR).contains(type.getKind());
  }

  static boolean isBoolean(TypeMirror type) {
    return type.getKind() == TypeKind.BOOLEAN;
  }

  static boolean isNumber(TypeMirror type) {
    return type.getKind().isPrimitive() && !isBoolean(type);
  }

  static boolean isFloating(TypeMirror type) {
    return type.getKind() == TypeKind.DOUBLE || type.getKind() == TypeKind.FLOAT;
  }

  static boolean isWhole(TypeMirror type) {
    return type.getKind() == TypeKind.INT || type.getKind() == TypeKind.LONG;
  }

  static boolean isValue(TypeMirror type) {
    return type.getKind().isPrimitive() || isReference(type) || type.getKind() == TypeKind.NULL;
  }

  static boolean isStatic(Element element) {
    return element.getModifiers().contains(Modifier.STATIC);
  }

  static String name(Element element) {
    return element.getSimpleName().toString();
  }

  TypeMirror primitive(TypeKind kind) {
    return types.getPrimitiveType(kind);
  }

  /**
   * Whether a value fits as an argument. A constant is not narrowed, nor does a number pass for
   * just any Object.
   */
  boolean fits(TypeMirror value, TypeMirror place) {
    return isValue(value)
        && isValue(place)
        && !(value.getKind().isPrimitive() && isObject(place))
        && types.isAssignable(
            value.getKind().isPrimitive() ? primitive(value.getKind()) : value, place);
  }

  boolean allFit(List<? extends TypeMirror> values, List<? extends TypeMirror> places) {
    boolean fit = values.size() == places.size();
    for (int i = 0; fit && i < values.size(); i++) {
      fit = fits(values.get(i), places.get(i));
    }
    return fit;
  }

  boolean isObject(TypeMirror type) {
    return type.getKind() == TypeKind.DECLARED && types.isSameType(type, object);
  }

  boolean same(TypeMirror one, TypeMirror other) {
    return fits(one, other)
        && fits(other, one)
        && one.getKind().isPrimitive() == other.getKind().isPrimitive();
  }

  boolean isA(TypeMirror type, String className) {
    TypeMirror wanted =
        named.computeIfAbsent(className, n -> types.erasure(elements.getTypeElement(n).asType()));
    return isReference(type) && fits(types.erasure(type), wanted);
  }

  /** The declared and inherited members of a class type, in an order that no JDK changes. */
  List<Element> members(TypeMirror type) {
    if (type.getKind() != TypeKind.DECLARED) {
      return List.of();
    }
    return members.computeIfAbsent(
        (TypeElement) types.asElement(type),
        owner ->
            elements.getAllMembers(owner).stream()
                .map(Element.class::cast)
                .sorted(Comparator.comparing(Element::toString))
                .toList());
  }

  /** A member's type with the owner's type arguments filled in. */
  TypeMirror typeIn(TypeMirror owner, Element member) {
    return isStatic(member) ? member.asType() : types.asMemberOf((DeclaredType) owner, member);
  }

  ExecutableType signature(TypeMirror owner, ExecutableElement method) {
    TypeMirror type = typeIn(owner, method);
    return (ExecutableType) (method.getTypeParameters().isEmpty() ? type : types.erasure(type));
  }
}
