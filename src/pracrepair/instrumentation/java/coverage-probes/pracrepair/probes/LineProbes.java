package pracrepair.probes;

import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import pracrepair.coverage.Slots;

/** The probes for a whole suite: one array store a line, and calls only in class initializers. */
final class LineProbes extends Probes {
  private static final String LINES = "pracrepair/coverage/Lines";

  private final SourceFiles files;

  LineProbes(MethodNode method, int file, SourceFiles files) {
    super(method, file);
    this.files = files;
  }

  @Override
  void atLine(AbstractInsnNode line, int slot) {
    hit(line, slot);
  }

  @Override
  void atInstruction(AbstractInsnNode instruction) {
    if (instruction.getOpcode() == GETSTATIC) {
      // Line 0 says that the file's initializers matter, though none of its code may run.
      int owner = files.fileOf(((FieldInsnNode) instruction).owner, null, null);
      if (owner >= 0 && owner != file) {
        hit(instruction, Slots.startOf(owner));
      }
    } else if (returns(instruction) && isProductionInitializer()) {
      before(instruction, number(file), call("initialized"));
    }
  }

  @Override
  InsnList atEntry() {
    return isProductionInitializer() ? list(number(file), call("initializing")) : list();
  }

  private boolean isProductionInitializer() {
    return isInitializer() && !Slots.inTest(Slots.startOf(file));
  }

  private void hit(AbstractInsnNode node, int slot) {
    if (!Slots.inTest(slot)) {
      FieldInsnNode hits = new FieldInsnNode(GETSTATIC, LINES, "HITS", "[B");
      before(node, hits, number(slot), new InsnNode(ICONST_1), new InsnNode(BASTORE));
    }
  }

  private static AbstractInsnNode call(String name) {
    return new MethodInsnNode(INVOKESTATIC, LINES, name, "(I)V", false);
  }
}
