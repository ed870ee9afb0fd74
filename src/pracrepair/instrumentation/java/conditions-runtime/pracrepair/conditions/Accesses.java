package pracrepair.conditions;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.regex.Pattern;

/** Notes where two threads use the same field, object or lock, where tasks begin, and who waits. */
public final class Accesses {
  private static final int USES_PER_POINT = 300;
  private static final int OFTEN = 10;
  private static final int MOST_OBJECTS = 200_000;
  private static final int REMEMBERED = 16;
  private static final Object STATIC = new Object();
  private static final Pattern ONLY_READS =
      Pattern.compile(
          "(get(?!And)|is|has|size|contains|peek|to|equals|iterator|stream|indexOf|length|keySet"
              + "|values|entrySet|forEach|\\w+Value$).*");

  /** A thread of the run. */
  private final class Actor {
    final String name = Thread.currentThread().getName();
    final boolean isTest = run.isTestThread();
    final List<Object> monitors = new ArrayList<>();
    final List<Object> locks = new ArrayList<>();
    int[] uses = new int[0];
    Point lastCall;
    long heldFrom;
    long heldUntil;

    int count(int point) {
      uses = point < uses.length ? uses : Arrays.copyOf(uses, 2 * point + 1);
      return ++uses[point];
    }

    List<Object> holding() {
      monitors.removeIf(monitor -> !Thread.holdsLock(monitor));
      List<Object> all = new ArrayList<>(monitors);
      all.addAll(locks);
      return all;
    }
  }

  private static final class Access {
    final long time = System.nanoTime();
    Point point;
    Actor actor;
    String act;
    String subject;
    boolean writes;
    List<Object> locks;

    Map<String, Object> entry() {
      Map<String, Object> entry = Run.entry("point", point.name, "frame", point.frame, "act", act);
      entry.putAll(Run.entry("subject", subject, "writes", writes, "locks", locks.size()));
      entry.putAll(Run.entry("thread", actor.name, "of_test", actor.isTest));
      return entry;
    }
  }

  private final Run run;
  private final boolean watched;
  private final ThreadLocal<Actor> actors = ThreadLocal.withInitial(Actor::new);
  private final Map<Object, Map<String, List<Access>>> recent = new IdentityHashMap<>();
  private final Map<String, Map<String, Object>> conflicts = new LinkedHashMap<>();
  private final Map<String, Map<String, Object>> waits = new LinkedHashMap<>();

  Accesses(Run run) {
    this.run = run;
    watched = run.watches("threads");
  }

  /** Is told of each act, with the object that it concerns. That is null for a static field. */
  public static void at(Object target, int number) {
    Run run = Run.current();
    Point point = Point.of(number);
    if (run != null && run.accesses.watched && !point.isDone() && Run.enter()) {
      try {
        Actor actor = run.accesses.actors.get();
        int count = actor.count(number);
        if (count == OFTEN) {
          run.note("hot", point.name);
        }
        // Locks must be seen to be freed, however often that happens.
        if (count > (point.act.equals("enter") ? 1 : USES_PER_POINT) && !(target instanceof Lock)) {
          point.done();
        } else {
          run.accesses.act(actor, target, point);
        }
      } finally {
        Run.leave();
      }
    }
  }

  private void act(Actor actor, Object target, Point point) {
    switch (point.act) {
      case "enter":
        if (!actor.isTest && Caller.ofProject(new Throwable().getStackTrace()).size() == 1) {
          run.note("tasks", access(actor, point, "enter", "", false).entry());
        }
        break;
      case "locked":
        // A thread can be held up before a synchronized method only where it calls it.
        if (actor.lastCall != null && point.subject.equals(actor.lastCall.subject)) {
          locks(actor, target, actor.lastCall);
        }
        actor.holding();
        actor.monitors.add(target);
        break;
      case "lock":
        if (target != null) {
          locks(actor, target, point);
          actor.monitors.add(target);
        }
        break;
      case "call":
        calls(actor, target, point);
        break;
      default:
        String subject = point.subject;
        Access access = access(actor, point, point.act, subject, point.act.equals("write"));
        // The same field may be named by way of a subclass.
        remember(target == null ? STATIC : target, Caller.simpleName(subject), access);
    }
  }

  private void calls(Actor actor, Object target, Point point) {
    actor.lastCall = point;
    actor.holding(); // A lock that the callee takes anew must not pass for one that was kept.
    String method = point.subject;
    if (target instanceof Lock && method.matches("lock.*|tryLock")) {
      locks(actor, target, point);
      actor.locks.add(target);
    } else if (target instanceof Lock && method.equals("unlock")) {
      actor.locks.remove(target);
    } else if (method.matches("start|submit|execute|schedule.*|(run|supply)Async")) {
      run.note("starts", access(actor, point, "call", method, false).entry());
    } else if (target != null && mayChange(target)) {
      String subject = target.getClass().getName() + "." + method;
      boolean writes = !ONLY_READS.matcher(method).matches();
      remember(target, "", access(actor, point, "call", subject, writes));
    }
  }

  /** Whether a call could change the object, in code that has no hooks of its own. */
  private static boolean mayChange(Object target) {
    String type = target.getClass().getName();
    return !(Caller.PROJECT.contains(type)
        || target instanceof Enum
        || type.contains("$$Lambda")
        || type.contains("Logger")
        || type.startsWith("java.lang.") && !type.startsWith("java.lang.StringBu")
        || type.startsWith("java.time.")
        || type.startsWith("java.math.")
        || type.equals("java.io.PrintStream"));
  }

  private void locks(Actor actor, Object lock, Point point) {
    String type = (lock instanceof Class ? (Class<?>) lock : lock.getClass()).getName();
    Access access = access(actor, point, "lock", type, true);
    if (access.locks.stream().noneMatch(held -> held == lock)) {
      remember(lock, " lock", access);
    }
  }

  private static Access access(
      Actor actor, Point point, String act, String subject, boolean writes) {
    Access access = new Access();
    access.actor = actor;
    access.point = point;
    access.act = act;
    access.subject = subject;
    access.writes = writes;
    access.locks = actor.holding();
    return access;
  }

  private synchronized void remember(Object target, String part, Access now) {
    if (recent.size() >= MOST_OBJECTS && !recent.containsKey(target)) {
      return;
    }
    List<Access> earlier =
        recent
            .computeIfAbsent(target, first -> new HashMap<>())
            .computeIfAbsent(part, first -> new ArrayList<>());
    earlier.removeIf(other -> other.point == now.point && other.actor == now.actor);
    for (Access other : earlier) {
      if (other.actor != now.actor && (other.writes || now.writes)) {
        conflict(other, now);
      }
    }
    earlier.add(now);
    if (earlier.size() > REMEMBERED) {
      earlier.remove(0);
    }
  }

  private void conflict(Access first, Access second) {
    if (first.actor.isTest && second.actor.isTest) {
      return;
    }
    boolean guarded =
        first.locks.stream().anyMatch(a -> second.locks.stream().anyMatch(b -> a == b));
    boolean overtook = second.actor.heldFrom < first.time && first.time < second.actor.heldUntil;
    String key = first.point.name + first.actor.isTest + second.point.name + second.actor.isTest;
    conflicts.computeIfAbsent(
        key + guarded + overtook,
        unseen -> {
          Map<String, Object> entry = Run.entry("first", first.entry(), "second", second.entry());
          entry.putAll(Run.entry("guarded", guarded, "overtook", overtook));
          return entry;
        });
  }

  void wasHeldSince(long began) {
    if (watched) {
      actors.get().heldFrom = began;
      actors.get().heldUntil = System.nanoTime();
    }
  }

  /** Is told of a sleep or a timed wait. The unit is a TimeUnit, a Duration, or null. */
  public static void waits(long amount, Object unit, int number) {
    Run run = Run.current();
    if (run != null && run.accesses.watched) {
      Point point = Point.of(number);
      TimeUnit implied =
          point.subject.endsWith("Nanos") ? TimeUnit.NANOSECONDS : TimeUnit.MILLISECONDS;
      long millis =
          unit instanceof Duration
              ? ((Duration) unit).toMillis()
              : (unit == null ? implied : (TimeUnit) unit).toMillis(amount);
      run.accesses.waits(point, Math.max(0, Math.min(millis, Integer.MAX_VALUE)));
    }
  }

  private synchronized void waits(Point point, long millis) {
    boolean ofTest = run.isTestThread();
    Map<String, Object> entry =
        waits.computeIfAbsent(
            point.name + ofTest,
            first -> Run.entry("frame", point.frame, "method", point.subject, "of_test", ofTest));
    entry.put("point", point.name);
    entry.merge("millis", millis, (a, b) -> Math.max((Long) a, (Long) b));
    entry.merge("total", millis, (a, b) -> (Long) a + (Long) b);
  }

  synchronized void note() {
    conflicts.values().forEach(entry -> run.note("conflicts", entry));
    waits.values().forEach(entry -> run.note("waits", new HashMap<>(entry)));
  }
}
