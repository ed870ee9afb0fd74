package pracrepair.worker.runner;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import pracrepair.guard.Guard;
import pracrepair.worker.Message;
import pracrepair.worker.inputs.Replay;
import pracrepair.worker.inputs.Visits;

/** Runs programs one after another, each within a time limit and with no effect outside the JVM. */
final class Batch {
  private static final String UNKNOWN = "?";
  private static final String SLOW = "!";
  private static final long POLL_MILLIS = 4;
  private static final long STACK_BYTES = 512 << 10;
  private static final double UNWIND_SECONDS = 1;

  /** On the clock a program gets this many times its processor time, for a busy machine. */
  private static final int WAITING_FACTOR = 10;

  private final Replay replay;
  private final List<String> programs;
  private final Visits visits;
  private final double each;
  private final double end;
  private final List<String> outcomes = new ArrayList<>();

  Batch(Replay replay, Message request) {
    this.replay = replay;
    programs = request.texts("program");
    programs.forEach(replay::prepare);
    visits = new Visits(request.texts("line"));
    each = Double.parseDouble(request.text("each"));
    end = now() + Double.parseDouble(request.text("total"));
  }

  /** Adds the outcomes of as many as there is time for. False if one of them is still running. */
  boolean runInto(Message reply) throws InterruptedException {
    Thread thread = new Thread(null, this::runAll, "main", STACK_BYTES);
    thread.setContextClassLoader(replay.loader);
    thread.setDaemon(true);
    thread.start();
    boolean ended = watch(thread);
    synchronized (this) {
      outcomes.forEach(outcome -> reply.add("outcome", outcome));
    }
    if (!ended) {
      reply.add("outcome", SLOW);
    }
    return ended;
  }

  private void runAll() {
    for (int number = 0; number < programs.size() && now() < end; number++) {
      Guard.seal();
      String outcome;
      try {
        outcome = replay.run(programs.get(number), visits);
      } catch (ReflectiveOperationException | RuntimeException | Error unusable) {
        outcome = UNKNOWN;
      }
      boolean reachedOut = Guard.unseal();
      synchronized (this) {
        outcomes.add(reachedOut ? UNKNOWN : Deadline.passed ? SLOW : outcome);
        Deadline.passed = false;
        Thread.interrupted();
      }
    }
  }

  private boolean watch(Thread thread) throws InterruptedException {
    int watched = -1;
    double began = 0;
    double computedBefore = 0;
    for (thread.join(POLL_MILLIS); thread.isAlive(); thread.join(POLL_MILLIS)) {
      double computed = ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()) / 1e9;
      synchronized (this) {
        if (watched != outcomes.size()) {
          watched = outcomes.size();
          began = now();
          computedBefore = computed;
        } else if (Deadline.passed) {
          if (now() - began > UNWIND_SECONDS) {
            return false;
          }
        } else if (computed - computedBefore > each || now() - began > WAITING_FACTOR * each) {
          Deadline.passed = true;
          began = now();
          thread.interrupt();
        }
      }
    }
    return true;
  }

  private static double now() {
    return System.nanoTime() / 1e9;
  }
}
