package pracrepair.recent;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/**
 * What became of each test method, with all its invocations. Whatever happens outside a method is
 * put down to the class. A test's time is what it computes and waits, so load does not change it.
 */
final class Outcomes implements TestExecutionListener {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  /** A later status outranks an earlier one. */
  private enum Status {
    skipped,
    passed,
    failed,
    slow,
    host
  }

  private static final class Outcome {
    Status status = Status.skipped;
    double seconds;
    String failure = "";
    int line;
    final Set<String> reached = new TreeSet<>();

    void raise(Status other) {
      if (other.compareTo(status) > 0) {
        status = other;
      }
    }
  }

  private final String owner;
  private final Map<String, Outcome> outcomes = new LinkedHashMap<>();
  private final Outcome ofClass = new Outcome();
  private Outcome current = ofClass;
  private TestIdentifier running;
  private double secondsOfCurrent;
  private long processorNanos;

  Outcomes(String owner) {
    this.owner = owner;
    outcomes.put(owner, ofClass);
  }

  /** {@code pkg.Class#method}, or null for what is no method. */
  static String testOf(Optional<TestSource> source) {
    if (source.orElse(null) instanceof MethodSource method) {
      return method.getClassName() + "#" + method.getMethodName();
    }
    return null;
  }

  @Override
  public synchronized void executionStarted(TestIdentifier started) {
    String test = testOf(started.getSource());
    if (running == null && test != null) {
      running = started;
      turnTo(outcomes.computeIfAbsent(test, name -> new Outcome()));
    }
  }

  @Override
  public synchronized void executionFinished(TestIdentifier finished, TestExecutionResult result) {
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      fail(result.getThrowable().orElseGet(AssertionError::new));
    } else if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL && finished.isTest()) {
      current.raise(Status.passed);
    }
    if (finished.equals(running)) {
      running = null;
      current.reached.addAll(Probes.drain());
      turnTo(ofClass);
    }
  }

  synchronized void fail(Throwable failure) {
    current.raise(Status.failed);
    if (!current.failure.isEmpty() || Probes.stopping) {
      return;
    }
    current.failure = Request.field(failure.toString());
    for (StackTraceElement frame : failure.getStackTrace()) {
      if (current.line == 0 && frame.getClassName().equals(owner)) {
        current.line = frame.getLineNumber();
      }
    }
  }

  /** Adds the time since the last glance to the running test. Returns whether it was stopped. */
  synchronized boolean glance(Thread thread, double interval, double limit) {
    long now = Math.max(processorNanos, THREADS.getThreadCpuTime(thread.getId()));
    Thread.State state = thread.getState();
    boolean waits = state != Thread.State.RUNNABLE && state != Thread.State.TERMINATED;
    double seconds = Math.max((now - processorNanos) / 1e9, waits ? interval : interval / 50);
    processorNanos = now;
    current.seconds += seconds;
    secondsOfCurrent += seconds;
    // The class's own time includes the start of the frameworks.
    if (secondsOfCurrent < (current == ofClass ? 1.8 * limit : limit) || !thread.isAlive()) {
      return false;
    }
    current.raise(Status.slow);
    Probes.stopping = true;
    thread.interrupt();
    return true;
  }

  synchronized double seconds() {
    return secondsOfCurrent;
  }

  synchronized List<String> lines() {
    noteHost();
    List<String> lines = new ArrayList<>();
    outcomes.forEach(
        (test, outcome) ->
            lines.add(
                String.join(
                    "\t",
                    test,
                    outcome.status.name(),
                    Double.toString(outcome.seconds),
                    outcome.failure,
                    Integer.toString(outcome.line),
                    String.join(" ", outcome.reached))));
    return lines;
  }

  private void turnTo(Outcome next) {
    noteHost();
    current = next;
    secondsOfCurrent = 0;
    Probes.stopping = false;
    Thread.interrupted();
  }

  private void noteHost() {
    if (Guard.soughtHost) {
      Guard.soughtHost = false;
      current.raise(Status.host);
    }
  }
}
