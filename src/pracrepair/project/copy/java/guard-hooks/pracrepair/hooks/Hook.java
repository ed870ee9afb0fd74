package pracrepair.hooks;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A method that acts outside the JVM, and what it must ask the guard. */
final class Hook {
  static final String RESULT = "result";

  /** Netty's native transport. Libraries that bundle Netty put a prefix before this. */
  static final String NETTY = "netty/channel/unix/Socket";

  private static final String STRING = "java/lang/String";
  private static final String STRINGS = "[Ljava/lang/String;";
  private static final String ADDRESS = "(Ljava/net/SocketAddress;";
  private static final String CHANNEL = "sun/nio/ch/";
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
  private static final String[] BINDING = {
    "java/net/ServerSocket",
    CHANNEL + "ServerSocketChannelImpl",
    CHANNEL + "AsynchronousServerSocketChannelImpl",
  };
  private static final String[] CONNECTING = {
    "java/net/AbstractPlainSocketImpl connect",
    CHANNEL + "NioSocketImpl connect",
    CHANNEL + "SocketChannelImpl connect",
    CHANNEL + "SocketChannelImpl blockingConnect",
    CHANNEL + "UnixAsynchronousSocketChannelImpl implConnect",
    CHANNEL + "WindowsAsynchronousSocketChannelImpl implConnect",
    NETTY + " connect",
  };
  private static final String[] SENDING = {
    "java/net/DatagramSocket", "java/net/MulticastSocket", CHANNEL + "DatagramSocketAdaptor",
  };
  private static final String[] OPENING = {
    FILE + "InputStream",
    FILE + "OutputStream",
    "java/io/RandomAccessFile",
    "java/util/zip/ZipFile",
  };
  private static final String OF_A_FILE =
      "exists isFile isDirectory length lastModified canRead canWrite canExecute createNewFile"
          + " mkdir delete renameTo setLastModified setReadOnly setWritable setReadable"
          + " setExecutable";

  private final String owner;
  private final String method;
  private final String question;
  private final String[] operands;

  /** The type of the answer, which replaces the first operand. Null if there is no answer. */
  private String answer;

  /**
   * {@code method} is a name and the start of a descriptor. {@code question} is a method of Guard,
   * or is written with its class. An operand is the number of a local variable, "file" for a view's
   * field, "entry" for a name in a directory stream, or RESULT.
   */
  private Hook(String owner, String method, String question, String... operands) {
    this.owner = owner;
    this.method = method;
    this.question = question;
    this.operands = operands;
  }

  private Hook giving(String type) {
    answer = type;
    return this;
  }

  /** In the order in which one method asks them. */
  static List<Hook> all(boolean patched) {
    List<Hook> hooks = new ArrayList<>();
    addChanges(hooks);
    addNetwork(hooks);
    if (patched) {
      addShadows(hooks);
    }
    return hooks;
  }

  private static void addChanges(List<Hook> hooks) {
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
    hooks.add(
        new Hook("java/lang/ProcessImpl", "start([Ljava/lang/String;", "start", "0")
            .giving(STRINGS));
    for (String owner : new String[] {"org/sqlite/core/DB", "org/sqlite/DB"}) {
      hooks.add(new Hook(owner, "open(Ljava/lang/String;", "database", "1").giving(STRING));
    }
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
  }

  private static void addNetwork(List<Hook> hooks) {
    for (String method : OUTSIDE) {
      hooks.add(new Hook(method.split(" ")[0], method.split(" ")[1], "reachOut"));
    }
    for (String owner : BINDING) {
      hooks.add(new Hook(owner, "bind" + ADDRESS + "I", "Servers.bind", "0", "1"));
    }
    for (String method : CONNECTING) {
      String[] parts = method.split(" ");
      hooks.add(new Hook(parts[0], parts[1] + ADDRESS, "Servers.connect", "1"));
    }
    for (String owner : SENDING) {
      hooks.add(new Hook(owner, "send(Ljava/net/DatagramPacket;", "Servers.send", "0", "1"));
    }
    String datagrams = CHANNEL + "DatagramChannelImpl";
    String buffer = "send(Ljava/nio/ByteBuffer;Ljava/net/SocketAddress;";
    hooks.add(new Hook(datagrams, buffer, "Servers.send", "0", "2"));
    hooks.add(new Hook(datagrams, "write(", "Servers.send", "0", "1"));
  }

  private static void addShadows(List<Hook> hooks) {
    String placed = "Shadow.placed";
    for (String name : OF_A_FILE.split(" ")) {
      hooks.add(new Hook(FILE, name + "(", placed, "0").giving(FILE));
    }
    hooks.add(new Hook(FILE, "renameTo(", placed, "1").giving(FILE));
    hooks.add(new Hook(FILE + "$TempDirectory", "generateFile(", placed, RESULT).giving(FILE));
    hooks.add(new Hook(FILE, "createTempFile(", "Shadow.original", RESULT).giving(FILE));
    for (String method : new String[] {"list()", "normalizedList()"}) {
      hooks.add(new Hook(FILE, method, "Shadow.listed", RESULT, "0").giving(STRINGS));
    }
    for (String owner : OPENING) {
      hooks.add(new Hook(owner, "<init>(Ljava/io/File;", placed, "1").giving(FILE));
    }
    hooks.add(new Hook("java/lang/Runtime", "load0(", placed, "2").giving(STRING));
    hooks.add(new Hook("java/lang/ProcessImpl", "start(" + STRINGS, placed, "2").giving(STRING));
    String path = "java/nio/file/Path";
    // Every path passes through one of these two on its way to the system.
    hooks.add(
        new Hook(UNIX + "NativeDispatcher", "copyToNativeBuffer(", placed, "0")
            .giving(UNIX + "Path"));
    hooks.add(
        new Hook(UNIX + "FileSystemProvider", "getSunPathForSocketFile(", placed, "1")
            .giving(path));
    hooks.add(new Hook(UNIX + "Path", "toRealPath(", "Shadow.original", RESULT).giving(path));
    hooks.add(new Hook(WINDOWS + "Path", "getPathForWin32Calls(", placed, RESULT).giving(STRING));
    for (String system : new String[] {UNIX, WINDOWS}) {
      String provider = system + "FileSystemProvider";
      hooks.add(
          new Hook(provider, "newDirectoryStream(", "Shadow.streamed", RESULT, "1", "2")
              .giving("java/nio/file/DirectoryStream"));
    }
    for (String name :
        "implDelete move newByteChannel newDirectoryStream getFileAttributeView".split(" ")) {
      hooks.add(new Hook(STREAM, name + PATH, "Shadow.placedEntry", "1", "entry").giving(path));
    }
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

  /** Leaves the stack as high as it was. */
  void ask(MethodVisitor code) {
    StringBuilder descriptor = new StringBuilder("(");
    for (String operand : operands) {
      push(code, operand);
      descriptor.append(OBJECT);
    }
    call(code, question, descriptor + ")" + (answer == null ? "V" : OBJECT));
    if (answer != null) {
      code.visitTypeInsn(Opcodes.CHECKCAST, answer);
    }
    if (answer != null && !needsResult()) {
      code.visitVarInsn(Opcodes.ASTORE, Integer.parseInt(operands[0]));
    }
  }

  private static void call(MethodVisitor code, String question, String descriptor) {
    String[] parts = (question.contains(".") ? question : "Guard." + question).split("\\.");
    String owner = "pracrepair/guard/" + parts[0];
    code.visitMethodInsn(Opcodes.INVOKESTATIC, owner, parts[1], descriptor, false);
  }

  private void push(MethodVisitor code, String operand) {
    String path = "L" + (owner.startsWith(UNIX) ? UNIX : WINDOWS) + "Path;";
    switch (operand) {
      case RESULT:
        if (answer == null) {
          code.visitInsn(Opcodes.DUP);
        }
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
        call(code, "within", "(" + OBJECT + OBJECT + ")" + OBJECT);
        break;
      default:
        code.visitVarInsn(Opcodes.ALOAD, Integer.parseInt(operand));
    }
  }
}
