package pracrepair.judge;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import net.jqwik.api.sessions.JqwikSession;

/**
 * Runs generated programs on the original, the fix and a patch, and keeps those that take new paths
 * for variation. Arguments: the subject's file, and the file for the result.
 */
public final class Judge {
  private static final int SEED = 1;
  private static final int SECONDS_A_RUN = 3;
  private static final int MOST_HANGS = 5;
  private static final int REPEATS = 3;
  private static final int LONGEST_TEXT = 600;

  private final Version original;
  private final Version fix;
  private final Version patch;
  private final Snapshot snapshot;
  private final Random random = new Random(SEED);
  private final int[] seen = new int[Probe.EDGES];
  private final List<Program> reaching = new ArrayList<>();
  private final List<Program> others = new ArrayList<>();

  private ExecutorService thread = Executors.newSingleThreadExecutor();
  private int hangs;
  private int programs;
  private int reached;
  private boolean separates;
  private String difference = "";

  private Judge(Subject subject) {
    original = new Version(subject, "original");
    fix = new Version(subject, "fix");
    patch = new Version(subject, "patch");
    snapshot = new Snapshot(original);
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Subject subject = new Subject(Path.of(arguments[0]));
    JqwikSession.start(String.valueOf(SEED));
    Judge judge = new Judge(subject);
    judge.compare(subject);
    String result = judge.programs + " " + judge.reached + " " + judge.separates;
    byte[] bytes = (result + "\n" + judge.difference).getBytes(StandardCharsets.UTF_8);
    Files.write(Path.of(arguments[1]), bytes);
    Runtime.getRuntime().halt(0);
  }

  private void compare(Subject subject) throws IOException, InterruptedException {
    Api api = new Api(subject, original);
    Generator generator = new Generator(api, random);
    // Processor time, so that a busy machine gives the same score.
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long end = system.getProcessCpuTime() + TimeUnit.SECONDS.toNanos(subject.number("seconds"));
    while (!api.entries.isEmpty() && difference.isEmpty() && hangs < MOST_HANGS) {
      if (system.getProcessCpuTime() > end || programs >= subject.number("programs")) {
        return;
      }
      List<Program> kept = random.nextInt(5) > 0 && !reaching.isEmpty() ? reaching : others;
      boolean isNew = kept.isEmpty() || random.nextInt(4) == 0;
      examine(isNew ? generator.fresh() : generator.varied(shorterOfTwo(kept)));
    }
  }

  private Program shorterOfTwo(List<Program> kept) {
    Program one = kept.get(random.nextInt(kept.size()));
    Program other = kept.get(random.nextInt(kept.size()));
    return one.steps().size() < other.steps().size() ? one : other;
  }

  private void examine(Program program) throws InterruptedException {
    Arrays.fill(Probe.hits, 0);
    Probe.reached = 0;
    Map<String, String> fixed = run(program, fix);
    Map<String, String> patched = fixed == null ? null : run(program, patch);
    if (patched == null) {
      return;
    }
    programs++;
    boolean reaches = Probe.reached > 0;
    if (tookNewPaths()) {
      (reaches ? reaching : others).add(program);
    }
    if (!reaches) {
      return;
    }
    reached++;
    if (!fixed.equals(patched)) {
      difference = lastingDifference(program, patch);
    }
    if (!separates && !fixed.equals(run(program, original))) {
      separates = !lastingDifference(program, original).isEmpty();
    }
  }

  /** Counts are told apart by their highest bit, so a longer loop is a new path. */
  private boolean tookNewPaths() {
    boolean isNew = false;
    for (int edge = 0; edge < Probe.EDGES; edge++) {
      int bit = Integer.highestOneBit(Probe.hits[edge]);
      isNew |= (bit & ~seen[edge]) != 0;
      seen[edge] |= bit;
    }
    return isNew;
  }

  /**
   * Returns a difference that shows with fresh static state, and where each version agrees with
   * itself.
   */
  private String lastingDifference(Program program, Version other) throws InterruptedException {
    Map<String, String> fixed = steadyOutcomes(program, fix);
    Map<String, String> theirs = steadyOutcomes(program, other);
    for (Map.Entry<String, String> entry : fixed.entrySet()) {
      String their = theirs.getOrDefault(entry.getKey(), entry.getValue());
      if (!their.equals(entry.getValue())) {
        return String.join(
            "\n",
            clipped(program.text()),
            entry.getKey() + " with the fix: " + clipped(entry.getValue()),
            entry.getKey() + " with the patch: " + clipped(their));
      }
    }
    return "";
  }

  private Map<String, String> steadyOutcomes(Program program, Version version)
      throws InterruptedException {
    Map<String, String> steady = null;
    for (int time = 0; time < REPEATS; time++) {
      Map<String, String> outcomes = run(program, version.fresh());
      if (outcomes == null) {
        return Map.of();
      }
      if (steady == null) {
        steady = outcomes;
      }
      steady.entrySet().retainAll(outcomes.entrySet());
    }
    return steady;
  }

  private Map<String, String> run(Program program, Version version) throws InterruptedException {
    Future<Map<String, String>> running =
        thread.submit(() -> Execution.outcomes(program, version, snapshot));
    try {
      return running.get(SECONDS_A_RUN, TimeUnit.SECONDS);
    } catch (TimeoutException | ExecutionException hang) {
      hangs++;
      thread.shutdownNow();
      thread = Executors.newSingleThreadExecutor();
      return null;
    }
  }

  private static String clipped(String text) {
    String line = text.replace("\n", "\\n").replace("\r", "\\r");
    return line.length() > LONGEST_TEXT ? line.substring(0, LONGEST_TEXT) + "..." : line;
  }
}
