package pracrepair.worker.runner;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.UnaryOperator;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Has an agent's probes find their runtime by invokedynamic. Each run has a runtime of its own, and
 * a class loader that is kept would resolve a class's name to the first run's for good.
 */
public final class Relinking implements UnaryOperator<byte[]>, Opcodes {
  private static final Handle LINK =
      new Handle(
          H_INVOKESTATIC,
          "pracrepair/boot/Agent",
          "link",
          MethodType.methodType(
                  CallSite.class,
                  MethodHandles.Lookup.class,
                  String.class,
                  MethodType.class,
                  String.class,
                  int.class)
              .toMethodDescriptorString(),
          false);

  /** Returns null for a class that cannot have invokedynamic. */
  @Override
  public byte[] apply(byte[] bytecode) {
    return Rewriting.of(bytecode, Relinking::relink);
  }

  private static void relink(ClassNode type) {
    if ((type.version & 0xFFFF) < V1_7) {
      throw new IllegalArgumentException(type.name + " is too old");
    }
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode old : method.instructions.toArray()) {
        if (old.getOpcode() == INVOKESTATIC) {
          MethodInsnNode call = (MethodInsnNode) old;
          replace(method, old, call.owner, call.name, call.desc, H_INVOKESTATIC);
        } else if (old.getOpcode() == GETSTATIC) {
          FieldInsnNode field = (FieldInsnNode) old;
          replace(method, old, field.owner, field.name, "()" + field.desc, H_GETSTATIC);
        } else if (old.getOpcode() == PUTSTATIC) {
          FieldInsnNode field = (FieldInsnNode) old;
          replace(method, old, field.owner, field.name, "(" + field.desc + ")V", H_PUTSTATIC);
        }
      }
    }
  }

  private static void replace(
      MethodNode method, AbstractInsnNode old, String owner, String name, String type, int kind) {
    if (owner.startsWith("pracrepair/")) {
      String runtime = owner.replace('/', '.');
      method.instructions.set(old, new InvokeDynamicInsnNode(name, type, LINK, runtime, kind));
    }
  }
}
