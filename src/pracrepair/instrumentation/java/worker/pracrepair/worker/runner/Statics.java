package pracrepair.worker.runner;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import pracrepair.worker.Hashes;

/**
 * The static fields of an application as its class initializers left them. They are those of the
 * project's classes, and of the library classes that the project calls or assigns to directly.
 */
final class Statics {
  /** The static fields of one class. */
  static final class Saved {
    final Class<?> type;
    final Snapshot snapshot;

    /** The hashes by which {@link Reach} knows a use of them. */
    final Set<Integer> marks = new HashSet<>();

    Saved(Shapes shapes, Class<?> type) {
      this.type = type;
      snapshot = new Snapshot(shapes, Collections.emptyList(), Collections.singleton(type));
      marks.add(markOf(type.getName()));
      for (Field field : shapes.staticFields(type)) {
        marks.add(Hashes.ofField(field));
      }
    }

    boolean isAmong(Set<Integer> reached) {
      return !Collections.disjoint(reached, marks);
    }
  }

  private final class Initializer {
    final Set<Integer> reached = Reach.beginWatching();
    final int settings = SharedState.ofTheJvm();
    final int effects = application.files.effects();
  }

  final List<Saved> all = new CopyOnWriteArrayList<>();

  /** All that ran while a class was initialized. */
  final Set<Integer> reached = ConcurrentHashMap.newKeySet();

  private final Application application;
  private final Map<String, Initializer> running = new ConcurrentHashMap<>();
  private final Map<String, Integer> libraries = new ConcurrentHashMap<>();

  Statics(Application application) {
    this.application = application;
  }

  void initializing(String name) {
    running.put(name, new Initializer());
  }

  /** An initializer will not run again, so it must have done nothing but fill its own class. */
  void initialized(String name) throws ClassNotFoundException {
    Initializer ended = running.remove(name);
    Reach.endWatching(ended.reached);
    reached.addAll(ended.reached);
    if (ended.settings != SharedState.ofTheJvm()
        || ended.effects != application.files.effects()
        || all.stream().anyMatch(one -> one.isAmong(ended.reached) && one.snapshot.hasChanged())) {
      application.giveUp("the initializer of " + name + " shares state with other code");
    }
    all.add(new Saved(application.shapes, Class.forName(name, false, application.loader)));
  }

  void usingLibrary(String name) throws ClassNotFoundException {
    Integer mark = libraries.get(name);
    if (mark == null) {
      mark = markOf(name);
      Class<?> type = Class.forName(name, true, application.loader);
      if (libraries.putIfAbsent(name, mark) == null
          && type.getClassLoader() == application.loader) {
        all.add(new Saved(application.shapes, type));
      }
    }
    Reach.watched(mark);
  }

  /** Whether an initializer has read a system property, the locale or the time zone. */
  boolean dependOnSettings() {
    return reached.contains(markOf(System.class.getName()));
  }

  private static int markOf(String className) {
    return Hashes.of(className + ".<statics>");
  }

  List<Saved> changed() {
    List<Saved> found = new ArrayList<>(all);
    found.removeIf(one -> !one.snapshot.hasChanged());
    return found;
  }

  void checkRestorable() {
    running.keySet().forEach(name -> application.giveUp(name + " could not be initialized"));
    for (Saved one : all) {
      if (!one.snapshot.isRestorable()) {
        application.giveUp("a static field of " + one.type.getName() + " cannot be restored");
      }
    }
  }

  /** The earliest comes last, since two classes may hold the same object. */
  void restore() {
    for (int i = all.size() - 1; i >= 0; i--) {
      all.get(i).snapshot.restore();
    }
  }
}
