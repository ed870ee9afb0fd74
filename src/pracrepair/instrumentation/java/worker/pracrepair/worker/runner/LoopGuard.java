package pracrepair.worker.runner;

import java.util.HashSet;
import java.util.Set;
import java.util.function.BiFunction;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Checks the deadline before each backward jump and, in a patched class, on entry to each method,
 * for recursion and for loops in libraries. It lives in a loader of its own, with our ASM.
 */
public final class LoopGuard implements BiFunction<byte[], Boolean, byte[]> {
  @Override
  public byte[] apply(byte[] bytecode, Boolean patched) {
    try {
      ClassReader reader = new ClassReader(bytecode);
      ClassWriter writer = new ClassWriter(reader, 0);
      reader.accept(
          new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(
                int access, String name, String type, String signature, String[] thrown) {
              return new Checks(super.visitMethod(access, name, type, signature, thrown), patched);
            }
          },
          0);
      return writer.toByteArray();
    } catch (IllegalArgumentException | MethodTooLargeException tooNewOrTooLarge) {
      return bytecode; // A loop in this class then costs a new JVM.
    }
  }

  private static final class Checks extends MethodVisitor {
    private final Set<Label> behind = new HashSet<>();
    private final boolean onEntry;

    Checks(MethodVisitor next, boolean onEntry) {
      super(Opcodes.ASM9, next);
      this.onEntry = onEntry;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (onEntry) {
        check();
      }
    }

    @Override
    public void visitLabel(Label label) {
      behind.add(label);
      super.visitLabel(label);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
      if (behind.contains(target)) {
        check();
      }
      super.visitJumpInsn(opcode, target);
    }

    private void check() {
      super.visitMethodInsn(
          Opcodes.INVOKESTATIC, "pracrepair/worker/runner/Deadline", "check", "()V", false);
    }
  }
}
