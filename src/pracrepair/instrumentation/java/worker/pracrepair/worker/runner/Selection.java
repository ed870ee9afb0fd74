package pracrepair.worker.runner;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import pracrepair.worker.Message;

/** The tests that one request asks for. */
final class Selection {
  /** What the build configures: groups, suite files and all its test classes. */
  final Message setup;

  /** Whether the request is for all that the build runs. */
  final boolean everything;

  final Imposed imposed;

  private final Supplier<ClassLoader> loaders;
  private final Set<String> wanted;
  private final Set<String> skipped;
  private final Map<String, Set<String>> classes = new LinkedHashMap<>();
  private ClassLoader loader;

  Selection(Message setup, Message request, Supplier<ClassLoader> loaders) {
    this.setup = setup;
    this.loaders = loaders;
    loader = loaders.get();
    imposed = Imposed.by(request);
    imposed.impose();
    everything = !request.has("test");
    List<String> asked = everything ? setup.texts("testClass") : request.texts("test");
    wanted = new LinkedHashSet<>(imposed.earlier);
    wanted.addAll(asked);
    skipped = new HashSet<>(request.texts("skip"));
    for (String id : wanted) {
      String name = id.split("#")[0];
      if (!skipped.contains(outer(name))) {
        classes.computeIfAbsent(outer(name), unused -> new LinkedHashSet<>()).add(name);
      }
    }
    // A class runs in one piece, so one that also has earlier tests moves to the end.
    for (String id : asked) {
      String outer = outer(id.split("#")[0]);
      if (isOrdered() && classes.containsKey(outer)) {
        classes.put(outer, classes.remove(outer));
      }
    }
  }

  /** Whether the methods of a class are to run in the order of their ranks. */
  boolean isOrdered() {
    return !imposed.earlier.isEmpty();
  }

  static String outer(String className) {
    int nested = className.indexOf('$');
    return nested > 0 ? className.substring(0, nested) : className;
  }

  List<String> outerClasses() {
    return new ArrayList<>(classes.keySet());
  }

  /** The named classes among an outer class and those nested in it. */
  Set<String> classesIn(String outerClass) {
    return classes.get(outerClass);
  }

  ClassLoader loader() {
    return loader;
  }

  /** Where the build isolates test classes, gives the next one a class loader of its own. */
  void isolate() {
    if (setup.has("isolated")) {
      loader = loaders.get();
      imposed.impose();
      Thread.currentThread().setContextClassLoader(loader);
    }
  }

  Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, false, loader);
  }

  /** The test classes that extend an abstract one with nested classes, unless they run anyway. */
  List<Class<?>> heirsOf(String outerClass) throws ClassNotFoundException {
    List<Class<?>> heirs = new ArrayList<>();
    Class<?> base = load(outerClass);
    if (!Modifier.isAbstract(base.getModifiers()) || base.getDeclaredClasses().length == 0) {
      return heirs;
    }
    for (String name : setup.texts("testClass")) {
      if (!classes.containsKey(outer(name)) && base.isAssignableFrom(load(name))) {
        heirs.add(load(name));
      }
    }
    return heirs;
  }

  /** Whether a test that was found by way of the class `root` is to run. */
  boolean includes(String root, String id) {
    String owner = id.split("#")[0];
    boolean asked = wanted.contains(id) || wanted.contains(owner) || wanted.contains(root);
    return asked && !skips(id);
  }

  boolean skips(String id) {
    return skipped.contains(id) || skipped.contains(id.split("#")[0]);
  }

  /** A runner may not know a method by the build's name for it. Then its whole class runs. */
  boolean widen(String className) {
    return skipped.isEmpty() && wanted.add(className);
  }
}
