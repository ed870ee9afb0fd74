package pracrepair.worker.runner;

import java.lang.instrument.UnmodifiableClassException;
import org.objectweb.asm.Opcodes;

/** Makes the JDK ask for a file's stand-in before it opens or measures that file. */
public final class RedirectProbes extends JdkProbes {
  /** Installs the probes for the rest of the JVM's life. */
  public RedirectProbes() throws UnmodifiableClassException {
    add(FILE, "length\\(.*", 0, FILE);
    add(FILE + "InputStream", "open\\(.*", 1, "java/lang/String");
    for (String system : new String[] {"Unix", "Windows"}) {
      String provider = "sun/nio/fs/" + system + "FileSystemProvider";
      add(provider, "(readAttributes|new\\w+Channel|copy)" + PATH, 1, "java/nio/file/Path");
    }
    install();
  }

  private void add(String owner, String methods, int variable, String type) {
    String descriptor = "(Ljava/lang/Object;)Ljava/lang/Object;";
    put(
        owner,
        methods,
        code -> {
          code.visitVarInsn(Opcodes.ALOAD, variable);
          code.visitMethodInsn(Opcodes.INVOKESTATIC, TOUCHES, "standInFor", descriptor, false);
          code.visitTypeInsn(Opcodes.CHECKCAST, type);
          code.visitVarInsn(Opcodes.ASTORE, variable);
        });
  }
}
