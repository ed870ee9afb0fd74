package pracrepair.worker.runner;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import pracrepair.boot.TestEvents;
import pracrepair.worker.Channel;
import pracrepair.worker.Message;

/** Says what starts before it starts, so that a JVM which dies blames the right test. */
final class Reporter {
  private static final class Running {
    final String id;
    final String label;
    final long start = System.nanoTime();

    Running(String id, String label) {
      this.id = id;
      this.label = label;
    }
  }

  volatile int steps;
  volatile boolean ranOutOfMemory;

  final Imposed imposed;

  private final Channel channel;
  private final Set<String> decisive;
  private final boolean recordsReach;
  private final Set<String> needed;

  /** In seconds, for the classes that are not needed, from when the first of them starts. */
  private final double allowance;

  private volatile double spentAt = Double.POSITIVE_INFINITY;
  private final Deque<Running> running = new ArrayDeque<>();
  private String outerClass = "";
  private volatile boolean decided;
  private volatile boolean closed;

  Reporter(Channel channel, Message request) {
    this.channel = channel;
    imposed = Imposed.by(request);
    recordsReach = request.has("reach");
    needed = new HashSet<>(request.texts("needed"));
    allowance = request.has("allowance") ? Double.parseDouble(request.text("allowance")) : 1e9;
    decisive = new HashSet<>(request.texts("decisive"));
  }

  /** Whether further tests would be run for nothing. */
  boolean isOver() {
    return closed || decided || System.nanoTime() / 1e9 > spentAt;
  }

  synchronized void turnTo(String name) {
    outerClass = name;
    if (!needed.contains(name)) {
      spentAt = Math.min(spentAt, System.nanoTime() / 1e9 + allowance);
    }
    if (recordsReach) {
      Reach.turnTo(name);
    }
    announce();
  }

  synchronized void started(String id, String label) {
    if (!closed) {
      running.push(new Running(id, label));
      announce();
      imposed.started(id, label);
      if (!imposed.hides(id)) {
        TestEvents.started(id, label);
      }
      if (recordsReach) {
        Reach.started(id);
      }
    }
  }

  /** Ends the innermost test or class. A class that did not fail has no result of its own. */
  synchronized void finished(Throwable failure, boolean skipped) {
    if (!closed) {
      Running ended = running.pop();
      imposed.finished(ended.id, ended.label, failure);
      if (imposed.hides(ended.id)) {
        announce();
        return;
      }
      TestEvents.finished(ended.id, ended.label, failure);
      if (recordsReach) {
        Reach.finished(ended.id);
      }
      if (failure != null) {
        send(ended, Failures.isAssertion(failure) ? "failed" : "error", failure);
      } else if (ended.id.contains("#")) {
        send(ended, skipped ? "skipped" : "passed", null);
      }
      announce();
    }
  }

  /** A test or class that never started: skipped if there is no failure. */
  synchronized void notRun(String id, String label, Throwable failure) {
    started(id, label);
    finished(failure, true);
  }

  /** Blames whatever is running, and reports nothing more. */
  synchronized void abort(String status, Throwable why) {
    if (!closed) {
      closed = true;
      send(running.isEmpty() ? new Running(outerClass, "") : running.peek(), status, why);
      channel.send(new Message().add("aborted", ""));
      for (Running unfinished : running) {
        imposed.finished(unfinished.id, unfinished.label, why);
        if (!imposed.hides(unfinished.id)) {
          TestEvents.finished(unfinished.id, unfinished.label, why);
        }
      }
      imposed.runEnded();
    }
  }

  synchronized void close() {
    closed = true;
    imposed.runEnded();
  }

  private void announce() {
    steps++;
    if (!closed) {
      Running now = running.isEmpty() ? new Running(outerClass, "") : running.peek();
      channel.send(
          new Message().add("running", now.id).add("case", now.label).add("outer", outerClass));
    }
  }

  private void send(Running ended, String status, Throwable failure) {
    Message result = new Message().add("id", ended.id).add("case", ended.label);
    result.add("status", status);
    result.add("seconds", Double.toString((System.nanoTime() - ended.start) / 1e9));
    if (failure != null) {
      ranOutOfMemory |= failure instanceof OutOfMemoryError;
      decided |= decisive.contains(ended.id);
      Failures.describe(failure, result);
    }
    channel.send(result);
  }
}
