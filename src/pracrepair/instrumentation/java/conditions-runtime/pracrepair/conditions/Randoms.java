package pracrepair.conditions;

import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;

/** Seeds the random numbers that the code leaves unseeded. */
public final class Randoms {
  private final Long seed;

  /** Stands in for the JDK's own generators, which outlive a run. */
  private final Random shared;

  private final Map<String, Integer> made = new ConcurrentHashMap<>();

  Randoms(Run run) {
    seed = run.has("seed") ? Long.valueOf(run.one("seed")) : null;
    shared = seed == null ? null : new Random(mix(seed, 0));
  }

  /** Close seeds would give Random nearly the same first number. */
  static long mix(long first, long second) {
    return new SplittableRandom(new SplittableRandom(first).nextLong() + second).nextLong();
  }

  /** Is called with the seed that {@code new Random()} has chosen. */
  public static long seed(long chosen) {
    Run run = Run.current();
    if (run == null || !run.inputs.watched && run.randoms.seed == null || !Run.enter()) {
      return chosen;
    }
    try {
      Caller caller = Caller.find();
      // A generator that the JDK makes for itself is made once in a JVM, and not in each run.
      if (caller == null || caller.within.size() > 1) {
        return chosen;
      }
      run.inputs.note("random", caller, "");
      String method = caller.stack.get(0).split("\\(")[0];
      int number = run.randoms.made.merge(method, 1, Integer::sum);
      Long seed = run.randoms.seed;
      return seed == null ? chosen : mix(seed, 31L * method.hashCode() + number);
    } finally {
      Run.leave();
    }
  }

  /** Is called with the generator that the JDK is about to use. */
  public static Random generator(Random own) {
    Run run = Run.current();
    return run != null && run.inputs.uses("random") && run.randoms.seed != null
        ? run.randoms.shared
        : own;
  }

  public static double next(double drawn) {
    Random seeded = generator(null);
    return seeded == null ? drawn : seeded.nextDouble();
  }

  public static long next(long drawn) {
    Random seeded = generator(null);
    return seeded == null ? drawn : seeded.nextLong();
  }
}
