package pracrepair.worker.runner;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import pracrepair.worker.Message;

/**
 * Records which of the project's methods and classes each test reaches. Both are known by hashes of
 * their names, which no edit renumbers.
 *
 * <p>What runs while a class fills its static state, as in its initializer or a lazy getter, is
 * also credited to that state: later tests use the result without running the code.
 */
public final class Reach {
  private static final int MASK = (1 << 14) - 1;

  /** Spares most probes the lock. It holds only what is in {@link #pending}. */
  private static final int[] RECENT = new int[MASK + 1];

  private static final Map<String, Set<Integer>> BY_TEST = new HashMap<>();
  private static final Map<Integer, Set<Integer>> BY_STATE = new HashMap<>();
  private static final Map<Integer, Integer> FILLING = new HashMap<>();
  private static Set<Integer> pending = new HashSet<>();
  private static boolean anyFilling;
  private static String outerClass = "";
  private static boolean inSetUp;

  private Reach() {}

  /** On entry to a method, and with the class twice where its static field is read. */
  public static void hit(int method, int type) {
    if (anyFilling || RECENT[method & MASK] != method) {
      note(method, type);
    }
  }

  public static synchronized void beginFilling(int type) {
    FILLING.merge(type, 1, Integer::sum);
    BY_STATE.computeIfAbsent(type, absent -> new HashSet<>());
    anyFilling = true;
  }

  /** A method that throws never comes here, and counts as filling until its test ends. */
  public static synchronized void endFilling(int type) {
    FILLING.computeIfPresent(type, (same, depth) -> depth > 1 ? depth - 1 : null);
    anyFilling = !FILLING.isEmpty();
  }

  private static synchronized void note(int method, int type) {
    RECENT[method & MASK] = method;
    pending.add(method);
    pending.add(type);
    for (Integer state : FILLING.keySet()) {
      BY_STATE.get(state).add(method);
      BY_STATE.get(state).add(type);
    }
  }

  static synchronized void turnTo(String name) {
    credit(outerClass);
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

  /** Moves all that was recorded into the message. */
  static synchronized void report(Message message) {
    turnTo("");
    BY_TEST.remove("");
    BY_TEST.forEach((test, hashes) -> message.add("reacher", test).add("reached", packed(hashes)));
    BY_STATE.forEach(
        (type, hashes) -> message.add("state", type.toString()).add("filledBy", packed(hashes)));
    BY_TEST.clear();
    BY_STATE.clear();
  }

  private static void credit(String id) {
    BY_TEST.computeIfAbsent(id, absent -> new HashSet<>()).addAll(pending);
    if (!pending.isEmpty()) {
      pending = new HashSet<>();
      Arrays.fill(RECENT, 0);
    }
    FILLING.clear();
    anyFilling = false;
  }

  private static byte[] packed(Set<Integer> hashes) {
    ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * hashes.size());
    bytes.order(ByteOrder.nativeOrder());
    hashes.forEach(bytes::putInt);
    return bytes.array();
  }
}
