package pracrepair.cpg;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import javassist.CtClass;
import javassist.bytecode.AccessFlag;
import javassist.bytecode.BadBytecode;
import javassist.bytecode.ClassFile;
import javassist.bytecode.CodeIterator;
import javassist.bytecode.ConstPool;
import javassist.bytecode.MethodInfo;
import javassist.bytecode.Opcode;
import org.objectweb.asm.Type;

/** What the project's classes say of their supertypes, and of the methods that each line calls. */
final class CompiledCalls {
  private final ClassFiles classes;
  private final Map<String, List<String>> supertypes = new HashMap<>();
  private final Map<String, String> declarers = new HashMap<>();
  private List<ClassFile> own;

  CompiledCalls(ClassFiles classes) {
    this.classes = classes;
  }

  /** Returns each own class's source, and the supertypes of those classes and their ancestors. */
  Map<String, Object> types() {
    Map<String, String> sources = new HashMap<>();
    for (ClassFile type : own()) {
      sources.put(type.getName(), sourceOf(type));
      explore(type.getName());
    }
    return Map.of("sources", sources, "supertypes", supertypes);
  }

  /**
   * Returns the own methods of this name by class, and by source the calls of all such methods. The
   * empty name stands for all.
   */
  Map<String, Object> named(String name) {
    Map<String, List<String>> declaring = new TreeMap<>();
    Map<String, List<Object>> calls = new HashMap<>();
    for (ClassFile type : own()) {
      for (MethodInfo method : type.getMethods()) {
        if (method.getName().equals(name)) {
          declaring
              .computeIfAbsent(type.getName(), key -> new ArrayList<>())
              .add(method.getDescriptor());
        }
      }
      Set<Integer> references = referencesTo(name, type.getConstPool());
      for (MethodInfo method : references.isEmpty() ? List.<MethodInfo>of() : type.getMethods()) {
        boolean isWritten = !isSynthetic(method) || method.getName().startsWith("lambda$");
        if (isWritten && method.getCodeAttribute() != null) {
          addCalls(
              method, references, calls.computeIfAbsent(sourceOf(type), key -> new ArrayList<>()));
        }
      }
    }
    return Map.of("declarers", declaring, "calls", calls);
  }

  private List<ClassFile> own() {
    if (own == null) {
      own = classes.ownNames().stream().map(this::fileOf).filter(Objects::nonNull).toList();
    }
    return own;
  }

  private static Set<Integer> referencesTo(String name, ConstPool constants) {
    Set<Integer> found = new HashSet<>();
    for (int index = 1; index < constants.getSize(); index++) {
      int tag = constants.getTag(index);
      boolean isMethod =
          tag == ConstPool.CONST_Methodref || tag == ConstPool.CONST_InterfaceMethodref;
      if (isMethod && (name.isEmpty() || name.equals(constants.getMethodrefName(index)))) {
        found.add(index);
      }
    }
    return found;
  }

  /** Adds each call's line, name, receiver, declaring class and parameter types. */
  private void addCalls(MethodInfo method, Set<Integer> references, List<Object> calls) {
    ConstPool constants = method.getConstPool();
    CodeIterator code = method.getCodeAttribute().iterator();
    try {
      while (code.hasNext()) {
        int at = code.next();
        boolean invokes =
            code.byteAt(at) >= Opcode.INVOKEVIRTUAL && code.byteAt(at) <= Opcode.INVOKEINTERFACE;
        if (invokes && references.contains(code.u16bitAt(at + 1))) {
          int index = code.u16bitAt(at + 1);
          String name = constants.getMethodrefName(index);
          String receiver = constants.getMethodrefClassName(index);
          String descriptor = constants.getMethodrefType(index);
          String declarer =
              declarers.computeIfAbsent(
                  receiver + "." + name + descriptor, key -> declarer(receiver, name, descriptor));
          Object[] parameters =
              Arrays.stream(Type.getArgumentTypes(descriptor)).map(Type::getClassName).toArray();
          calls.add(List.of(method.getLineNumber(at), name, receiver, declarer, parameters));
        }
      }
    } catch (BadBytecode unreadable) {
      System.err.println("Cannot read " + method); // Joern resolves the calls that are missing.
    }
  }

  /** Returns the nearest class that declares the method, or nothing. Classes outrank interfaces. */
  private String declarer(String receiver, String name, String descriptor) {
    ClassFile type = fileOf(receiver);
    if (type == null) {
      return "";
    }
    for (MethodInfo method : type.getMethods()) {
      if (method.getName().equals(name)
          && method.getDescriptor().equals(descriptor)
          && !isSynthetic(method)) {
        return receiver;
      }
    }
    String nearest = "";
    for (String parent : explore(receiver)) {
      String found = declarer(parent, name, descriptor);
      if (nearest.isEmpty() || (!found.isEmpty() && inherits(found, nearest))) {
        nearest = found;
      }
    }
    return nearest;
  }

  private boolean inherits(String name, String ancestor) {
    return explore(name).stream()
        .anyMatch(parent -> parent.equals(ancestor) || inherits(parent, ancestor));
  }

  /** Records the ancestors of a class, and returns the direct ones, its superclass first. */
  private List<String> explore(String name) {
    if (!supertypes.containsKey(name)) {
      List<String> direct = new ArrayList<>();
      ClassFile type = fileOf(name);
      if (type != null && type.getSuperclass() != null) {
        direct.add(type.getSuperclass());
        direct.addAll(List.of(type.getInterfaces()));
      }
      supertypes.put(name, direct);
      direct.forEach(this::explore);
    }
    return supertypes.get(name);
  }

  private ClassFile fileOf(String name) {
    CtClass type = name.startsWith("[") ? null : classes.get(name);
    return type == null ? null : type.getClassFile2();
  }

  private static boolean isSynthetic(MethodInfo method) {
    return (method.getAccessFlags() & AccessFlag.SYNTHETIC) != 0;
  }

  /** Returns {@code pkg.Name} for a class that was compiled from {@code Name.java}. */
  private static String sourceOf(ClassFile type) {
    String name = type.getName();
    String file = type.getSourceFile();
    if (file == null) {
      return name.replaceFirst("\\$.*", "");
    }
    return name.substring(0, name.lastIndexOf('.') + 1) + file.replaceFirst("\\.java$", "");
  }
}
