package pracrepair.hooks;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import pracrepair.guard.Guard;
import pracrepair.versions.ClassVersion;

/** Makes the JDK's own classes ask the guard. A SecurityManager could, but Java 24 has none. */
public final class Hooks implements ClassFileTransformer {
  private final Map<String, List<Hook>> byOwner = new HashMap<>();

  private Hooks(boolean patched) {
    for (Hook hook : Hook.all(patched)) {
      byOwner.putIfAbsent(hook.owner(), new ArrayList<>());
      byOwner.get(hook.owner()).add(hook);
    }
  }

  public static void start(Properties settings, Instrumentation instrumentation)
      throws IOException, UnmodifiableClassException {
    Guard.configure(settings);
    Hooks hooks = new Hooks(settings.containsKey("refusals"));
    instrumentation.addTransformer(hooks, true);
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (hooks.byOwner.containsKey(type.getName().replace('.', '/'))) {
        loaded.add(type);
      }
    }
    instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    List<Hook> hooks = byOwner.get(name != null && name.endsWith(Hook.NETTY) ? Hook.NETTY : name);
    if (hooks == null) {
      return null;
    }
    try {
      return withHooks(bytes, hooks);
    } catch (RuntimeException error) {
      // The JVM would drop the exception and go on unguarded.
      System.err.println("PracRepair cannot guard " + name + ". Try --no-confine. " + error);
      Runtime.getRuntime().halt(1);
      return null;
    }
  }

  private static byte[] withHooks(byte[] original, List<Hook> hooks) {
    ClassReader reader = new ClassReader(ClassVersion.lowered(original));
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor code = super.visitMethod(access, name, descriptor, signature, exceptions);
            List<Hook> own = new ArrayList<>();
            for (Hook hook : hooks) {
              if (hook.matches(name, descriptor)) {
                own.add(hook);
              }
            }
            return own.isEmpty() ? code : new Asking(code, own);
          }
        },
        0);
    return ClassVersion.restored(writer.toByteArray(), original);
  }

  private static final class Asking extends MethodVisitor {
    private final List<Hook> hooks;

    Asking(MethodVisitor code, List<Hook> hooks) {
      super(Opcodes.ASM9, code);
      this.hooks = hooks;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      ask(false);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.ARETURN) {
        ask(true);
      }
      super.visitInsn(opcode);
    }

    private void ask(boolean withResult) {
      for (Hook hook : hooks) {
        if (hook.needsResult() == withResult) {
          hook.ask(mv);
        }
      }
    }
  }
}
