package pracrepair.worker.inputs;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** How one Java file in a package names classes, and what it must import for that. */
public final class TypeNames {
  private final String home;
  private final Map<String, String> bySimpleName = new HashMap<>();
  private final Set<String> members = new TreeSet<>();

  public TypeNames(String home) {
    this.home = home;
  }

  public List<String> imports() {
    List<String> names = new ArrayList<>(bySimpleName.values());
    names.removeIf(name -> packageOf(name).equals(home) || packageOf(name).equals("java.lang"));
    names.addAll(members);
    return names;
  }

  String ofMockito(String method) {
    members.add("static org.mockito.Mockito." + method);
    return method;
  }

  boolean canName(Class<?> type) {
    if (type.isArray()) {
      return canName(type.getComponentType());
    }
    int modifiers = type.getModifiers();
    boolean isNear = packageOf(type.getName()).equals(home) && !Modifier.isPrivate(modifiers);
    Class<?> outer = type.getEnclosingClass();
    return type.getCanonicalName() != null
        && (Modifier.isPublic(modifiers) || isNear)
        && (outer == null || canName(outer));
  }

  String of(Class<?> type) throws IllegalAccessException {
    if (!canName(type)) {
      throw new IllegalAccessException(type.getName());
    } else if (type.isArray()) {
      return of(type.getComponentType()) + "[]";
    } else if (type.isPrimitive()) {
      return type.getName();
    } else if (type.getEnclosingClass() != null) {
      return of(type.getEnclosingClass()) + "." + type.getSimpleName();
    }
    String holder = bySimpleName.computeIfAbsent(type.getSimpleName(), free -> type.getName());
    return holder.equals(type.getName()) ? type.getSimpleName() : type.getName();
  }

  private static String packageOf(String name) {
    return name.substring(0, Math.max(0, name.lastIndexOf('.')));
  }
}
