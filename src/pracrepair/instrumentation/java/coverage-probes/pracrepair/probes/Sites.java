package pracrepair.probes;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;
import pracrepair.coverage.Code;
import pracrepair.coverage.Site;

/** Divides a method into sites, and finds what each loads and stores and where it leads. */
final class Sites implements Opcodes {
  /** The sites by their first instructions. */
  final Map<AbstractInsnNode, Site> starts = new HashMap<>();

  final List<Site> all = new ArrayList<>();

  private final List<List<AbstractInsnNode>> contents = new ArrayList<>();
  private final Map<LabelNode, Integer> indices = new HashMap<>();

  Sites(MethodNode method, Code code, int firstSlot, ToIntFunction<AbstractInsnNode> slotOf) {
    Set<LabelNode> targets = new HashSet<>();
    method.instructions.forEach(node -> targets.addAll(targetsOf(node)));
    method.tryCatchBlocks.forEach(block -> targets.add(block.handler));
    int line = firstSlot;
    boolean startsLine = false;
    boolean starts = true;
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof LineNumberNode && slotOf.applyAsInt(node) >= 0) {
        line = slotOf.applyAsInt(node);
        starts = startsLine = true;
      } else if (node instanceof LabelNode && targets.contains(node)) {
        indices.put((LabelNode) node, all.size());
        starts = true;
      } else if (node.getOpcode() >= 0) {
        if (starts) {
          Site site = new Site(code, line);
          site.startsLine = startsLine;
          all.add(site);
          contents.add(new ArrayList<>());
          this.starts.put(node, site);
        }
        contents.get(all.size() - 1).add(node);
        starts = node.getOpcode() != GOTO && !targetsOf(node).isEmpty();
        startsLine = false;
      }
    }
    for (int index = 0; index < all.size(); index++) {
      describe(index);
    }
    for (TryCatchBlockNode block : method.tryCatchBlocks) {
      all.get(indices.get(block.handler)).isHandler = true;
      dropSitesThatCatchThemselves(block);
    }
  }

  /** A probe that overflowed the stack there would loop for ever. */
  private void dropSitesThatCatchThemselves(TryCatchBlockNode block) {
    boolean inHandler = false;
    for (AbstractInsnNode node = block.start;
        node != null && node != block.end;
        node = node.getNext()) {
      inHandler |= node == block.handler;
      if (inHandler) {
        starts.remove(node);
      }
    }
  }

  private void describe(int index) {
    Site site = all.get(index);
    List<AbstractInsnNode> instructions = contents.get(index);
    BitSet uses = new BitSet();
    BitSet definitions = new BitSet();
    for (AbstractInsnNode node : instructions) {
      if (node instanceof IincInsnNode) {
        uses.set(((IincInsnNode) node).var);
        definitions.set(((IincInsnNode) node).var);
      } else if (isStore(node)) {
        definitions.set(((VarInsnNode) node).var);
      } else if (node instanceof VarInsnNode && !definitions.get(((VarInsnNode) node).var)) {
        uses.set(((VarInsnNode) node).var);
      }
      site.isOpen = node.getOpcode() == GOTO ? site.isOpen : !endsStatement(node);
    }
    AbstractInsnNode last = instructions.get(instructions.size() - 1);
    BitSet successors = new BitSet();
    targetsOf(last).forEach(label -> successors.set(indices.get(label)));
    if (!leaves(last) && index + 1 < all.size()) {
      successors.set(index + 1);
    }
    site.uses = toArray(uses);
    site.definitions = toArray(definitions);
    site.successors = toArray(successors);
    site.onlyReturns = instructions.get(0).getOpcode() == RETURN;
  }

  static boolean isStore(AbstractInsnNode node) {
    return node.getOpcode() >= ISTORE && node.getOpcode() <= ASTORE;
  }

  private static boolean endsStatement(AbstractInsnNode node) {
    int opcode = node.getOpcode();
    if (node instanceof MethodInsnNode) {
      MethodInsnNode call = (MethodInsnNode) node;
      return call.desc.endsWith("V") && !call.name.equals("<init>");
    }
    return (opcode >= ISTORE && opcode <= POP2)
        || opcode == IINC
        || opcode == PUTFIELD
        || opcode == PUTSTATIC
        || !targetsOf(node).isEmpty();
  }

  /** Whether the next instruction never follows this one. */
  private static boolean leaves(AbstractInsnNode node) {
    return (node.getOpcode() >= GOTO && node.getOpcode() <= RETURN) || node.getOpcode() == ATHROW;
  }

  private static List<LabelNode> targetsOf(AbstractInsnNode node) {
    List<LabelNode> targets = new ArrayList<>(0);
    if (node instanceof JumpInsnNode) {
      targets.add(((JumpInsnNode) node).label);
    } else if (node instanceof TableSwitchInsnNode) {
      targets.addAll(((TableSwitchInsnNode) node).labels);
      targets.add(((TableSwitchInsnNode) node).dflt);
    } else if (node instanceof LookupSwitchInsnNode) {
      targets.addAll(((LookupSwitchInsnNode) node).labels);
      targets.add(((LookupSwitchInsnNode) node).dflt);
    }
    return targets;
  }

  private static int[] toArray(BitSet bits) {
    int[] numbers = new int[bits.cardinality()];
    for (int i = 0, bit = -1; i < numbers.length; i++) {
      numbers[i] = bit = bits.nextSetBit(bit + 1);
    }
    return numbers;
  }
}
