package pracrepair.recent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A call at the start of each method. It notes that the method ran, and ends a slow test. */
public final class Probes {
  private static final boolean[] ENTERED = new boolean[1 << 20];
  private static final List<String> NAMES = new ArrayList<>(List.of("not watched"));
  private static final Map<String, Integer> NUMBERS = new HashMap<>();

  static volatile boolean stopping;

  private Probes() {}

  public static void enter(int method) {
    ENTERED[method] = true;
    if (stopping) {
      throw new Error("The test is too slow.");
    }
  }

  /** The watched methods that ran since the last call, each as {@code pkg.Class#name}. */
  static synchronized List<String> drain() {
    List<String> entered = new ArrayList<>();
    for (int method = 1; method < NAMES.size(); method++) {
      if (ENTERED[method]) {
        ENTERED[method] = false;
        entered.add(NAMES.get(method));
      }
    }
    return entered;
  }

  static byte[] insert(String owner, byte[] bytes, boolean watched) {
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, 0);
    ClassVisitor inserter =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String type, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, name, type, signature, thrown);
            return new Entry(next, watched ? number(owner + "#" + name) : 0);
          }
        };
    reader.accept(inserter, 0);
    return writer.toByteArray();
  }

  private static synchronized int number(String method) {
    if (NUMBERS.putIfAbsent(method, NAMES.size()) == null) {
      NAMES.add(method);
    }
    return NUMBERS.get(method);
  }

  private static final class Entry extends MethodVisitor {
    private final int method;

    Entry(MethodVisitor next, int method) {
      super(Opcodes.ASM9, next);
      this.method = method;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      visitLdcInsn(method);
      visitMethodInsn(Opcodes.INVOKESTATIC, "pracrepair/recent/Probes", "enter", "(I)V", false);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
      super.visitMaxs(Math.max(stack, 1), locals);
    }
  }
}
