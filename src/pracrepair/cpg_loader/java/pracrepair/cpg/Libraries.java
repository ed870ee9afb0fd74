package pracrepair.cpg;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javassist.ClassPool;
import javassist.LoaderClassPath;
import javassist.NotFoundException;
import javassist.bytecode.ClassFile;

/** The supertypes of library and JDK classes, which Joern leaves out. No class is loaded. */
final class Libraries {
  private final ClassPool pool = new ClassPool();
  private final Map<String, List<String>> supertypes = new HashMap<>();

  Libraries(List<String> jars) {
    pool.appendClassPath(new LoaderClassPath(ClassLoader.getPlatformClassLoader()));
    for (String jar : jars) {
      try {
        pool.appendClassPath(jar);
      } catch (NotFoundException unreadable) {
        System.err.println("Cannot read " + jar);
      }
    }
  }

  /** Records the ancestors of a class, if a library has it. */
  synchronized void explore(String name) {
    if (supertypes.containsKey(name) || pool.find(name) == null) {
      return;
    }
    ClassFile file = pool.getOrNull(name).getClassFile2();
    List<String> direct = new ArrayList<>(List.of(file.getInterfaces()));
    if (file.getSuperclass() != null) {
      direct.add(0, file.getSuperclass());
    }
    supertypes.put(name, direct);
    direct.forEach(this::explore);
  }

  Map<String, List<String>> supertypes() {
    return supertypes;
  }
}
