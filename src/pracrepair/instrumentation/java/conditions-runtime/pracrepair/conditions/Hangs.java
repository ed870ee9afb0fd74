package pracrepair.conditions;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Notes what the threads of a run are doing as a test fails, and which of them are deadlocked. */
final class Hangs {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  /** Threads of an earlier run may still be stuck. Ids only grow. */
  private final long lastOlder = Arrays.stream(THREADS.getAllThreadIds()).max().orElse(0);

  /** Returns the threads that wait for each other's locks with no time limit. */
  List<ThreadInfo> deadlock() {
    List<ThreadInfo> stuck = new ArrayList<>();
    long[] ids = THREADS.findDeadlockedThreads();
    for (ThreadInfo thread : THREADS.getThreadInfo(ids == null ? new long[0] : ids, 200)) {
      if (thread != null && thread.getThreadId() > lastOlder) {
        stuck.add(thread);
      }
    }
    if (stuck.stream().anyMatch(thread -> thread.getThreadState() == Thread.State.TIMED_WAITING)) {
      stuck.clear();
    }
    return stuck;
  }

  void note(Run run) {
    deadlock().forEach(thread -> run.note("deadlock", entry(thread)));
    long[] ids = Arrays.stream(THREADS.getAllThreadIds()).filter(id -> id > lastOlder).toArray();
    for (ThreadInfo thread : THREADS.getThreadInfo(ids, 200)) {
      if (thread != null && !Caller.ofProject(thread.getStackTrace()).isEmpty()) {
        run.note("threads", entry(thread));
      }
    }
  }

  private static Map<String, Object> entry(ThreadInfo thread) {
    Map<String, Object> entry =
        Run.entry("id", thread.getThreadId(), "name", thread.getThreadName());
    entry.put("state", thread.getThreadState().name());
    entry.put("stack", Caller.ofProject(thread.getStackTrace()));
    entry.put("wants", thread.getLockName() == null ? "" : thread.getLockName());
    entry.put("owner", thread.getLockOwnerId());
    return entry;
  }
}
