package pracrepair.coverage;

import java.util.Arrays;

/**
 * The dynamic dependence graph. A node is one execution of a site, numbered from 1 in order of
 * time. It depends on the nodes that made its operands, and on the one that decided that it runs. A
 * negative number names a node that was reached through a call, a result or the heap.
 *
 * <p>Only the newest nodes and links are kept, so a long run's slice ends where they end.
 */
final class Dependences {
  private static final int MOST_NODES = 1 << 21;
  private static final int MOST_LINKS = 1 << 22;

  private static final int SITE = 0;
  private static final int INVOCATION = 1;
  private static final int DECIDER = 2;
  private static final int LAST_LINK = 3;
  private static final int NODE_SIZE = 4;

  private int[] nodes = new int[NODE_SIZE << 12];

  /** Pairs of a link's target and the number of the same node's link before it. */
  private int[] links = new int[2 << 12];

  private int linkCount;

  /** The number of the newest node. */
  int now;

  int add(Site site, int invocation, int decider) {
    int at = offset(now + 1);
    if (at >= nodes.length) {
      nodes = Arrays.copyOf(nodes, 2 * nodes.length);
    }
    nodes[at + SITE] = site.id;
    nodes[at + INVOCATION] = invocation;
    nodes[at + DECIDER] = decider;
    nodes[at + LAST_LINK] = 0;
    return ++now;
  }

  /** Notes that a node uses a value of another. */
  void link(int node, int target) {
    if (target == 0 || Math.abs(target) >= node || node < oldest()) {
      return;
    }
    int last = lastLink(node);
    if (last == 0 || target(last) != target) {
      int at = linkOffset(linkCount + 1);
      if (at >= links.length) {
        links = Arrays.copyOf(links, 2 * links.length);
      }
      links[at] = target;
      links[at + 1] = last;
      nodes[offset(node) + LAST_LINK] = ++linkCount;
    }
  }

  int oldest() {
    return Math.max(1, now - MOST_NODES + 2);
  }

  Site site(int node) {
    return Site.numbered(nodes[offset(node) + SITE]);
  }

  int invocation(int node) {
    return nodes[offset(node) + INVOCATION];
  }

  int decider(int node) {
    return nodes[offset(node) + DECIDER];
  }

  /** Returns the number of a node's newest link, or 0. */
  int lastLink(int node) {
    return kept(nodes[offset(node) + LAST_LINK]);
  }

  int linkBefore(int link) {
    return kept(links[linkOffset(link) + 1]);
  }

  int target(int link) {
    return links[linkOffset(link)];
  }

  private int kept(int link) {
    return linkCount - link < MOST_LINKS - 1 ? link : 0;
  }

  private static int offset(int node) {
    return (node & MOST_NODES - 1) * NODE_SIZE;
  }

  private static int linkOffset(int link) {
    return (link & MOST_LINKS - 1) * 2;
  }
}
