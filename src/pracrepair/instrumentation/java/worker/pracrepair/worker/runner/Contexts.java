package pracrepair.worker.runner;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/**
 * The contexts in Spring's test cache. Where a new JVM would make one, the cached one is put back
 * into the state in which it was made. If that cannot be done it is closed, and Spring makes it
 * anew.
 */
final class Contexts {
  /** The system properties in which Spring Boot and its libraries note that they have started. */
  private static final Pattern OF_LIBRARIES =
      Pattern.compile(
          "PID|\\w*LOG\\w+|APPLICATION_\\w+|(org\\.jboss\\.logging|com\\.zaxxer|catalina)\\..*"
              + "|java\\.awt\\.headless|spring\\.beaninfo\\.ignore");

  private final Application application;

  /** By Spring's MergedContextConfiguration, which is also its own cache's key. */
  private final Map<Object, Context> cached = new HashMap<>();

  private final Set<String> databasesInUse = new HashSet<>();
  private final Set<String> everSaved = new HashSet<>();
  private Context making;
  private Context resuming;

  /** Whether any test has asked for a context. */
  volatile boolean wereWanted;

  Contexts(Application application) {
    this.application = application;
  }

  /** Is called as Spring is asked for a context, before it looks into its cache. */
  synchronized void wanted(Object cache, Object key) {
    wereWanted = true;
    if (making != null) {
      application.giveUp("a context could not be made");
    }
    Context known = cached.get(key);
    if (known != null && !known.inUse && known.prepareToResume()) {
      resuming = known;
    } else if (known == null || !known.inUse || !known.isActive()) {
      close(other -> other == known);
      making = new Context(cache, key);
    }
  }

  /** Is called with the context that Spring answers with. */
  synchronized void given(Object context) {
    if (resuming != null) {
      resuming.resume();
      resuming = null;
    } else if (making != null) {
      Context made = making;
      making = null;
      made.save(context);
    }
  }

  /** Whether a new JVM would have this context by now. */
  synchronized boolean isInUse(Object key) {
    return !cached.containsKey(key) || cached.get(key).inUse;
  }

  /** Closes those for which any of these methods ran while they were made. */
  synchronized void closeMadeBy(Set<Integer> methods) {
    close(context -> !Collections.disjoint(context.reached, methods));
  }

  /** Closes those that the next run could not use, and leaves no row in any database. */
  synchronized void endRun() throws ReflectiveOperationException {
    if (making != null) {
      application.giveUp("a context could not be made");
    }
    close(context -> !context.rest());
    Set<String> owned = new HashSet<>();
    cached.values().forEach(one -> one.databases.forEach(database -> owned.add(database.name)));
    Set<?> open = Database.allOpen(application.loader);
    if (!everSaved.containsAll(open)) {
      application.giveUp("a database is open that cannot be restored");
    }
    open.retainAll(owned);
    databasesInUse.clear();
  }

  private void close(Predicate<Context> isChosen) {
    for (Context context : new ArrayList<>(cached.values())) {
      if (isChosen.test(context)) {
        cached.remove(context.key);
        Reflection.call(context.cache, "closeContext", context.key, null);
      }
    }
  }

  private final class Context {
    final Object cache;
    final Object key;
    final Set<Integer> reached = Reach.beginWatching();
    final List<Database> databases = new ArrayList<>();
    boolean inUse = true;

    private final JvmSettings before = new JvmSettings();
    private final int effectsBefore = application.files.effects();
    private final List<Statics.Saved> changedBefore = application.statics.changed();
    private final List<Statics.Saved> statics = new ArrayList<>();
    private Object context;
    private JvmSettings after;

    /** Null for a context that cannot be restored. */
    private Snapshot snapshot;

    Context(Object cache, Object key) {
      this.cache = cache;
      this.key = key;
    }

    boolean isActive() {
      return (Boolean) Reflection.call(context, "isActive");
    }

    void save(Object made) {
      Reach.endWatching(reached);
      context = made;
      after = new JvmSettings();
      cached.put(key, this);
      if (Reflection.call(context, "getParent") != null) {
        application.giveUp("a context has a parent");
      }
      application.statics.all.stream().filter(one -> one.isAmong(reached)).forEach(statics::add);
      boolean standsAlone =
          effectsBefore == application.files.effects()
              && Collections.disjoint(statics, changedBefore);
      if (saveDatabases() && standsAlone) {
        List<Class<?>> classes = new ArrayList<>();
        statics.forEach(one -> classes.add(one.type));
        snapshot = new Snapshot(application.shapes, Collections.singleton(context), classes);
      }
    }

    /** Returns false if one cannot be saved, or holds what another context has put there. */
    private boolean saveDatabases() {
      Set<String> ofOthers = new HashSet<>(databasesInUse);
      boolean complete = true;
      for (DataSource source : dataSources()) {
        Database database = Database.save(source);
        complete &= database != null && !ofOthers.contains(database.name);
        if (database != null) {
          databases.add(database);
          databasesInUse.add(database.name);
          everSaved.add(database.name);
        }
      }
      return complete;
    }

    private List<DataSource> dataSources() {
      Object factory = Reflection.call(context, "getBeanFactory");
      List<DataSource> found = new ArrayList<>();
      Object names =
          Reflection.call(factory, "getBeanNamesForType", DataSource.class, false, false);
      for (String name : (String[]) names) {
        if ((Boolean) Reflection.call(factory, "containsSingleton", name)) {
          found.add((DataSource) Reflection.call(factory, "getBean", name));
        }
      }
      return found;
    }

    /** Restores the databases, unless the run so far would have given another context. */
    boolean prepareToResume() {
      Set<Object> differing = new JvmSettings().differencesFrom(before);
      differing.removeIf(name -> OF_LIBRARIES.matcher(name.toString()).matches());
      return isActive()
          && differing.isEmpty()
          && snapshot.isRestorable()
          && statics.stream().noneMatch(one -> one.snapshot.hasChanged())
          && databases.stream().noneMatch(database -> databasesInUse.contains(database.name))
          && databases.stream().allMatch(Database::restore);
    }

    void resume() {
      inUse = true;
      snapshot.restore();
      after.impose(after.differencesFrom(before));
      databases.forEach(database -> databasesInUse.add(database.name));
      reached.forEach(hash -> Reach.hit(hash, hash));
      for (Statics.Saved one : statics) {
        if (one.snapshot.hasChanged()) {
          one.marks.forEach(field -> Reach.wrote(field, 0));
        }
      }
    }

    /** Ends its part in a run. Returns whether it can serve another. */
    boolean rest() {
      boolean wasUsed = inUse;
      inUse = false;
      return snapshot != null
          && isActive()
          && (!wasUsed || snapshot.isRestorable() && dataSources().size() == databases.size())
          && databases.stream().allMatch(Database::empty);
    }
  }
}
