package pracrepair.conditions;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import pracrepair.boot.TestEvents;
import pracrepair.json.Json;

/**
 * One run of tests under conditions, with the notes of what it touched. The worker knows it only by
 * its interfaces: it runs it to set the zone and locale, and asks it whether there is a deadlock.
 */
public final class Run implements TestEvents.Listener, Runnable, BooleanSupplier {
  private static final ThreadLocal<Object> BUSY = new ThreadLocal<>();

  private static volatile Run current;

  final Inputs inputs;
  final Defaults defaults;
  final Orders orders;
  final Clock clock;
  final Randoms randoms;
  final State state;
  final Delays delays;
  final Accesses accesses;
  final Loops loops = new Loops();

  private final Map<String, List<String>> settings = new HashMap<>();
  private final Map<String, List<Object>> notes = new LinkedHashMap<>();
  private final Deque<String> running = new ArrayDeque<>();
  private final Hangs hangs = new Hangs();
  private volatile Thread testThread;

  /** Begins the run. Each setting is {@code name=value}. */
  public Run(List<String> given, Function<Object, Long> fingerprints) {
    for (String setting : given) {
      String[] parts = setting.split("=", 2);
      if (parts.length == 2) {
        settings.computeIfAbsent(parts[0], name -> new ArrayList<>()).add(parts[1]);
      }
    }
    inputs = new Inputs(this);
    defaults = new Defaults(this);
    orders = new Orders(this);
    clock = new Clock(this);
    randoms = new Randoms(this);
    state = new State(this, fingerprints);
    delays = new Delays(this);
    accesses = new Accesses(this);
    Point.beginRun();
    current = this;
  }

  /** Returns the run that is under way, or null. */
  public static Run current() {
    return current;
  }

  /** Marks the thread as doing our own work, which hooks ignore. False if it already was. */
  public static boolean enter() {
    if (BUSY.get() != null) {
      return false;
    }
    BUSY.set(BUSY);
    return true;
  }

  public static void leave() {
    BUSY.set(null);
  }

  public List<String> all(String name) {
    return settings.getOrDefault(name, Collections.emptyList());
  }

  public boolean has(String name) {
    return settings.containsKey(name);
  }

  public boolean watches(String topic) {
    return all("watch").contains(topic);
  }

  String one(String name) {
    return has(name) ? all(name).get(0) : null;
  }

  /** Whether this thread runs the test method. A time limit moves that to a thread of its own. */
  boolean isTestThread() {
    Thread thread = Thread.currentThread();
    String name = thread.getName();
    return thread == testThread
        || name.equals("Time-limited test")
        || name.startsWith("junit-timeout-thread")
        || name.startsWith("TestNG-method");
  }

  void note(String list, Object entry) {
    synchronized (notes) {
      notes.computeIfAbsent(list, name -> new ArrayList<>()).add(entry);
    }
  }

  static Map<String, Object> entry(Object... namesAndValues) {
    Map<String, Object> entry = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      entry.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return entry;
  }

  @Override
  public void run() {
    defaults.impose();
  }

  @Override
  public boolean getAsBoolean() {
    return !hangs.deadlock().isEmpty();
  }

  @Override
  public void started(String id, String label) {
    testThread = Thread.currentThread();
    state.settle(running.peek());
    running.push(id);
    if (!id.contains("#")) {
      state.noteIfPinned(id);
    } else if (has("notes")) {
      note("ran", id);
    }
  }

  @Override
  public void finished(String id, String label, Throwable failure) {
    state.settle(running.poll());
    if (failure != null && has("notes") && id.contains("#")) {
      hangs.note(this);
      loops.note(this);
    }
  }

  @Override
  public void runEnded() {
    current = null;
    if (has("notes")) {
      accesses.note();
      delays.note();
      synchronized (notes) {
        try {
          Files.write(Paths.get(one("notes")), Json.of(notes).getBytes(UTF_8));
        } catch (IOException unwritable) {
          throw new UncheckedIOException(unwritable);
        }
      }
    }
  }
}
