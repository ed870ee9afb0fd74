package pracrepair.judge;

import java.util.Random;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Counts a class's jumps, stops its clock, and keeps generated input from the world outside. */
final class Instrumenter extends ClassVisitor {
  private static final String PROBE = "pracrepair/judge/Probe";
  private static final Pattern OUTSIDE =
      Pattern.compile(
          String.join(
              "|",
              "javax?/net/(\\w+/)?\\w*(Socket|Inet|Connection|HttpClient|ClassLoader)\\w*\\..*",
              "java/net/URL\\.(open\\w+|getContent|equals|hashCode|sameFile)",
              "(javax/naming|java/rmi|java/sql/DriverManager|javax/script|java/util/prefs).*",
              "java/nio/(file/Files|file/spi/\\w+|channels/\\w*(File|Socket|Datagram)Channel)\\..*",
              "java/io/(FileOutputStream|FileWriter|RandomAccessFile)\\..*",
              "java/io/File\\.(create|delete|mkdir|rename|set)\\w*",
              "java/lang/(Runtime\\.(exec|exit|halt|addShutdownHook)|ProcessBuilder\\.start\\w*)",
              "java/lang/(System\\.(exit|set\\w+|clear\\w+)|Thread\\.(sleep|start)|Object\\.wait)",
              "java/util/(concurrent/Executors\\.new\\w+|(Locale|TimeZone)\\.setDefault)"));

  private final Subject subject;
  private String owner;

  private Instrumenter(ClassWriter writer, Subject subject) {
    super(Opcodes.ASM9, writer);
    this.subject = subject;
  }

  static byte[] instrumented(byte[] bytecode, Subject subject) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    new ClassReader(bytecode).accept(new Instrumenter(writer, subject), 0);
    return writer.toByteArray();
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] faces) {
    owner = name.replace('/', '.');
    super.visit(version, access, name, signature, parent, faces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    return new Probes(next, owner + name + descriptor, name, subject.isChanged(owner, name));
  }

  private static final class Probes extends MethodVisitor {
    private final Random places;
    private final boolean counts;
    private final boolean isChanged;

    Probes(MethodVisitor next, String key, String name, boolean isChanged) {
      super(Opcodes.ASM9, next);
      places = new Random(key.hashCode());
      counts = !name.equals("<clinit>"); // One that is cut short would spoil its class for good.
      this.isChanged = isChanged;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      hit();
      if (isChanged) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, PROBE, "reach", "()V", false);
      }
    }

    @Override
    public void visitJumpInsn(int opcode, Label label) {
      hit();
      super.visitJumpInsn(opcode, label);
      if (opcode != Opcodes.GOTO && opcode != Opcodes.JSR) {
        hit();
      }
    }

    @Override
    public void visitMethodInsn(int opcode, String type, String name, String desc, boolean face) {
      String call = type + "." + name;
      if (call.matches("java/lang/System\\.(currentTimeMillis|nanoTime)")) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, PROBE, "time", "()J", false);
      } else if (call.matches("java/util/(Random|Date)\\.<init>") && desc.equals("()V")) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, PROBE, "time", "()J", false);
        super.visitMethodInsn(opcode, type, name, "(J)V", face);
      } else {
        if (OUTSIDE.matcher(call).matches()) {
          super.visitMethodInsn(Opcodes.INVOKESTATIC, PROBE, "refuse", "()V", false);
        }
        super.visitMethodInsn(opcode, type, name, desc, face);
      }
    }

    private void hit() {
      if (counts) {
        super.visitIntInsn(Opcodes.SIPUSH, places.nextInt(Probe.EDGES));
        super.visitMethodInsn(Opcodes.INVOKESTATIC, PROBE, "hit", "(I)V", false);
      }
    }
  }
}
