package pracrepair.coverage;

import java.util.Arrays;

/** A stretch of one line's bytecode that is entered only at its start and has no branch inside. */
public final class Site {
  private static volatile Site[] all = new Site[4096];
  private static int count;

  /** The number by which probes name the site. */
  public final int id;

  final Code code;
  final int index;
  final int line;

  /** The local variables that the site loads, and those that it stores. */
  public int[] uses;

  public int[] definitions;

  /** The indices of the sites that can run next, unless an exception is thrown. */
  public int[] successors;

  public boolean startsLine;
  public boolean isHandler;

  /** Whether the site leaves an operand for the next one. */
  public boolean isOpen;

  /** Whether the site only returns, so that it stands for the statement before it. */
  public boolean onlyReturns;

  /** The indices of the branches that decide whether the site runs. */
  int[] deciders = {};

  /** The node of the site's latest execution, or 0. */
  int latest;

  /** Adds a site to the end of a method. */
  public Site(Code code, int line) {
    this.code = code;
    this.line = line;
    index = code.sites.size();
    code.sites.add(this);
    id = register(this);
  }

  private static synchronized int register(Site site) {
    Site[] sites = count < all.length ? all : Arrays.copyOf(all, 2 * count);
    sites[count] = site;
    all = sites;
    return count++;
  }

  static Site numbered(int id) {
    return all[id];
  }
}
