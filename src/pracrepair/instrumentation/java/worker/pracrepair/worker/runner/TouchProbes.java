package pracrepair.worker.runner;

import java.lang.instrument.UnmodifiableClassException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Makes the JDK tell of each file, program and connection that is used, by whatever library. */
public final class TouchProbes extends JdkProbes {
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
    install();
  }

  /** The operands are the variables to pass on, by number, or a file's own {@code path}. */
  private void add(String owner, String methods, String kind, String... operands) {
    put(owner, methods, code -> tell(code, kind, operands));
  }

  private static void tell(MethodVisitor code, String kind, String[] operands) {
    code.visitLdcInsn(kind);
    for (int i = 0; i < 2; i++) {
      if (i >= operands.length) {
        code.visitInsn(Opcodes.ACONST_NULL);
      } else if (operands[i].equals("path")) {
        code.visitVarInsn(Opcodes.ALOAD, 0);
        code.visitFieldInsn(Opcodes.GETFIELD, FILE, "path", "Ljava/lang/String;");
      } else {
        code.visitVarInsn(Opcodes.ALOAD, Integer.parseInt(operands[i]));
      }
    }
    String descriptor = "(Ljava/lang/String;Ljava/lang/Object;Ljava/lang/Object;)V";
    code.visitMethodInsn(Opcodes.INVOKESTATIC, TOUCHES, "touched", descriptor, false);
  }
}
