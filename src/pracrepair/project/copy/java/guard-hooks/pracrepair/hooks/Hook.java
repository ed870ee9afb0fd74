package pracrepair.hooks;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A method of the JDK that acts outside the JVM, and what it must ask the guard. */
final class Hook {
  static final String RESULT = "result";

  private static final String GUARD = "pracrepair/guard/Guard";
  private static final String OBJECT = "Ljava/lang/Object;";
  private static final String FILE = "java/io/File";
  private static final String PATH = "(Ljava/nio/file/Path;";
  private static final String UNIX = "sun/nio/fs/Unix";
  private static final String WINDOWS = "sun/nio/fs/Windows";
  private static final String STREAM = UNIX + "SecureDirectoryStream";
  private static final String[] OUTSIDE = {
    "java/lang/Runtime exit(",
    "java/net/InetAddress getAllByName(",
    "java/net/Socket connect(",
    "java/net/ServerSocket bind(",
    "java/net/DatagramSocket send(",
    "sun/nio/ch/SocketChannelImpl connect(",
    "sun/nio/ch/ServerSocketChannelImpl bind(",
    "sun/nio/ch/DatagramChannelImpl send(",
    "sun/nio/ch/UnixAsynchronousSocketChannelImpl implConnect(",
  };

  private final String owner;
  private final String method;
  private final String question;
  private final String[] operands;

  /**
   * {@code method} is a name and the start of a descriptor. An operand is the number of a local
   * variable, "file" for a view's field, "entry" for a name in a directory stream, or RESULT.
   */
  private Hook(String owner, String method, String question, String... operands) {
    this.owner = owner;
    this.method = method;
    this.question = question;
    this.operands = operands;
  }

  static List<Hook> all() {
    List<Hook> hooks = new ArrayList<>();
    hooks.add(new Hook(FILE, "createNewFile(", "create", "0"));
    hooks.add(new Hook(FILE, "mkdir(", "create", "0"));
    hooks.add(new Hook(FILE, "delete(", "remove", "0"));
    hooks.add(new Hook(FILE, "deleteOnExit(", "remove", "0"));
    hooks.add(new Hook(FILE, "renameTo(", "move", "0", "1"));
    for (String name : "LastModified ReadOnly Writable Readable Executable".split(" ")) {
      hooks.add(new Hook(FILE, "set" + name + "(", "change", "0"));
    }
    hooks.add(new Hook(FILE + "$TempDirectory", "generateFile(", "create", RESULT));
    hooks.add(new Hook("java/io/FileOutputStream", "<init>(Ljava/io/File;Z", "write", "1"));
    hooks.add(new Hook("java/io/RandomAccessFile", "<init>(Ljava/io/File;", "open", "1", "2"));
    hooks.add(new Hook("java/lang/ProcessImpl", "start([Ljava/lang/String;", "start", "0"));
    for (String system : new String[] {UNIX, WINDOWS}) {
      String provider = system + "FileSystemProvider";
      for (String kind : "Byte File AsynchronousFile".split(" ")) {
        hooks.add(new Hook(provider, "new" + kind + "Channel" + PATH, "open", "1", "2"));
      }
      hooks.add(new Hook(provider, "implDelete" + PATH, "remove", "1"));
      hooks.add(new Hook(provider, "copy" + PATH, "replace", "2"));
      hooks.add(new Hook(provider, "move" + PATH, "move", "1", "2"));
      hooks.add(new Hook(provider, "createDirectory" + PATH, "create", "1"));
      hooks.add(new Hook(provider, "createSymbolicLink" + PATH, "create", "1"));
      hooks.add(new Hook(provider, "createLink" + PATH, "link", "1", "2"));
      hooks.add(new Hook(system + "FileAttributeViews$Basic", "setTimes(", "change", "file"));
    }
    hooks.add(new Hook(UNIX + "FileAttributeViews$Posix", "setMode(", "change", "file"));
    hooks.add(new Hook(UNIX + "FileAttributeViews$Posix", "setOwners(", "change", "file"));
    hooks.add(new Hook(WINDOWS + "FileAttributeViews$Dos", "updateAttributes(", "change", "file"));
    hooks.add(new Hook(STREAM, "implDelete" + PATH, "remove", "entry"));
    hooks.add(new Hook(STREAM, "move" + PATH, "remove", "entry"));
    hooks.add(new Hook(STREAM, "newByteChannel" + PATH, "open", "entry", "2"));
    for (String method : OUTSIDE) {
      hooks.add(new Hook(method.split(" ")[0], method.split(" ")[1], "reachOut"));
    }
    return hooks;
  }

  String owner() {
    return owner;
  }

  boolean matches(String name, String descriptor) {
    return (name + descriptor).startsWith(method);
  }

  boolean needsResult() {
    return operands.length > 0 && operands[0].equals(RESULT);
  }

  /** Leaves the stack as it was. */
  void ask(MethodVisitor code) {
    StringBuilder descriptor = new StringBuilder("(");
    for (String operand : operands) {
      push(code, operand);
      descriptor.append(OBJECT);
    }
    code.visitMethodInsn(Opcodes.INVOKESTATIC, GUARD, question, descriptor + ")V", false);
  }

  private void push(MethodVisitor code, String operand) {
    String path = "L" + (owner.startsWith(UNIX) ? UNIX : WINDOWS) + "Path;";
    switch (operand) {
      case RESULT:
        code.visitInsn(Opcodes.DUP);
        break;
      case "file":
        code.visitVarInsn(Opcodes.ALOAD, 0);
        code.visitFieldInsn(Opcodes.GETFIELD, owner, "file", path);
        break;
      case "entry":
        String stream = UNIX + "DirectoryStream";
        code.visitVarInsn(Opcodes.ALOAD, 0);
        code.visitFieldInsn(Opcodes.GETFIELD, owner, "ds", "L" + stream + ";");
        code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, stream, "directory", "()" + path, false);
        code.visitVarInsn(Opcodes.ALOAD, 1);
        String within = "(" + OBJECT + OBJECT + ")" + OBJECT;
        code.visitMethodInsn(Opcodes.INVOKESTATIC, GUARD, "within", within, false);
        break;
      default:
        code.visitVarInsn(Opcodes.ALOAD, Integer.parseInt(operand));
    }
  }
}
