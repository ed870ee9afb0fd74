package pracrepair.worker.runner;

import java.util.function.UnaryOperator;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Makes the class through which Spring's tests get their contexts call {@link Application}. */
public final class ContextProbes implements UnaryOperator<byte[]>, Opcodes {
  private static final String OBJECT = "Ljava/lang/Object;";

  @Override
  public byte[] apply(byte[] bytecode) {
    byte[] probed = Rewriting.of(bytecode, type -> type.methods.forEach(ContextProbes::probe));
    return probed == null ? bytecode : probed;
  }

  private static void probe(MethodNode method) {
    InsnList code = method.instructions;
    if (method.name.equals("loadContext")) {
      InsnList entry = Rewriting.call("contextWanted", "(" + OBJECT + OBJECT + ")V");
      entry.insert(new VarInsnNode(ALOAD, 1));
      entry.insert(new VarInsnNode(ALOAD, 0));
      code.insert(entry);
    }
    for (AbstractInsnNode exit : code.toArray()) {
      if (method.name.equals("loadContext") && exit.getOpcode() == ARETURN) {
        code.insertBefore(exit, new InsnNode(DUP));
        code.insertBefore(exit, Rewriting.call("contextGiven", "(" + OBJECT + ")V"));
      } else if (method.name.equals("isContextLoaded") && exit.getOpcode() == IRETURN) {
        code.insertBefore(exit, new VarInsnNode(ALOAD, 1));
        code.insertBefore(exit, Rewriting.call("isContextLoaded", "(Z" + OBJECT + ")Z"));
      }
    }
  }
}
