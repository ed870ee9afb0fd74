package pracrepair.worker.runner;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import pracrepair.worker.Hashes;

/** Makes a class call {@link Reach} and {@link SystemLoader}, and then {@link LoopGuard}. */
public final class ReachProbes implements BiFunction<byte[], Boolean, byte[]> {
  private static final String REACH = "pracrepair/worker/runner/Reach";
  private static final String SYSTEM_LOADER = "pracrepair/worker/runner/SystemLoader";
  private static final List<String> STORING =
      Arrays.asList("put", "putIfAbsent", "computeIfAbsent", "compute", "set", "compareAndSet");

  /** Null for a class that takes no probes. */
  @Override
  public byte[] apply(byte[] bytecode, Boolean patched) {
    byte[] probed;
    try {
      ClassReader reader = new ClassReader(bytecode);
      ClassNode type = new ClassNode();
      reader.accept(type, 0);
      type.methods.forEach(method -> probe(type, method));
      ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
      type.accept(writer);
      probed = writer.toByteArray();
    } catch (IllegalArgumentException | MethodTooLargeException tooNewOrTooLarge) {
      return null;
    }
    return new LoopGuard().apply(probed, patched);
  }

  private static void probe(ClassNode type, MethodNode method) {
    InsnList code = method.instructions;
    if (code.size() == 0) {
      return;
    }
    int own = Hashes.ofClass(type.name);
    boolean fills = method.name.equals("<clinit>") || fillsStaticState(own, code);
    for (AbstractInsnNode instruction : code.toArray()) {
      int opcode = instruction.getOpcode();
      if (opcode == Opcodes.GETSTATIC) {
        String owner = ((FieldInsnNode) instruction).owner;
        int other = Hashes.ofClass(owner);
        if (other != own && !owner.startsWith("java/")) {
          code.insertBefore(instruction, call("hit", other, other));
        }
      } else if (opcode == Opcodes.INVOKESTATIC) {
        redirectSystemLoader((MethodInsnNode) instruction);
      } else if (fills && opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        code.insertBefore(instruction, call("endFilling", own));
      }
    }
    code.insert(call("hit", Hashes.ofMethod(type.name, method.name, method.desc), own));
    if (fills) {
      code.insert(call("beginFilling", own));
    }
  }

  private static void redirectSystemLoader(MethodInsnNode call) {
    if (call.owner.equals("java/lang/ClassLoader") && call.name.startsWith("getSystem")) {
      call.owner = SYSTEM_LOADER;
    }
  }

  /** Whether the code sets a static field of its class, or reads one and stores something. */
  private static boolean fillsStaticState(int own, InsnList code) {
    boolean reads = false;
    boolean stores = false;
    for (AbstractInsnNode instruction : code) {
      if (instruction instanceof MethodInsnNode) {
        stores |= STORING.contains(((MethodInsnNode) instruction).name);
      } else if (instruction instanceof FieldInsnNode) {
        FieldInsnNode field = (FieldInsnNode) instruction;
        boolean isOwn = Hashes.ofClass(field.owner) == own;
        if (isOwn && field.getOpcode() == Opcodes.PUTSTATIC) {
          return true;
        }
        reads |= isOwn && field.getOpcode() == Opcodes.GETSTATIC && field.desc.startsWith("L");
      }
    }
    return reads && stores;
  }

  private static InsnList call(String name, int... hashes) {
    InsnList code = new InsnList();
    StringBuilder descriptor = new StringBuilder("(");
    for (int hash : hashes) {
      code.add(new LdcInsnNode(hash));
      descriptor.append('I');
    }
    code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, REACH, name, descriptor + ")V", false));
    return code;
  }
}
