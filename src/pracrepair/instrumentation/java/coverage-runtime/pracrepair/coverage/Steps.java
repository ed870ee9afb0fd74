package pracrepair.coverage;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import pracrepair.boot.TestEvents;
import pracrepair.json.Json;
import pracrepair.values.Secrets;

/**
 * What the probes of a failing test call. It records the test's own lines in order, each with what
 * production code did for it, and the dependences from which the failure's slice is cut. The last
 * steps are kept apart and all earlier ones are folded into the first.
 */
public final class Steps {
  private static final int KEPT = 500;
  private static final int MOST_FILES = 200;
  private static final Object LOCK = new Object();
  private static final ThreadLocal<Calls> CALLS = ThreadLocal.withInitial(Calls::new);
  private static final Deque<Step> STEPS = new ArrayDeque<>();

  /** Test lines seen since production code last ran: a loop over them adds nothing. */
  private static final Set<Integer> IDLE = new HashSet<>();

  private static final Heap HEAP = new Heap();
  private static final Dependences GRAPH = new Dependences();

  /** The names of the files and resources that the test opened. */
  private static final Set<String> FILES = new LinkedHashSet<>();

  private static WeakReference<Throwable> lastCaught = new WeakReference<>(null);
  private static Step earlier = new Step(-1);
  private static Step current = new Step(-1);
  private static int firstNode;
  private static String prefix;
  private static int runs;

  /** The test whose values are still to be written, or an empty name. */
  private static volatile String described;

  private Steps() {}

  public static void start(File folder, String watched, String describedTest) throws IOException {
    HEAP.watched = watched;
    described = describedTest;
    prefix = File.createTempFile("jvm", "", folder).getPath();
    TestEvents.listen(
        new TestEvents.Listener() {
          /** What ran since the last test ended stays: it set this one up. */
          @Override
          public void started(String id, String label) {
            synchronized (LOCK) {
              Calls.RAN.forEach(code -> code.earlierCalls = code.calls);
            }
          }

          @Override
          public void finished(String id, String label, Throwable failure) {
            end(id, failure);
          }
        });
  }

  /** A method begins. Here and below, a method is named by any of its sites. */
  public static void enter(int site) {
    Code code = Site.numbered(site).code;
    if (Describer.current() != null) {
      Describer.current().entered(code);
      return;
    }
    synchronized (LOCK) {
      CALLS.get().push(code, GRAPH.now);
    }
  }

  public static void exit(int site) {
    Code code = Site.numbered(site).code;
    if (Describer.current() != null) {
      Describer.current().exited(code);
      return;
    }
    synchronized (LOCK) {
      Calls calls = CALLS.get();
      Frame frame = calls.returnTo(code, GRAPH.now);
      frame.returned = true;
      calls.pop(GRAPH.now);
      Frame caller = calls.top;
      if (caller == null) {
        return;
      }
      // That a call ends is a result too: a test may have meant it to throw.
      if (!code.name.startsWith("<") || (Slots.inTest(caller.code.line) && !code.isInitializer())) {
        caller.receive(frame.node, GRAPH);
      }
      // Back from one of its own methods, a test goes on in the middle of a line.
      if (Slots.inTest(code.line) && caller.productionDepth == 0) {
        advance(caller.site.line);
      }
    }
  }

  public static void reach(int id) {
    if (Describer.current() != null) {
      Describer.current().reachedSite();
      return;
    }
    Site site = Site.numbered(id);
    synchronized (LOCK) {
      Calls calls = CALLS.get();
      int thrower = site.isHandler && calls.top != null ? calls.top.node : 0;
      Frame frame = calls.returnTo(site.code, GRAPH.now);
      frame.reach(site, GRAPH);
      GRAPH.link(frame.node, -thrower);
      if (frame.initializing || !site.startsLine) {
        return;
      }
      if (!Slots.inTest(site.line)) {
        current.lines.put(site.line, true);
      } else if (frame.productionDepth == 0) {
        advance(site.line);
      }
    }
  }

  /** A variable of the running method has a new value. */
  public static void value(Object value, int site, int variable) {
    Code code = Site.numbered(site).code;
    if (code.secrets.get(variable)) {
      Secrets.remember(value);
    }
    Frame frame = running();
    if (frame != null && frame.code == code && !described.isEmpty()) {
      if (frame.values == null) {
        frame.values = new Object[code.variables.size()];
      }
      frame.values[variable] = value == null ? Describer.NULL : value;
    }
  }

  public static void secret(Object value) {
    Secrets.remember(value);
  }

  public static void caught(Throwable exception) {
    Frame frame = running();
    synchronized (LOCK) {
      if (lastCaught.get() != exception && frame != null && !Slots.inTest(frame.site.line)) {
        current.raised.add(frame.site.line);
      }
      lastCaught = new WeakReference<>(exception);
    }
  }

  /** The test method is over, even if an exception took it away unseen. */
  public static void unwound() {
    synchronized (LOCK) {
      CALLS.get().clear(GRAPH.now);
    }
  }

  /** An assertion held, or the test caught an exception that it expected. */
  public static void checked() {
    synchronized (LOCK) {
      current.checked = true;
    }
  }

  /** The holder of a static field is null. */
  public static void write(Object holder, String field) {
    Frame frame = running();
    if (frame != null) {
      synchronized (LOCK) {
        int before = HEAP.write(holder, field, frame);
        if (field.equals(Heap.CONTENTS)) { // The other elements stay.
          GRAPH.link(frame.node, before > frame.began ? before : -before);
        }
      }
    }
  }

  public static void read(Object holder, String field) {
    Frame frame = running();
    synchronized (LOCK) {
      if (frame != null) {
        GRAPH.link(frame.node, -HEAP.writer(holder, field));
      } else if (Describer.current() != null) {
        Describer.current().read(holder, field);
      }
    }
  }

  /** The value is null if the field is primitive. */
  public static void readWatched(Object holder, Object value, String field) {
    Frame frame = running();
    if (frame != null) {
      synchronized (LOCK) {
        HEAP.readWatched(holder, field, value, frame);
      }
    }
  }

  /** Stands in for {@link System#arraycopy}. */
  public static void arraycopy(Object from, int start, Object to, int target, int length) {
    read(from, Heap.CONTENTS);
    write(to, Heap.CONTENTS);
    System.arraycopy(from, start, to, target, length);
  }

  /** Code has named a file or a resource. */
  public static void named(Object file) {
    Frame frame = running();
    boolean isName =
        file instanceof String
            || file instanceof URL
            || file instanceof URI
            || ((file instanceof File || file instanceof Path)
                && file.getClass().getClassLoader() == null);
    if (isName && frame != null && (!frame.initializing || frame.productionDepth == 0)) {
      synchronized (LOCK) {
        String name = file.toString();
        if (FILES.remove(name) || FILES.size() < MOST_FILES) {
          FILES.add(name);
        }
      }
    }
  }

  /** Returns this thread's running invocation. The describer has none. */
  private static Frame running() {
    return CALLS.get().top;
  }

  private static void advance(int line) {
    if (!current.lines.isEmpty()) {
      IDLE.clear();
      STEPS.add(current);
    } else if (IDLE.add(current.checked ? ~current.line : current.line)) {
      STEPS.add(current);
    }
    if (STEPS.size() > KEPT) {
      earlier.absorb(STEPS.remove());
    }
    current = new Step(line);
  }

  private static void end(String id, Throwable failure) {
    String name = prefix + "-" + runs++;
    Invocations invocations = null;
    synchronized (LOCK) {
      unwound();
      if (!HEAP.watched.isEmpty()) {
        if (failure != null || id.contains("#")) {
          save(name + ".cells", HEAP.describeWatched());
        }
      } else if (failure != null) {
        Slice slice = new Slice(GRAPH, failure);
        invocations = new Invocations(firstNode, slice.end);
        save(name + ".steps", record(id, slice, invocations));
      }
      STEPS.clear();
      IDLE.clear();
      FILES.clear();
      earlier = new Step(-1);
      current = new Step(-1);
      firstNode = GRAPH.now;
    }
    if (invocations != null && id.equals(described)) {
      described = "";
      save(name + ".values", Describer.valuesOf(invocations.chosen, HEAP));
    }
  }

  /**
   * Returns the test's name, and then a line of JSON each for its steps, slice, calls and files.
   */
  private static String record(String id, Slice slice, Invocations invocations) {
    List<String> steps = new ArrayList<>();
    steps.add(earlier.toJson());
    STEPS.forEach(step -> steps.add(step.toJson()));
    steps.add(current.toJson());
    List<StringBuilder> files = new ArrayList<>();
    FILES.forEach(file -> files.add(Json.quote(file, new StringBuilder())));
    return String.join(
        "\n",
        id.replace('\n', ' '),
        steps.toString(),
        slice.toJson(),
        invocations.toJson(),
        files.toString());
  }

  private static void save(String file, String text) {
    try {
      Files.write(Paths.get(file), text.getBytes(StandardCharsets.UTF_8));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
