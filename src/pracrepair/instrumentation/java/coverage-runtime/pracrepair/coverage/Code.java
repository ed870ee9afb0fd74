package pracrepair.coverage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** A probed method or lambda: its sites, its variables and its latest invocations. */
public final class Code {
  private static final int KEPT_FRAMES = 128;

  final String owner;
  final String name;
  final int line;
  final int locals;
  final List<Site> sites = new ArrayList<>();

  /** The names of the values that an invocation keeps: parameters, then locals, then the result. */
  public final List<String> variables = new ArrayList<>();

  /** The indices of the variables that hold secrets. */
  public final BitSet secrets = new BitSet();

  public int parameters;

  /** How often the method has been called in this JVM, and how often before the running test. */
  int calls;

  int earlierCalls;

  /** The latest invocations, each at its number modulo the length. Null until the first call. */
  Frame[] frames;

  /** The owner is a binary name, and the line is the slot of the method's first line. */
  public Code(String owner, String name, int line, int locals) {
    this.owner = owner;
    this.name = name;
    this.line = line;
    this.locals = locals;
  }

  /** Notes that a class has a {@code toString} whose every step the probes see. */
  public static void describesItself(String owner) {
    Describer.DESCRIBED.add(owner);
  }

  boolean isInitializer() {
    return name.equals("<clinit>");
  }

  /** Readies the method for its first call. Most methods of a loaded class never have one. */
  void prepare() {
    BitSet[] followers = postDominators();
    for (Site branch : sites) {
      if (branch.successors.length > 1) {
        BitSet decided = new BitSet();
        for (int successor : branch.successors) {
          decided.or(followers[successor]);
        }
        decided.andNot(followers[branch.index]);
        for (int i = decided.nextSetBit(0); i >= 0; i = decided.nextSetBit(i + 1)) {
          Site site = sites.get(i);
          site.deciders = Arrays.copyOf(site.deciders, site.deciders.length + 1);
          site.deciders[site.deciders.length - 1] = branch.index;
        }
      }
    }
    frames = new Frame[KEPT_FRAMES];
  }

  /** Returns, for each site, the sites that lie on every way from it out of the method. */
  private BitSet[] postDominators() {
    BitSet everything = new BitSet();
    everything.set(0, sites.size());
    BitSet[] followers = new BitSet[sites.size()];
    Arrays.fill(followers, everything);
    for (boolean changed = true; changed; ) {
      changed = false;
      for (int i = sites.size() - 1; i >= 0; i--) {
        int[] successors = sites.get(i).successors;
        BitSet common = successors.length == 0 ? new BitSet() : (BitSet) everything.clone();
        for (int successor : successors) {
          common.and(followers[successor]);
        }
        common.set(i);
        changed |= !common.equals(followers[i]);
        followers[i] = common;
      }
    }
    return followers;
  }
}
