package pracrepair.worker.runner;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.management.ManagementFactory;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import pracrepair.worker.Message;

/**
 * A project with Spring's test contexts, kept alive from one run to the next. Each run must find it
 * as a new JVM would have made it. Where that is in doubt it is given up, and its JVM with it.
 */
public final class Application {
  private static final long WIND_DOWN_MILLIS = 50;
  private static final long CLASS_BYTES = 512L << 20;

  /** Databases and containers that live in a library's static fields. */
  private static final List<String> KEEP_DATA =
      Arrays.asList(
          "org.hsqldb.Database",
          "org.apache.derby.impl.db.BasicDatabase",
          "org.sqlite.core.NativeDB",
          "org.testcontainers.utility.ResourceReaper");

  /** The threads that wait for a connection, which Java counts as running. */
  private static final Pattern LISTENING =
      Pattern.compile("(org\\.apache\\.tomcat\\.util|jdk\\.internal)\\.net\\..*");

  private static final Pattern CHANGES_SETTINGS =
      Pattern.compile("(set|clear|System)Propert|setDefault\\W|/Default(Locale|TimeZone)");

  private static volatile Application current;

  final KeptLoader loader;
  final Shapes shapes;
  final UsedFiles files;
  final UnaryOperator<byte[]> contextProbes;
  final Statics statics = new Statics(this);

  private final Contexts contexts = new Contexts(this);
  private final List<Thread> earlierThreads = JvmState.otherThreads();
  private final ZoneId zone = ZoneId.systemDefault();
  private final LocalDate day = LocalDate.now(zone);
  private volatile String givenUp;

  /** Work on the application that may fail in any way, as with an unknown version of a library. */
  private interface Step {
    void run() throws Exception;
  }

  Application(Message setup, ClassStore store, Message request) throws IOException {
    files = new UsedFiles(new TouchRecorder(setup.texts("own"), true), setup.text("scratch"));
    loader = new KeptLoader(this, store, request.classes());
    shapes = new Shapes(store.newHidden("runner.Opener"), loader);
    contextProbes = store.newHidden("runner.ContextProbes");
    Reach.forgetStates();
    current = this;
  }

  /** Whether there is anything to keep. Otherwise a new class loader does as well. */
  boolean hasStarted() {
    return contexts.wereWanted;
  }

  /** Returns the first reason why it cannot serve another run, or null. */
  String whyGivenUp() {
    return givenUp;
  }

  void giveUp(String reason) {
    if (givenUp == null) {
      givenUp = reason;
    }
  }

  /**
   * Swaps in the code and the probes of a run, and undoes what earlier runs did to static fields.
   */
  void beginRun(Message request, List<ClassFileTransformer> agent) {
    attempt(
        () -> {
          if (request.has("anew")) {
            giveUp("it has changed an outcome");
          }
          String file = files.changed();
          if (file != null || !day.equals(LocalDate.now(zone))) {
            giveUp((file == null ? "the date" : file) + " has changed");
          }
          Set<Integer> altered = loader.take(request.classes(), request.texts("stale"));
          Set<Integer> probed = loader.probeWith(agent);
          if (request.has("fromTheStart")) {
            altered.addAll(probed);
          }
          if (!Collections.disjoint(altered, statics.reached)) {
            giveUp("the code in question ran while a class was initialized");
          }
          if (statics.dependOnSettings() && loader.anyOwnClassNames(CHANGES_SETTINGS)) {
            giveUp("a class was initialized from settings of the JVM that a test may change");
          }
          if (givenUp == null) {
            loader.swap();
            contexts.closeMadeBy(altered);
            statics.restore();
          }
        });
  }

  /** Takes the probes out, and checks that nothing is left which the next run could not undo. */
  void endRun() {
    attempt(
        () -> {
          if (Deadline.passed) {
            giveUp("a test ran out of time");
          }
          if (givenUp == null && hasStarted()) {
            loader.probeWith(Collections.emptyList());
            loader.swap();
            contexts.endRun();
            statics.checkRestorable();
            checkThreads();
            checkMemory();
            KEEP_DATA.stream()
                .filter(loader.defined::containsKey)
                .forEach(name -> giveUp(name + " may keep data"));
          }
        });
  }

  private void checkThreads() throws InterruptedException {
    for (Thread thread : JvmState.otherThreads()) {
      if (!earlierThreads.contains(thread) && isBusy(thread)) {
        thread.join(WIND_DOWN_MILLIS);
        if (isBusy(thread)) {
          giveUp("the thread " + thread.getName() + " is still at work");
        }
      }
    }
  }

  private boolean isBusy(Thread thread) {
    boolean runs = thread.getState() == Thread.State.RUNNABLE;
    StackTraceElement[] stack = thread.getStackTrace();
    for (StackTraceElement frame : stack) {
      if (loader.isOwn(frame.getClassName())) {
        return true;
      }
      runs &= !LISTENING.matcher(frame.getClassName()).matches();
    }
    return runs && stack.length > 0;
  }

  private void checkMemory() {
    Runtime runtime = Runtime.getRuntime();
    long classes = ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed();
    if (classes > CLASS_BYTES
        || runtime.totalMemory() - runtime.freeMemory() > runtime.maxMemory() * 0.8) {
      giveUp("memory is running short");
    }
  }

  private void attempt(Step step) {
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      step.run();
    } catch (Exception | LinkageError failure) {
      giveUp(failure.toString());
    } finally {
      thread.setContextClassLoader(usual);
    }
  }

  /** Is called as a class's initializer begins. */
  public static void initializing(String name) {
    current.statics.initializing(name);
  }

  /** Is called as a class's initializer returns. */
  public static void initialized(String name) {
    current.attempt(() -> current.statics.initialized(name));
  }

  /** Is called before the project uses a static member of a library's class. */
  public static void usingLibrary(String name) {
    try {
      current.statics.usingLibrary(name);
    } catch (ClassNotFoundException | NoClassDefFoundError | RuntimeException unknown) {
      current.giveUp(unknown.toString());
    }
  }

  /** Is called as Spring is asked for the context of a test. */
  public static void contextWanted(Object cache, Object key) {
    current.contexts.wanted(cache, key);
  }

  /** Is called with Spring's answer. */
  public static void contextGiven(Object context) {
    current.attempt(() -> current.contexts.given(context));
  }

  /** Is called with Spring's answer to whether it has made a context. */
  public static boolean isContextLoaded(boolean isCached, Object key) {
    return isCached && current.contexts.isInUse(key);
  }
}
