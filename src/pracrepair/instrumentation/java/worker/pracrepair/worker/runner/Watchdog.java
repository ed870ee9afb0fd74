package pracrepair.worker.runner;

import java.lang.management.ManagementFactory;
import java.util.List;
import pracrepair.worker.Message;

/** Ends a run in which one test, or the whole, takes too long. */
final class Watchdog {
  private static final long POLL_MILLIS = 10;

  /** How often a run under conditions is looked at for a deadlock. Two looks in a row end it. */
  private static final double DEADLOCK_SECONDS = 0.25;

  private final Reporter reporter;
  private final double total;
  private final double each;
  private final double computing;

  Watchdog(Message request, Reporter reporter) {
    this.reporter = reporter;
    total = Double.parseDouble(request.text("total"));
    each = Double.parseDouble(request.text("each"));
    computing = Double.parseDouble(request.text("computing"));
  }

  void watch(Thread tests) throws InterruptedException {
    double start = now();
    double stepStart = start;
    double computedBefore = 0;
    int step = -1;
    double lastLook = start;
    int deadlocks = 0;
    for (tests.join(POLL_MILLIS); tests.isAlive(); tests.join(POLL_MILLIS)) {
      double computed = computing < each ? computed() : 0;
      if (step != reporter.steps) {
        step = reporter.steps;
        stepStart = now();
        computedBefore = computed;
        deadlocks = 0;
      }
      if (now() - lastLook > DEADLOCK_SECONDS) {
        lastLook = now();
        boolean waits =
            tests.getState() == Thread.State.WAITING || tests.getState() == Thread.State.BLOCKED;
        deadlocks = waits && reporter.imposed.isDeadlocked() ? deadlocks + 1 : 0;
      }
      if (deadlocks > 1
          || now() - start > total
          || now() - stepStart > each
          || computed - computedBefore > computing) {
        reporter.abort("timeout", dump(tests, deadlocks > 1));
        Deadline.passed = true;
        return;
      }
    }
  }

  private static double now() {
    return System.nanoTime() / 1e9;
  }

  /** Processor time tells a loop from a busy machine, which time on the clock cannot. */
  private static double computed() {
    long nanos = 0;
    for (Thread thread : JvmState.otherThreads()) {
      nanos += Math.max(0, ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()));
    }
    return nanos / 1e9;
  }

  /** The test's stack, and as its causes those of the newest other threads. */
  private static Throwable dump(Thread tests, boolean isDeadlock) {
    String why = isDeadlock ? ", since threads are deadlocked" : " within its time limit";
    Throwable dump = new Throwable("The test did not end" + why);
    dump.setStackTrace(tests.getStackTrace());
    List<Thread> others = JvmState.otherThreads();
    others.remove(tests);
    Throwable last = dump;
    for (Thread thread : others.subList(Math.max(0, others.size() - 3), others.size())) {
      Throwable next = new Throwable("thread " + thread.getName() + ", " + thread.getState());
      next.setStackTrace(thread.getStackTrace());
      last.initCause(next);
      last = next;
    }
    return dump;
  }
}
