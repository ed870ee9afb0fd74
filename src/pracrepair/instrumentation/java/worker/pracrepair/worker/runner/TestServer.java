package pracrepair.worker.runner;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import pracrepair.boot.Agent;
import pracrepair.boot.Touches;
import pracrepair.worker.Channel;
import pracrepair.worker.Message;

/** Runs tests: once on the real class path, or for patch after patch in a warm JVM. */
public final class TestServer {
  private static final long UNWIND_MILLIS = 500;

  private static volatile Reporter current;

  private TestServer() {}

  public static void main(String[] arguments)
      throws IOException, InterruptedException, ReflectiveOperationException {
    Channel channel = Channel.open(arguments);
    Message setup = channel.receive();
    System.setProperty("java.class.path", String.join(File.pathSeparator, setup.texts("path")));
    Runtime.getRuntime().addShutdownHook(new Thread(TestServer::reportExit));
    if (setup.has("testFolder")) {
      new Explorer(channel, setup).serve();
    } else if (setup.has("keeps")) {
      keep(channel, setup);
    } else if (setup.has("reloaded")) {
      serve(channel, setup);
    }
    Message request = channel.receive();
    PatchedFiles.show(setup, request);
    run(channel, setup, request, ClassLoader::getSystemClassLoader);
    channel.send(new Message().add("done", ""));
    System.exit(0); // Whatever threads the tests left behind.
  }

  /** Serves each request in a fresh class loader. */
  private static void serve(Channel channel, Message setup)
      throws IOException, InterruptedException, ReflectiveOperationException {
    Map<String, ClassStore> stores = new HashMap<>();
    JvmState clean = new JvmState();
    Function<Object, Long> fingerprints = null;
    while (true) {
      Message request = channel.receive();
      PatchedFiles.show(setup, request);
      stores.values().forEach(known -> known.forget(request.texts("stale")));
      // An agent needs the classes as javac wrote them.
      String rewriter =
          request.has("agent")
              ? null
              : request.has("reach") ? "runner.ReachProbes" : "runner.LoopGuard";
      if (!stores.containsKey(rewriter)) {
        stores.put(rewriter, new ClassStore(setup, rewriter));
      }
      ClassStore store = stores.get(rewriter);
      if (request.has("reach")) {
        if (fingerprints == null) {
          store.newHidden("runner.TouchProbes");
          fingerprints = store.newHidden("runner.Fingerprints");
        }
        clean.restore();
        Reach.forgetStates();
        Reach.begin(new SharedState(fingerprints));
        Touches.listener = new TouchRecorder(setup.texts("own"), false);
      }
      Supplier<ClassLoader> freshStart =
          () -> {
            clean.restore();
            SystemLoader.current = new PatchLoader(store, request.classes());
            JvmState.registerDrivers(SystemLoader.current);
            return SystemLoader.current;
          };
      Runnable detach = attach(request, null, new ArrayList<>());
      Message reply = runWarm(channel, setup, request, freshStart, store);
      detach.run();
      channel.send(current.ranOutOfMemory || clean.isSpoiled() ? reply.add("spent", "") : reply);
    }
  }

  /** Serves all requests in one class loader, from when a test first asks Spring for a context. */
  private static void keep(Channel channel, Message setup)
      throws IOException, InterruptedException, ReflectiveOperationException {
    ClassStore store = new ClassStore(setup, null);
    JvmState clean = new JvmState();
    store.newHidden("runner.TouchProbes");
    Function<Object, Long> fingerprints = store.newHidden("runner.Fingerprints");
    Application application = null;
    while (true) {
      Message request = channel.receive();
      PatchedFiles.show(setup, request);
      store.forget(request.texts("stale"));
      Deadline.passed = false;
      clean.restore();
      Reach.begin(new SharedState(request.has("reach") ? fingerprints : value -> 0L));
      boolean isKept = application != null && application.hasStarted();
      if (!isKept) {
        application = new Application(setup, store, request);
      }
      ClassLoader loader = application.loader;
      SystemLoader.current = loader;
      List<ClassFileTransformer> agent = new ArrayList<>();
      final Runnable detach = attach(request, loader, agent);
      application.beginRun(request, agent);
      if (isKept && application.whyGivenUp() != null) {
        channel.send(new Message().add("refused", "").add("spent", application.whyGivenUp()));
        continue;
      }
      JvmState.registerDrivers(loader);
      Touches.listener = application.files;
      Message reply = runWarm(channel, setup, request, () -> loader, store);
      application.endRun();
      detach.run();
      if (isKept) {
        reply.add("kept", "");
      }
      if (application.hasStarted() && application.whyGivenUp() != null) {
        reply.add("spent", application.whyGivenUp());
      } else if (current.ranOutOfMemory
          || (application.hasStarted() ? clean.isReconfigured() : clean.isSpoiled())) {
        reply.add("spent", "");
      }
      channel.send(reply);
    }
  }

  private static Runnable attach(
      Message request, ClassLoader kept, List<ClassFileTransformer> added)
      throws IOException, ReflectiveOperationException {
    return request.has("agent") ? Agent.attach(request.text("agent"), kept, added) : () -> {};
  }

  /** Runs the tests, and returns the reply. */
  private static Message runWarm(
      Channel channel,
      Message setup,
      Message request,
      Supplier<ClassLoader> loaders,
      ClassStore store)
      throws InterruptedException {
    Deadline.passed = false;
    Thread tests = run(channel, setup, request, loaders);
    if (Deadline.passed) {
      tests.interrupt();
      tests.join(UNWIND_MILLIS);
    }
    Touches.listener = null;
    Message reply = new Message().add("done", "");
    if (request.has("reach")) {
      Reach.report(reply);
      store.reportUnprobed(reply);
    }
    return reply;
  }

  /** A new thread each time leaves no thread-local behind, and frees this one to watch it. */
  static Thread run(Channel channel, Message setup, Message request, Supplier<ClassLoader> loaders)
      throws InterruptedException {
    Reporter reporter = new Reporter(channel, request);
    current = reporter;
    Selection selection = new Selection(setup, request, loaders);
    Thread tests = new Thread(() -> runAll(setup.texts("framework"), selection, reporter), "main");
    tests.setContextClassLoader(selection.loader());
    tests.setUncaughtExceptionHandler((thread, thrown) -> reporter.abort("error", thrown));
    tests.start();
    new Watchdog(request, reporter).watch(tests);
    reporter.close();
    return tests;
  }

  private static void runAll(List<String> frameworks, Selection selection, Reporter reporter) {
    List<String> left = selection.outerClasses();
    for (String name : frameworks) {
      try {
        left = framework(name, selection, reporter).run(left);
      } catch (ReflectiveOperationException | LinkageError mismatch) {
        String why = "PracRepair's own JVM cannot drive this version of " + name;
        left.forEach(outer -> reporter.notRun(outer, "", new LinkageError(why, mismatch)));
        return;
      }
      if (left.isEmpty()) {
        return;
      }
    }
  }

  /** By name, so that nothing links against a framework that the project does not have. */
  private static Framework framework(String name, Selection selection, Reporter reporter)
      throws ReflectiveOperationException {
    return Class.forName("pracrepair.worker.runner." + name)
        .asSubclass(Framework.class)
        .getDeclaredConstructor(Selection.class, Reporter.class)
        .newInstance(selection, reporter);
  }

  private static void reportExit() {
    Throwable exit = new Throwable("The JVM was told to exit while this test ran");
    for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
      for (StackTraceElement frame : stack) {
        if (frame.getClassName().equals("java.lang.Runtime")) {
          exit.setStackTrace(stack);
        }
      }
    }
    if (current != null) {
      current.abort("crashed", exit);
    }
  }
}
