package pracrepair.delegation;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Properties;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Has every class loader take our probes' classes from the boot loader. One that loads all anew, as
 * PowerMock's does, would make copies of them that record nothing.
 */
public final class Delegation implements ClassFileTransformer {
  private Delegation() {}

  public static void start(Properties settings, Instrumentation instrumentation) {
    instrumentation.addTransformer(new Delegation());
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (loader == null || name == null || redefined != null || !name.contains("Loader")) {
      return null;
    }
    ClassReader reader = new ClassReader(bytes);
    if (!reader.getSuperName().contains("Loader")) {
      return null;
    }
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    boolean hasFrames = reader.readUnsignedShort(6) >= Opcodes.V1_6;
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String type, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, method, type, signature, thrown);
            boolean loads =
                method.equals("loadClass")
                    && type.matches("\\(Ljava/lang/String;Z?\\)Ljava/lang/Class;")
                    && (access & Opcodes.ACC_STATIC) == 0;
            return loads ? new OursFirst(next, hasFrames) : next;
          }
        },
        0);
    return writer.toByteArray();
  }

  private static final class OursFirst extends MethodVisitor {
    private final boolean hasFrames;

    OursFirst(MethodVisitor next, boolean hasFrames) {
      super(Opcodes.ASM9, next);
      this.hasFrames = hasFrames;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      Label other = new Label();
      visitVarInsn(Opcodes.ALOAD, 1);
      String type = "(Ljava/lang/String;)Ljava/lang/Class;";
      visitMethodInsn(Opcodes.INVOKESTATIC, "pracrepair/boot/Agent", "ownClass", type, false);
      visitInsn(Opcodes.DUP);
      visitJumpInsn(Opcodes.IFNULL, other);
      visitInsn(Opcodes.ARETURN);
      visitLabel(other);
      if (hasFrames) {
        visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {"java/lang/Class"});
      }
      visitInsn(Opcodes.POP);
    }
  }
}
