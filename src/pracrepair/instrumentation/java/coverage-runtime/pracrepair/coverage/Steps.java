package pracrepair.coverage;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import pracrepair.boot.TestEvents;

/**
 * A failing test's run, as the test's own lines in order, each with what production code did for
 * it. The last steps are kept apart and all earlier ones are folded into the first.
 */
public final class Steps {
  private static final int KEPT = 500;
  private static final ThreadLocal<Calls> CALLS = ThreadLocal.withInitial(Calls::new);
  private static final Deque<Step> STEPS = new ArrayDeque<>();

  /** Test lines seen since production code last ran: a loop over them adds nothing. */
  private static final Set<Integer> IDLE = new HashSet<>();

  private static final Heap HEAP = new Heap();

  private static WeakReference<Throwable> lastCaught = new WeakReference<>(null);
  private static Step earlier = new Step(0, -1);
  private static Step current = new Step(1, -1);
  private static String prefix;
  private static int runs;

  private Steps() {}

  public static synchronized void start(File folder, String watched) throws IOException {
    HEAP.watched = watched;
    prefix = File.createTempFile("jvm", "", folder).getPath();
    TestEvents.listen(
        new TestEvents.Listener() {
          /** What ran since the last test ended stays: it set this one up. */
          @Override
          public void started(String id, String label) {}

          @Override
          public void finished(String id, String label, Throwable failure) {
            end(id, failure != null);
          }
        });
  }

  public static synchronized void enter(int method, boolean initializer) {
    Calls calls = CALLS.get();
    if (calls.line() >= 0 && !initializer && !calls.initializing()) {
      current.callers.add((long) calls.line() << 32 | method);
    }
    calls.push(method, initializer);
    if (!Slots.inTest(method) && !calls.initializing()) {
      current.depths.merge(method, calls.productionDepth(), Math::min);
    }
  }

  public static synchronized void exit(int method) {
    Calls calls = CALLS.get();
    calls.returnTo(method);
    calls.pop();
    // Back from one of its own methods, a test goes on in the middle of a line.
    if (Slots.inTest(method) && calls.productionDepth() == 0 && calls.line() >= 0) {
      advance(calls.line());
    }
  }

  public static synchronized void line(int method, int line) {
    Calls calls = CALLS.get();
    calls.returnTo(method);
    calls.moveTo(line);
    if (calls.initializing()) {
      return;
    }
    if (!Slots.inTest(line)) {
      current.lines.put(line, true);
    } else if (calls.productionDepth() == 0) {
      advance(line);
    }
  }

  public static synchronized void caught(Throwable exception, int method) {
    Calls calls = CALLS.get();
    if (lastCaught.get() != exception && calls.line() >= 0 && !Slots.inTest(calls.line())) {
      current.raised.add(calls.line());
    }
    lastCaught = new WeakReference<>(exception);
    calls.returnTo(method);
  }

  /** The test method is over, even if an exception took it away unseen. */
  public static synchronized void unwound() {
    CALLS.get().clear();
  }

  /** An assertion held, or the test caught an exception that it expected. */
  public static synchronized void checked() {
    current.checked = true;
  }

  /** The holder of a static field is null. */
  public static synchronized void write(Object holder, String field) {
    HEAP.write(holder, field, CALLS.get(), current.number);
  }

  /**
   * Records a read. Of a field only the last write counts, and of the elements each of the last
   * few.
   */
  public static synchronized void read(Object holder, String field) {
    Heap.Cell cell = HEAP.find(holder, field);
    Calls calls = CALLS.get();
    if (cell == null || calls.line() < 0 || calls.initializing()) {
      return;
    }
    for (Heap.Access write : cell.writes) {
      if (write.line >= 0) {
        current.reads.put((long) calls.line() << 32 | write.line, write.step);
      }
      if (!field.equals(Heap.CONTENTS)) {
        break;
      }
    }
  }

  /** The value is null if the field is primitive. */
  public static synchronized void readWatched(Object holder, Object value, String field) {
    HEAP.readWatched(holder, field, value, CALLS.get(), current.number);
  }

  /** Stands in for {@link System#arraycopy}. */
  public static void arraycopy(Object from, int start, Object to, int target, int length) {
    read(from, Heap.CONTENTS);
    write(to, Heap.CONTENTS);
    System.arraycopy(from, start, to, target, length);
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
    current = new Step(current.number + 1, line);
  }

  private static synchronized void end(String id, boolean failed) {
    if (failed || (!HEAP.watched.isEmpty() && id.contains("#"))) {
      save(id);
    }
    STEPS.clear();
    IDLE.clear();
    unwound();
    earlier = new Step(current.number + 1, -1);
    current = new Step(current.number + 2, -1);
  }

  private static void save(String id) {
    StringBuilder text = new StringBuilder(id.replace('\n', ' ')).append('\n');
    text.append(earlier.toJson()).append('\n');
    STEPS.forEach(step -> text.append(step.toJson()).append('\n'));
    text.append(current.toJson()).append('\n');
    try {
      byte[] bytes = text.toString().getBytes(StandardCharsets.UTF_8);
      Files.write(Paths.get(prefix + "-" + runs + ".steps"), bytes);
      bytes = HEAP.describeWatched().getBytes(StandardCharsets.UTF_8);
      Files.write(Paths.get(prefix + "-" + runs++ + ".cells"), bytes);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
