package pracrepair.coverage;

import java.util.BitSet;

/** One invocation of a method. */
final class Frame {
  final Code code;
  final Frame caller;

  /** The invocation's number among all of its method's in this JVM. */
  final int number;

  /** The caller's line and node at the call, or -1 and 0 if no probed code made it. */
  final int calledAt;

  final int call;

  /** The newest node of any thread when the invocation began, and when it ended. */
  final int began;

  int ended = Integer.MAX_VALUE;
  boolean returned;

  final int productionDepth;
  final boolean initializing;

  /** The node that last stored each local variable, and then the last node of each site. */
  private int[] nodes;

  Site site;
  int node;

  /** The node that last caught an exception here, or 0. Like a branch, it decides what follows. */
  private int handler;

  /** The indices of the sites that ran. */
  final BitSet path = new BitSet();

  /** The values of the method's variables, or null if none is kept. */
  Object[] values;

  /** The invocation's distance from the failure, as the latest slice has it. */
  int distance;

  Frame(Code code, Frame caller, int now) {
    this.code = code;
    this.caller = caller;
    began = now;
    site = code.sites.get(0);
    calledAt = caller == null ? -1 : caller.site.line;
    node = call = caller == null ? 0 : caller.node;
    int depth = caller == null ? 0 : caller.productionDepth;
    productionDepth = Slots.inTest(code.line) ? depth : depth + 1;
    initializing = code.isInitializer() || (caller != null && caller.initializing);
    nodes = new int[code.locals + code.sites.size()];
    number = ++code.calls;
    code.frames[number % code.frames.length] = this;
  }

  /** Moves on to a site, whose node depends on its operands and on the branch that led to it. */
  void reach(Site next, Dependences graph) {
    int decider = handler;
    for (int branch : next.deciders) {
      decider = Math.max(decider, nodes[code.locals + branch]);
    }
    int made = graph.add(next, number, decider == 0 ? -call : decider);
    if (node != call && (site.isOpen || next.onlyReturns)) {
      graph.link(made, node);
    }
    for (int local : next.uses) {
      graph.link(made, nodes[local] == 0 ? -call : nodes[local]);
    }
    handler = next.isHandler ? made : handler;
    site = next;
    path.set(next.index);
    continueAs(made);
  }

  /** Goes on in the same site, with the result of a call. */
  void receive(int result, Dependences graph) {
    int made = graph.add(site, number, 0);
    graph.link(made, node);
    graph.link(made, -result);
    continueAs(made);
  }

  void end(int now) {
    ended = now;
    nodes = null;
  }

  private void continueAs(int made) {
    node = nodes[code.locals + site.index] = site.latest = made;
    for (int local : site.definitions) {
      nodes[local] = made;
    }
  }
}
