package pracrepair.worker.runner;

import java.util.function.BiFunction;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import pracrepair.worker.Hashes;

/** Makes a class call {@link Reach} and {@link SystemLoader}, and then {@link LoopGuard}. */
public class ReachProbes implements BiFunction<byte[], Boolean, byte[]> {
  private static final String REACH = "pracrepair/worker/runner/Reach";
  private static final String SYSTEM_LOADER = "pracrepair/worker/runner/SystemLoader";
  private static final int DATABASE = Hashes.of("<database>");

  /** Probes only the use of static fields: a library never changes, but tests share its state. */
  public static final class OfLibraries extends ReachProbes {}

  /** Null for a class that takes no probes. */
  @Override
  public byte[] apply(byte[] bytecode, Boolean patched) {
    boolean isOwn = !(this instanceof OfLibraries);
    byte[] probed;
    try {
      ClassReader reader = new ClassReader(bytecode);
      ClassNode type = new ClassNode();
      reader.accept(type, 0);
      type.methods.forEach(method -> probe(type, method, isOwn));
      ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
      type.accept(writer);
      probed = writer.toByteArray();
    } catch (IllegalArgumentException | MethodTooLargeException tooNewOrTooLarge) {
      return null;
    }
    return isOwn ? new LoopGuard().apply(probed, patched) : probed;
  }

  private static void probe(ClassNode type, MethodNode method, boolean isOwn) {
    InsnList code = method.instructions;
    if (code.size() == 0) {
      return;
    }
    int own = Hashes.ofClass(type.name);
    boolean fills = method.name.equals("<clinit>");
    for (AbstractInsnNode instruction : code.toArray()) {
      int opcode = instruction.getOpcode();
      if (opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC) {
        code.insert(instruction, afterAccess((FieldInsnNode) instruction));
      } else if (isOwn && instruction instanceof MethodInsnNode) {
        probeCall(code, (MethodInsnNode) instruction);
      } else if (fills && opcode == Opcodes.RETURN) {
        code.insertBefore(instruction, call("endFilling", own));
      }
    }
    if (isOwn) {
      code.insert(call("hit", Hashes.ofMethod(type.name, method.name, method.desc), own));
    }
    if (fills) {
      for (FieldNode field : type.fields) {
        if (isOwn
            && (field.access & (Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE)) == Opcodes.ACC_STATIC
            && field.value == null
            && !field.name.startsWith("$")) {
          code.insert(call("declares", Hashes.of(field.name + field.desc), own));
        }
      }
      code.insert(call("beginFilling", own));
    }
  }

  /** A field's hash leaves out its class, for which the code may name a subclass. */
  private static InsnList afterAccess(FieldInsnNode access) {
    int field = Hashes.of(access.name + access.desc);
    int owner = Hashes.ofClass(access.owner);
    if (access.owner.startsWith("java/") || access.name.startsWith("$")) {
      return new InsnList();
    }
    if (access.getOpcode() == Opcodes.PUTSTATIC) {
      return call("wrote", field, owner);
    }
    InsnList code = call("read", field, owner);
    boolean canChange = access.desc.length() > 1 && !access.desc.equals("Ljava/lang/String;");
    code.insert(new InsnNode(canChange ? Opcodes.DUP : Opcodes.ACONST_NULL));
    ((MethodInsnNode) code.getLast()).desc = "(Ljava/lang/Object;II)V";
    return code;
  }

  private static void probeCall(InsnList code, MethodInsnNode call) {
    if (call.owner.equals("java/lang/ClassLoader") && call.name.startsWith("getSystem")) {
      call.owner = SYSTEM_LOADER;
    } else if (call.name.equals("getLineNumber") && call.owner.startsWith("java/lang/Stack")) {
      code.insertBefore(call, call("hit", Hashes.ANY_CODE, Hashes.ANY_CODE));
    } else if (call.owner.endsWith("Statement") && call.owner.startsWith("java/sql/")) {
      // A database in memory lies in a library's static fields, which have no probes.
      code.insertBefore(call, call("hit", DATABASE, DATABASE));
      code.insertBefore(call, call("wrote", DATABASE, 0));
    }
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
