package pracrepair.worker.runner;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import pracrepair.boot.Agent;
import pracrepair.versions.ClassVersion;

/** Puts code at the start of some of the JDK's methods, for the rest of the JVM's life. */
abstract class JdkProbes implements ClassFileTransformer {
  static final String FILE = "java/io/File";
  static final String PATH = "\\(Ljava/nio/file/Path;.*";
  static final String TOUCHES = "pracrepair/boot/Touches";

  /** By class, and by a pattern of methods. */
  private final Map<String, Map<String, Consumer<MethodVisitor>>> probes = new HashMap<>();

  final void put(String owner, String methods, Consumer<MethodVisitor> code) {
    probes
        .computeIfAbsent(owner, absent -> new HashMap<>())
        .merge(methods, code, Consumer::andThen);
  }

  final void install() throws UnmodifiableClassException {
    Instrumentation instrumentation = Agent.instrumentation();
    instrumentation.addTransformer(this, true);
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (probes.containsKey(type.getName().replace('.', '/'))) {
        loaded.add(type);
      }
    }
    instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
  }

  @Override
  public final byte[] transform(
      ClassLoader loader, String owner, Class<?> old, ProtectionDomain domain, byte[] original) {
    if (!probes.containsKey(owner)) {
      return null;
    }
    ClassReader reader = new ClassReader(ClassVersion.lowered(original));
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            return new MethodVisitor(
                Opcodes.ASM9, super.visitMethod(access, name, descriptor, signature, thrown)) {
              @Override
              public void visitCode() {
                super.visitCode();
                probes
                    .get(owner)
                    .forEach(
                        (methods, code) -> {
                          if ((name + descriptor).matches(methods)) {
                            code.accept(this);
                          }
                        });
              }
            };
          }
        },
        0);
    return ClassVersion.restored(writer.toByteArray(), original);
  }
}
