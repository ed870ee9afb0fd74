package pracrepair.worker.inputs;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import pracrepair.boot.TestEvents;
import pracrepair.worker.Message;

/** Hears from {@link CallProbes} what the tests call, and when the changed code runs. */
public final class Recorder implements TestEvents.Listener {
  private static final int STEPS_A_TEST = 1500;
  private static final int EVENTS_A_TEST = 20_000;
  private static final int INVOCATIONS_A_TEST = 40;
  private static final int LOOKS_A_TEST = 8;

  /** The latest arguments of the changed classes' methods, after their heads. */
  private static final Map<String, Object[]> LATEST = new HashMap<>();

  private static final Map<String, Integer> INVOCATIONS = new HashMap<>();
  private static Log log = new Log();
  private static int eventsLeft;
  private static int lastStep;
  private static int looksLeft;

  /** The step whose call has not returned, though it may have thrown; or -1. */
  private static int open;

  private static String openHead;
  private static String openCaller;
  private static boolean awaitsSecret;
  private static boolean isReading;

  static {
    TestEvents.listen(new Recorder());
  }

  private Recorder() {}

  public static synchronized void start() {
    log = new Log();
    INVOCATIONS.clear();
    turnTo("");
  }

  /** Adds made-up calls of these methods, as those of a test with no name. */
  public static synchronized void invent(List<String> members, ClassLoader loader) {
    log.test = "\t-1";
    quietly(() -> members.forEach(member -> new InventedCalls(log).add(member, loader)));
  }

  public static synchronized void stop(Message reply) {
    for (Log.Entry entry : log.entries) {
      reply.add("step", String.join("\t", entry.test, entry.role, entry.step));
    }
    log.enums.forEach(constants -> reply.add("enum", constants));
    log = new Log();
    LATEST.clear();
    eventsLeft = looksLeft = 0;
  }

  @Override
  public void started(String id, String label) {
    turnTo(id);
  }

  @Override
  public void finished(String id, String label, Throwable failure) {}

  /** A test is about to make a call. One made from within a recorded call is a part of that. */
  public static synchronized void before(Object[] values, String head, String caller) {
    if (isReading) {
      return;
    } else if (--eventsLeft < 0 || log.entries.size() > lastStep) {
      eventsLeft = 0;
      open = -1;
    } else if (open < 0 || !isWithinOpenCall()) {
      awaitsSecret = Secrets.isSecret(head.split("\t")[2]);
      awaitsSecret |= Arrays.stream(values).anyMatch(Secrets::isSecret);
      open = -1;
      boolean stubs =
          head.startsWith("call") && values[0] != null && Mocks.mockedType(values[0]) != null;
      if (!awaitsSecret && !stubs && !head.startsWith("unrecorded")) {
        quietly(() -> open = log.add(head, values));
      }
      openHead = head;
      openCaller = caller;
    }
  }

  public static synchronized void after(Object result, String head) {
    if (!isReading && head.equals(openHead)) {
      if (awaitsSecret) {
        Secrets.remember(result);
      } else if (open >= 0) {
        log.noteResult(open, result);
      }
      open = -1;
      awaitsSecret = false;
    }
  }

  /** A method of a changed class begins. */
  public static synchronized void entered(Object[] values, String head, String method) {
    if (looksLeft > 0 && !isReading) {
      LATEST.put(method, new Object[] {head, values});
    }
  }

  /** A changed method begins. */
  public static synchronized void reached() {
    if (isReading) {
      return;
    } else if (open >= 0) {
      log.entries.get(open).role = "reached";
    }
    if (looksLeft > 0) {
      looksLeft--;
      for (StackTraceElement frame : new Throwable().getStackTrace()) {
        Object[] call = LATEST.remove(frame.getClassName() + "#" + frame.getMethodName());
        if (call != null && !(open >= 0 && call[0].equals(openHead))) {
          addInner((String) call[0], (Object[]) call[1]);
        }
      }
    }
  }

  /** A method of a changed class has called another object, which may be a mock or a lambda. */
  public static void answered(Object result, Object asked, String signature) {
    if (log.makers.hasStandIn(asked)) {
      synchronized (Recorder.class) {
        int first = log.entries.size();
        quietly(() -> log.makers.answer(asked, signature, result));
        log.entries.listIterator(first).forEachRemaining(entry -> entry.role = "early");
      }
    }
  }

  private static void addInner(String head, Object[] values) {
    if (!Secrets.isSecret(head.split("\t")[2])) {
      quietly(() -> log.markInner(log.add(head, values)));
    }
  }

  /** Reading an object may run the project's code, which is then not to be recorded. */
  private static void quietly(Runnable reading) {
    if (!isReading) {
      isReading = true;
      try {
        reading.run();
      } finally {
        isReading = false;
      }
    }
  }

  private static boolean isWithinOpenCall() {
    String name = openHead.split("\t")[2];
    StackTraceElement[] stack = new Throwable().getStackTrace();
    for (int depth = 2; depth + 1 < stack.length; depth++) {
      boolean isItsCaller = stack[depth + 1].getClassName().equals(openCaller);
      if (isItsCaller && stack[depth].getMethodName().equals(name)) {
        return true;
      }
    }
    return false;
  }

  private static synchronized void turnTo(String test) {
    int invocation = INVOCATIONS.merge(test, 1, Integer::sum);
    boolean isHeard = invocation <= INVOCATIONS_A_TEST;
    log.test = test + "\t" + invocation;
    lastStep = log.entries.size() + STEPS_A_TEST;
    eventsLeft = isHeard ? EVENTS_A_TEST : 0;
    looksLeft = isHeard ? LOOKS_A_TEST : 0;
    open = -1;
  }
}
