package pracrepair.worker.runner;

import java.util.function.Consumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;

/** Changes a class in ways that leave its stack frames valid. */
final class Rewriting {
  private static final String APPLICATION = "pracrepair/worker/runner/Application";

  private Rewriting() {}

  /** Returns null for a class that is too new for ASM, or would become too large. */
  static byte[] of(byte[] bytecode, Consumer<ClassNode> change) {
    try {
      ClassReader reader = new ClassReader(bytecode);
      ClassNode type = new ClassNode();
      reader.accept(type, 0);
      change.accept(type);
      ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
      type.accept(writer);
      return writer.toByteArray();
    } catch (IllegalArgumentException | IndexOutOfBoundsException tooNewOrTooLarge) {
      return null;
    }
  }

  /** Returns a call of a method of {@link Application}. */
  static InsnList call(String name, String descriptor) {
    InsnList code = new InsnList();
    code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, APPLICATION, name, descriptor, false));
    return code;
  }
}
