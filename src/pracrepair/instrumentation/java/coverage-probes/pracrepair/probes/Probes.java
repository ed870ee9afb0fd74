package pracrepair.probes;

import java.util.Collections;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;
import pracrepair.coverage.Slots;

/** The probes of one method. None of them jumps, so the method's stack frames stay valid. */
abstract class Probes implements Opcodes {
  private static final int EXTRA_STACK = 4;

  final MethodNode method;
  final int file;

  Probes(MethodNode method, int file) {
    this.method = method;
    this.file = file;
  }

  /**
   * The probe goes before the line's first instruction, so that a line that throws has been seen.
   */
  void atLine(AbstractInsnNode line, int slot) {}

  abstract void atInstruction(AbstractInsnNode instruction);

  /** Called last, with code that goes ahead of everything else. */
  abstract InsnList atEntry();

  final void insert() {
    if (firstSlot() < 0) {
      return;
    }
    for (AbstractInsnNode node : method.instructions.toArray()) {
      if (node instanceof LineNumberNode && slotOf(node) >= 0) {
        atLine(node, slotOf(node));
      } else if (node.getOpcode() >= 0) {
        atInstruction(node);
      }
    }
    method.instructions.insert(atEntry());
    method.maxStack += EXTRA_STACK;
  }

  final int firstSlot() {
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof LineNumberNode) {
        return slotOf(node);
      }
    }
    return -1;
  }

  final boolean isInitializer() {
    return method.name.equals("<clinit>");
  }

  /** Puts code ahead of the first instruction at or after the node. */
  final void before(AbstractInsnNode node, AbstractInsnNode... code) {
    AbstractInsnNode instruction = node;
    while (instruction.getOpcode() < 0) {
      instruction = instruction.getNext();
    }
    InsnList inserted = list(code);
    if (instruction.getOpcode() == NEW) {
      inserted.add(relabel(instruction));
    }
    method.instructions.insertBefore(instruction, inserted);
  }

  /** Frames name an unconstructed object by the label of its NEW, which has to stay next to it. */
  private LabelNode relabel(AbstractInsnNode creation) {
    LabelNode moved = new LabelNode();
    AbstractInsnNode old = creation.getPrevious();
    for (; old != null && old.getOpcode() < 0; old = old.getPrevious()) {
      for (AbstractInsnNode node : method.instructions) {
        if (old instanceof LabelNode && node instanceof FrameNode) {
          replace(((FrameNode) node).local, old, moved);
          replace(((FrameNode) node).stack, old, moved);
        }
      }
    }
    return moved;
  }

  private static void replace(List<Object> types, Object old, Object moved) {
    if (types != null) {
      Collections.replaceAll(types, old, moved);
    }
  }

  final int slotOf(AbstractInsnNode line) {
    int slot = Slots.startOf(file) + ((LineNumberNode) line).line;
    return slot < Slots.startOf(file + 1) ? slot : -1;
  }

  static boolean returns(AbstractInsnNode instruction) {
    return instruction.getOpcode() >= IRETURN && instruction.getOpcode() <= RETURN;
  }

  static AbstractInsnNode number(int value) {
    return value <= Short.MAX_VALUE ? new IntInsnNode(SIPUSH, value) : new LdcInsnNode(value);
  }

  static InsnList list(AbstractInsnNode... code) {
    InsnList list = new InsnList();
    for (AbstractInsnNode node : code) {
      list.add(node);
    }
    return list;
  }
}
