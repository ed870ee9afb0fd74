package pracrepair.worker.runner;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import pracrepair.boot.Agent;
import pracrepair.versions.ClassVersion;

/** Makes the JDK tell of each file, program and connection that is used, by whatever library. */
public final class TouchProbes implements ClassFileTransformer {
  private static final String FILE = "java/io/File";
  private static final String PATH = "\\(Ljava/nio/file/Path;.*";

  /** For each class: a pattern of methods, the kind of act, and the variables to pass on. */
  private final Map<String, List<String[]>> probes = new HashMap<>();

  /** Installs the probes for the rest of the JVM's life. */
  public TouchProbes() throws UnmodifiableClassException {
    add(FILE, "(exists|isFile|isDirectory|length|canRead)\\(.*", "look", "path");
    add(FILE, "(list|normalizedList)\\(\\).*", "list", "path");
    add(FILE, "(mkdir|delete|createNewFile|renameTo)\\(.*", "alter", "path");
    add(FILE + "InputStream", "open\\(.*", "open", "1");
    add(FILE + "OutputStream", "open\\(.*", "write", "1");
    add("java/io/RandomAccessFile", "<init>\\(Ljava/io/File;Ljava/lang/.*", "open", "1", "2");
    for (String system : new String[] {"Unix", "Windows"}) {
      String provider = "sun/nio/fs/" + system + "FileSystemProvider";
      add(provider, "(checkAccess|exists|is[A-Z]\\w+|readAttributes\\w*)" + PATH, "look", "1");
      add(provider, "(createDirectory|implDelete)" + PATH, "alter", "1");
      add(provider, "newDirectoryStream" + PATH, "list", "1");
      add(provider, "new\\w+Channel" + PATH, "open", "1", "2");
      add(provider, "(copy|move)" + PATH, "open", "1");
      add(provider, "(copy|move)" + PATH, "write", "2");
      add("sun/nio/ch/" + system + "AsynchronousSocketChannelImpl", "implConnect.*", "connect");
    }
    add("java/lang/ProcessImpl", "start\\(\\[Ljava/lang/String;.*", "start", "0");
    // A test may use a connection that an earlier one opened.
    add("java/net/Socket", "(connect|getOutputStream)\\(.*", "connect");
    add("sun/net/www/http/HttpClient", "New\\(.*", "connect");
    add("sun/nio/ch/SocketChannelImpl", "(connect|blockingConnect|write)\\(.*", "connect");
    add("sun/nio/ch/DatagramChannelImpl", "(send|write)\\(.*", "connect");
    add("java/net/DatagramSocket", "send\\(.*", "connect");
    add("io/netty/channel/unix/Socket", "connect\\(Ljava/net/.*", "connect");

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

  private void add(String owner, String... probe) {
    probes.computeIfAbsent(owner, absent -> new ArrayList<>()).add(probe);
  }

  @Override
  public byte[] transform(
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
            MethodVisitor code = super.visitMethod(access, name, descriptor, signature, thrown);
            for (String[] probe : probes.get(owner)) {
              code = (name + descriptor).matches(probe[0]) ? new Telling(code, probe) : code;
            }
            return code;
          }
        },
        0);
    return ClassVersion.restored(writer.toByteArray(), original);
  }

  private static final class Telling extends MethodVisitor {
    private final String[] probe;

    Telling(MethodVisitor code, String[] probe) {
      super(Opcodes.ASM9, code);
      this.probe = probe;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      visitLdcInsn(probe[1]);
      for (int operand = 2; operand < 4; operand++) {
        if (operand >= probe.length) {
          visitInsn(Opcodes.ACONST_NULL);
        } else if (probe[operand].equals("path")) {
          visitVarInsn(Opcodes.ALOAD, 0);
          visitFieldInsn(Opcodes.GETFIELD, FILE, "path", "Ljava/lang/String;");
        } else {
          visitVarInsn(Opcodes.ALOAD, Integer.parseInt(probe[operand]));
        }
      }
      String descriptor = "(Ljava/lang/String;Ljava/lang/Object;Ljava/lang/Object;)V";
      visitMethodInsn(
          Opcodes.INVOKESTATIC, "pracrepair/boot/Touches", "touched", descriptor, false);
    }
  }
}
