package pracrepair.tracing;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import pracrepair.tracing.Plan.Scope;
import pracrepair.tracing.Plan.Site;
import pracrepair.tracing.RangeTable.Range;

/**
 * Finds the instructions at which a method's statements begin and end, and the jumps of its
 * conditions. The range table is exact, but javac leaves out or misplaces what it has rewritten
 * (for-each loops, patterns, parts of lambdas); those statements are found by their lines.
 */
final class Placement {
  final Map<AbstractInsnNode, List<Site>> starts = new LinkedHashMap<>();
  final Map<AbstractInsnNode, Site> ends = new LinkedHashMap<>();

  /** A condition's number, negative if the jump is taken when it is false. */
  final Map<JumpInsnNode, Integer> jumps = new LinkedHashMap<>();

  final Set<Site> placed = new HashSet<>();

  private final MethodNode method;
  private final List<Range> ranges;

  Placement(MethodNode method, Scope scope, List<Range> ranges) {
    this.method = method;
    this.ranges = ranges;
    for (Site site : scope.sites) {
      byRanges(site);
      conditions(site);
    }
    for (Site site : scope.sites) {
      if (site.kind.equals("loop") && !placed.contains(site)) {
        atLoopHeads(site);
      }
    }
    for (Site site : scope.sites) {
      if (site.kind.equals("catch")) {
        atHandlers(site);
      } else if (!site.kind.equals("loop") && !placed.contains(site)) {
        byLines(site);
      }
    }
  }

  static AbstractInsnNode instructionAt(AbstractInsnNode node) {
    AbstractInsnNode at = node;
    while (at != null && at.getOpcode() < 0) {
      at = at.getNext();
    }
    return at;
  }

  private static AbstractInsnNode instructionAt(Label label) {
    return instructionAt((LabelNode) label.info);
  }

  private static AbstractInsnNode instructionBefore(Label label) {
    AbstractInsnNode at = (LabelNode) label.info;
    while (at.getOpcode() < 0) {
      at = at.getPrevious();
    }
    return at;
  }

  static int lineOf(AbstractInsnNode instruction) {
    for (AbstractInsnNode at = instruction; at != null; at = at.getPrevious()) {
      if (at instanceof LineNumberNode) {
        return ((LineNumberNode) at).line;
      }
    }
    return 0;
  }

  private void byRanges(Site site) {
    TreeMap<Integer, Range> widest = new TreeMap<>();
    for (Range range : ranges) {
      if ((range.flags & (RangeTable.STATEMENT | RangeTable.CONDITION)) != 0
          && range.start == site.start
          && range.end <= site.statementEnd) {
        Range other = widest.get(range.startPc);
        if (other == null || other.endPc < range.endPc) {
          widest.put(range.startPc, range);
        }
      }
    }
    // There are several for the parts of "int a = 1, b = 2", and for the copies of a finally block.
    Range previous = null;
    for (Range range : widest.values()) {
      if (previous != null && range.startPc < previous.endPc) {
        continue;
      }
      if (previous == null || site.inFinally && range.end <= previous.end) {
        start(instructionAt(range.first), site);
      } else {
        ends.remove(instructionBefore(previous.afterLast));
      }
      if (site.kind.equals("statement")) {
        ends.put(instructionBefore(range.afterLast), site);
      }
      previous = range;
    }
  }

  private void conditions(Site site) {
    Set<Integer> found = new HashSet<>();
    for (Range range : site.conditions.isEmpty() ? new ArrayList<Range>() : ranges) {
      if ((range.flags & (RangeTable.JUMP_IF_TRUE | RangeTable.JUMP_IF_FALSE)) == 0) {
        continue;
      }
      Integer condition = site.conditions.get(range.end);
      AbstractInsnNode jump = instructionAt(range.first);
      // A second jump is that of a wider condition, whose own end javac has lost.
      if (condition != null && isConditional(jump) && (found.add(condition) || site.inFinally)) {
        boolean ifTrue = (range.flags & RangeTable.JUMP_IF_TRUE) != 0;
        jumps.put((JumpInsnNode) jump, ifTrue ? condition : -condition);
      }
    }
  }

  private static boolean isConditional(AbstractInsnNode instruction) {
    return instruction instanceof JumpInsnNode && instruction.getOpcode() != Opcodes.GOTO;
  }

  private void atLoopHeads(Site site) {
    TreeMap<Integer, AbstractInsnNode> heads = new TreeMap<>();
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof JumpInsnNode) {
        AbstractInsnNode target = instructionAt(((JumpInsnNode) node).label);
        int index = method.instructions.indexOf(target);
        if (index <= method.instructions.indexOf(node) && site.holds(lineOf(target))) {
          heads.put(index, target);
        }
      }
    }
    for (AbstractInsnNode head : heads.values()) {
      startIfFree(head, site);
    }
  }

  private void atHandlers(Site site) {
    for (TryCatchBlockNode block : method.tryCatchBlocks) {
      AbstractInsnNode first = instructionAt(block.handler);
      if (block.type != null && site.holds(lineOf(first))) {
        startIfFree(first, site);
      }
    }
  }

  private void byLines(Site site) {
    List<AbstractInsnNode> entries = new ArrayList<>();
    boolean inside = false;
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof LineNumberNode) {
        boolean holds = site.holds(((LineNumberNode) node).line);
        if (holds && !inside) {
          entries.add(instructionAt(node));
        }
        inside = holds;
      }
    }
    // A line is entered again after a finally block or a loop's body, with no new statement.
    if (!site.inFinally && !entries.isEmpty()) {
      int only = site.kind.equals("update") ? entries.size() - 1 : 0;
      entries = entries.subList(only, only + 1);
    }
    for (AbstractInsnNode entry : entries) {
      startIfFree(entry, site);
    }
  }

  private void startIfFree(AbstractInsnNode instruction, Site site) {
    if (!starts.containsKey(instruction) && (site.inFinally || !placed.contains(site))) {
      start(instruction, site);
    }
  }

  private void start(AbstractInsnNode instruction, Site site) {
    if (!starts.containsKey(instruction)) {
      starts.put(instruction, new ArrayList<Site>());
    }
    starts.get(instruction).add(site);
    placed.add(site);
  }
}
