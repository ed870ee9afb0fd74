package pracrepair.worker.inputs;

import java.util.function.BiFunction;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import pracrepair.worker.runner.LoopGuard;

/**
 * Makes a class tell {@link Visits} of each line. It lives in a loader of its own, with our ASM.
 */
public final class LineProbes implements BiFunction<byte[], Boolean, byte[]> {
  private static final String VISITS = "pracrepair/worker/inputs/Visits";

  @Override
  public byte[] apply(byte[] bytecode, Boolean patched) {
    return new LoopGuard().apply(probed(bytecode), patched);
  }

  private static byte[] probed(byte[] bytecode) {
    try {
      ClassReader reader = new ClassReader(bytecode);
      ClassNode type = new ClassNode();
      reader.accept(type, 0);
      String outer = type.name.split("\\$")[0].replace('/', '.');
      for (MethodNode method : type.methods) {
        for (AbstractInsnNode node : method.instructions.toArray()) {
          if (node instanceof LineNumberNode) {
            probe(method, node, Visits.slotOf(outer + ":" + ((LineNumberNode) node).line));
          }
        }
      }
      ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
      type.accept(writer);
      return writer.toByteArray();
    } catch (IllegalArgumentException | MethodTooLargeException tooNewOrTooLarge) {
      return bytecode;
    }
  }

  private static void probe(MethodNode method, AbstractInsnNode line, int slot) {
    AbstractInsnNode first = line;
    while (first.getOpcode() < 0) {
      first = first.getNext();
    }
    InsnList probe = new InsnList();
    probe.add(new LdcInsnNode(slot));
    probe.add(new MethodInsnNode(Opcodes.INVOKESTATIC, VISITS, "ran", "(I)V", false));
    if (first.getOpcode() == Opcodes.NEW) { // Stack frames know the new object by its label.
      method.instructions.insert(first, probe);
    } else {
      method.instructions.insertBefore(first, probe);
    }
  }
}
