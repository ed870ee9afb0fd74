package pracrepair.worker.runner;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import pracrepair.worker.Hashes;
import pracrepair.worker.Message;

/**
 * Records which methods, classes, static fields and files each test reaches, and which of those
 * fields and files it leaves changed. All are known by hashes of their names.
 *
 * <p>What runs while a class is initialized is also credited to that class's state: later tests use
 * the result without running the code.
 */
public final class Reach {
  private static final int JVM_SETTINGS = Hashes.of("<settings>");
  private static final int MASK = (1 << 14) - 1;

  /** Spares most probes the lock. It holds only what is in {@link #pending}. */
  private static final int[] RECENT = new int[MASK + 1];

  private static final Map<String, Set<Integer>> BY_TEST = new HashMap<>();
  private static final Map<Integer, Set<Integer>> BY_STATE = new HashMap<>();
  private static final Map<Integer, Integer> FILLING = new HashMap<>();
  private static Set<Integer> pending = new HashSet<>();
  private static final Map<String, Set<Integer>> WRITES = new HashMap<>();
  private static final Set<Integer> WRITTEN = new HashSet<>();

  /** The tests of the current class that changed the JVM's settings. It may yet put them back. */
  private static final Set<String> RECONFIGURING = new HashSet<>();

  /** Each of these sets is told of all that is reached, in whichever test. */
  private static final List<Set<Integer>> WATCHING = new ArrayList<>();

  private static int settings;
  private static int settingsBeforeClass;
  private static SharedState shared;
  private static boolean anyFilling;
  private static String outerClass = "";
  private static boolean inSetUp;

  private Reach() {}

  static synchronized void begin(SharedState state) {
    shared = state;
  }

  /** Is called on entry to a method. */
  public static void hit(int method, int type) {
    if (anyFilling || RECENT[method & MASK] != method) {
      note(method, type);
    }
  }

  /** Is called with a static field's value, or with null if that is a primitive or a string. */
  public static void read(Object value, int field, int type) {
    int access = field ^ type;
    if (anyFilling || RECENT[access & MASK] != access) {
      note(field, type);
      if (!isFilling(type)) {
        RECENT[access & MASK] = access;
        if (!shared.watch(value, access, field)) {
          note(Hashes.ANY_CODE, type);
        }
      }
    }
  }

  /** Is called where a static field of the type is set, or other state that tests share. */
  public static void wrote(int state, int type) {
    watched(state);
    if (RECENT[~state & MASK] != ~state && !isFilling(type)) {
      synchronized (Reach.class) {
        RECENT[~state & MASK] = ~state;
        WRITTEN.add(state);
      }
    }
  }

  /** Ties a field to its class's state, since code may read it by the name of a subclass. */
  public static synchronized void declares(int field, int type) {
    BY_STATE.computeIfAbsent(field, absent -> new HashSet<>()).add(type);
  }

  private static synchronized boolean isFilling(int type) {
    return FILLING.containsKey(type);
  }

  public static synchronized void beginFilling(int type) {
    FILLING.merge(type, 1, Integer::sum);
    BY_STATE.computeIfAbsent(type, absent -> new HashSet<>());
    anyFilling = true;
  }

  /** An initializer that throws never comes here, and counts as filling until its test ends. */
  public static synchronized void endFilling(int type) {
    FILLING.computeIfPresent(type, (same, depth) -> depth > 1 ? depth - 1 : null);
    anyFilling = !FILLING.isEmpty() || !WATCHING.isEmpty();
  }

  /** Returns a set that gathers what is reached or written until {@link #endWatching}. */
  static synchronized Set<Integer> beginWatching() {
    WATCHING.add(new HashSet<>());
    anyFilling = true;
    return WATCHING.get(WATCHING.size() - 1);
  }

  static synchronized void endWatching(Set<Integer> gathered) {
    WATCHING.removeIf(one -> one == gathered);
    anyFilling = !FILLING.isEmpty() || !WATCHING.isEmpty();
  }

  static synchronized boolean isWatched() {
    return !WATCHING.isEmpty();
  }

  /** Tells only those who watch. */
  static void watched(int hash) {
    if (anyFilling) {
      synchronized (Reach.class) {
        WATCHING.forEach(gathered -> gathered.add(hash));
      }
    }
  }

  /** Drops what is known of the initializers, once the classes are loaded anew. */
  static synchronized void forgetStates() {
    BY_STATE.clear();
    FILLING.clear();
    WATCHING.clear();
  }

  private static synchronized void note(int method, int type) {
    RECENT[method & MASK] = method;
    pending.add(method);
    pending.add(type);
    watched(method);
    for (Integer state : FILLING.keySet()) {
      BY_STATE.get(state).add(method);
      BY_STATE.get(state).add(type);
    }
  }

  static synchronized void turnTo(String name) {
    credit(outerClass);
    if (settings != settingsBeforeClass) {
      RECONFIGURING.forEach(id -> writesOf(id).add(JVM_SETTINGS));
    }
    RECONFIGURING.clear();
    settingsBeforeClass = settings;
    pending.add(JVM_SETTINGS);
    outerClass = name;
    inSetUp = true;
  }

  /** What ran between two tests is left for the second, which is constructed before it starts. */
  static synchronized void started(String id) {
    String outer = Selection.outer(id.split("#")[0]);
    if (!outer.equals(outerClass)) {
      BY_TEST.computeIfAbsent(outer, absent -> new HashSet<>()).addAll(pending);
      turnTo(outer);
    }
    if (inSetUp) {
      credit(outerClass);
    }
    inSetUp = !id.contains("#");
  }

  static synchronized void finished(String id) {
    credit(id.contains("#") ? id : outerClass);
  }

  /** Moves what the tests reached into the message, and adds what the initializers did. */
  static synchronized void report(Message message) {
    turnTo("");
    BY_TEST.remove("");
    BY_TEST.forEach(
        (test, hashes) -> {
          message.add("reacher", test).add("reached", packed(hashes));
          message.add("wrote", packed(WRITES.getOrDefault(test, Collections.emptySet())));
        });
    BY_STATE.forEach(
        (type, hashes) -> message.add("state", type.toString()).add("filledBy", packed(hashes)));
    BY_TEST.clear();
    WRITES.clear();
  }

  private static Set<Integer> writesOf(String id) {
    return WRITES.computeIfAbsent(id, absent -> new HashSet<>());
  }

  private static void credit(String id) {
    WRITTEN.addAll(shared.takeChanged());
    int before = settings;
    settings = SharedState.ofTheJvm();
    if (settings != before) {
      RECONFIGURING.add(id);
    }
    BY_TEST.computeIfAbsent(id, absent -> new HashSet<>()).addAll(pending);
    if (!pending.isEmpty() || !WRITTEN.isEmpty()) {
      writesOf(id).addAll(WRITTEN);
      WRITTEN.clear();
      pending = new HashSet<>();
      Arrays.fill(RECENT, 0);
    }
    FILLING.clear();
    anyFilling = !WATCHING.isEmpty();
  }

  private static byte[] packed(Set<Integer> hashes) {
    ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * hashes.size());
    bytes.order(ByteOrder.nativeOrder());
    hashes.forEach(bytes::putInt);
    return bytes.array();
  }
}
