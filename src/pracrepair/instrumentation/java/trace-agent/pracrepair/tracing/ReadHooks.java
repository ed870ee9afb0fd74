package pracrepair.tracing;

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
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import pracrepair.trace.Evaluation;
import pracrepair.versions.ClassVersion;

/** Makes the JDK ask {@link Evaluation} before it gives out a file, a variable or a property. */
final class ReadHooks implements ClassFileTransformer {
  private static final String OBJECT = "Ljava/lang/Object;";

  /**
   * The hooks of each class: the starts of methods' names and descriptors, with what each must ask.
   */
  private final Map<String, Map<String, String>> hooks = new HashMap<>();

  private ReadHooks() {
    hook("java/lang/System", "getenv(L", "variable");
    hook("java/lang/System", "getenv()", "all");
    hook("java/lang/System", "getProperties(", "all");
    for (String verb : "get set clear".split(" ")) {
      hook("java/lang/System", verb + "Property(", "property");
    }
    hook("java/lang/ProcessBuilder", "environment()", "all");
    hook("java/lang/ProcessImpl", "start(", "leave");
    hook("java/lang/ProcessHandleImpl", "info(", "leave");
    hook("sun/management/RuntimeImpl", "getInputArguments(", "leave");
    hook("java/io/File", "renameTo(", "read 0");
    for (String reader : "io/FileInputStream io/RandomAccessFile util/zip/ZipFile".split(" ")) {
      hook("java/" + reader, "<init>(Ljava/io/File;", "read 1");
    }
    for (String system : "Unix Windows".split(" ")) {
      String provider = "sun/nio/fs/" + system + "FileSystemProvider";
      for (String kind : "Byte File AsynchronousFile".split(" ")) {
        hook(provider, "new" + kind + "Channel(Ljava/nio/file/Path;", "read 1");
      }
      hook(provider, "copy(Ljava/nio/file/Path;", "read 1");
      hook(provider, "move(Ljava/nio/file/Path;", "read 1");
      hook(provider, "createLink(", "read 2");
    }
    hook("sun/nio/fs/UnixSecureDirectoryStream", "newByteChannel(Ljava/nio/file/Path;", "leave");
  }

  static void start(Properties settings, Instrumentation instrumentation)
      throws IOException, UnmodifiableClassException {
    Evaluation.configure(settings);
    ReadHooks transformer = new ReadHooks();
    instrumentation.addTransformer(transformer, true);
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (transformer.hooks.containsKey(type.getName().replace('.', '/'))) {
        loaded.add(type);
      }
    }
    instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
  }

  private void hook(String owner, String method, String question) {
    hooks.putIfAbsent(owner, new HashMap<>());
    hooks.get(owner).put(method, question);
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] original) {
    if (loader != null || !hooks.containsKey(name)) {
      return null;
    }
    try {
      ClassNode type = new ClassNode();
      new ClassReader(ClassVersion.lowered(original)).accept(type, 0);
      for (MethodNode method : type.methods) {
        for (Map.Entry<String, String> hook : hooks.get(name).entrySet()) {
          if ((method.name + method.desc).startsWith(hook.getKey())) {
            ask(method, hook.getValue().split(" "));
          }
        }
      }
      ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      type.accept(writer);
      return ClassVersion.restored(writer.toByteArray(), original);
    } catch (RuntimeException error) {
      // The JVM would drop the exception, and the expression would run unguarded.
      System.err.println("PracRepair cannot guard " + name + ". " + error);
      Runtime.getRuntime().halt(1);
      return null;
    }
  }

  private static void ask(MethodNode method, String[] question) {
    if (question[0].equals("leave")) {
      method.instructions.insert(call("leave", "()V"));
    } else if (question[0].equals("read")) {
      method.instructions.insert(call("read", "(" + OBJECT + ")V"));
      method.instructions.insert(new VarInsnNode(Opcodes.ALOAD, Integer.parseInt(question[1])));
    } else {
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (instruction.getOpcode() == Opcodes.ARETURN) {
          method.instructions.insertBefore(instruction, filter(method, question[0]));
        }
      }
    }
  }

  /** Passes the result, and the name that was asked for, through the question. */
  private static InsnList filter(MethodNode method, String question) {
    InsnList code = new InsnList();
    boolean named = !question.equals("all");
    if (named) {
      code.add(new VarInsnNode(Opcodes.ALOAD, 0));
    }
    code.add(call(question, "(" + OBJECT + (named ? OBJECT : "") + ")" + OBJECT));
    String result = Type.getReturnType(method.desc).getInternalName();
    code.add(new TypeInsnNode(Opcodes.CHECKCAST, result));
    return code;
  }

  private static MethodInsnNode call(String name, String descriptor) {
    String owner = Type.getInternalName(Evaluation.class);
    return new MethodInsnNode(Opcodes.INVOKESTATIC, owner, name, descriptor, false);
  }
}
