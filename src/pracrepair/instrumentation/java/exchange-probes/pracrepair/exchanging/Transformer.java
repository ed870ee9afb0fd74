package pracrepair.exchanging;

import java.io.File;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Properties;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import pracrepair.exchanges.Exchanges;

/**
 * Makes JDBC drivers, repositories and Spring's web layer tell {@link Exchanges} of their calls.
 */
public final class Transformer implements ClassFileTransformer, Opcodes {
  /** The drivers themselves, since a pool's wrappers would tell of each call again. */
  private static final String DRIVER =
      "(org/(h2/jdbc|hsqldb/jdbc|sqlite|postgresql/jdbc|mariadb/jdbc|apache/derby/impl/jdbc)"
          + "|com/(mysql/cj/jdbc|microsoft/sqlserver/jdbc))/[\\w/]*";

  private static final String SPRING = "org/springframework/";

  /** For each kind of call: its name, a pattern of classes, and one of methods. */
  private static final String[][] CALLS = {
    {"PREPARE", DRIVER + "Connection\\w*", "prepare(Statement|Call)\\(Ljava/lang/String;.*"},
    {"BIND", DRIVER + "PreparedStatement", "set(?!Null)\\w+\\(I[^)].*"},
    {"BIND_NULL", DRIVER + "PreparedStatement", "setNull\\(I.*"},
    {
      "EXECUTE",
      DRIVER + "Statement\\w*",
      "execute(Query|(Large)?(Update|Batch))?\\((\\)|Ljava/lang/String;).*"
    },
    {"RESULTS", DRIVER + "Statement\\w*", "getResultSet\\(\\).*"},
    {"NEXT", DRIVER + "ResultSet\\w*", "next\\(\\)Z"},
    {
      "REPOSITORY",
      SPRING + "data/repository/core/support/(\\w+\\$)?QueryExecutorMethodInterceptor",
      "invoke\\(.*"
    },
    {"REQUEST", SPRING + "mock/web/MockFilterChain", "doFilter\\(.*"},
    {"REQUEST", SPRING + "web/servlet/FrameworkServlet", "processRequest\\(.*"},
  };

  private static final Pattern MAY_MATTER =
      Pattern.compile("Connection|Statement|ResultSet|MethodInterceptor|FilterChain|Servlet");
  private static final Type EXCHANGES = Type.getObjectType("pracrepair/exchanges/Exchanges");

  private Transformer() {}

  public static void start(Properties settings, Instrumentation instrumentation) {
    Exchanges.start(new File(settings.getProperty("output")), settings.getProperty("packages"));
    instrumentation.addTransformer(new Transformer());
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (name == null || redefined != null || !isWanted(name)) {
      return null;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    boolean hasFrames = reader.readUnsignedShort(6) >= V1_6;
    reader.accept(
        new ClassVisitor(ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String type, String signature, String[] thrown) {
            MethodVisitor code = super.visitMethod(access, method, type, signature, thrown);
            for (String[] call : CALLS) {
              if ((access & ACC_STATIC) == 0
                  && name.matches(call[1])
                  && (method + type).matches(call[2])) {
                return new Telling(code, access, new Method(method, type), call[0], hasFrames);
              }
            }
            return code;
          }
        },
        0);
    return writer.toByteArray();
  }

  private static boolean isWanted(String name) {
    if (name.contains("jdbc/") || name.contains("sqlite/") || name.startsWith(SPRING)) {
      for (int i = MAY_MATTER.matcher(name).find() ? 0 : CALLS.length; i < CALLS.length; i++) {
        if (name.matches(CALLS[i][1])) {
          return true;
        }
      }
    }
    return false;
  }

  /** Tells of a method's entry and of each way out. It adds no local variable. */
  private static final class Telling extends MethodVisitor {
    private final GeneratorAdapter code;
    private final String kind;
    private final boolean hasFrames;
    private final Label start = new Label();

    Telling(MethodVisitor next, int access, Method method, String kind, boolean hasFrames) {
      super(ASM9, next);
      code = new GeneratorAdapter(access, method, next);
      this.kind = kind;
      this.hasFrames = hasFrames;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      code.push(kind);
      code.loadThis();
      code.loadArgArray();
      code.invokeStatic(EXCHANGES, Method.getMethod("void enter(String, Object, Object[])"));
      visitLabel(start);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode >= IRETURN && opcode <= RETURN) {
        Type result = code.getReturnType();
        super.visitInsn(opcode == RETURN ? ACONST_NULL : result.getSize() == 2 ? DUP2 : DUP);
        if (opcode != RETURN) {
          code.valueOf(result);
        }
        code.invokeStatic(EXCHANGES, Method.getMethod("void returned(Object)"));
      }
      super.visitInsn(opcode);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
      Label handler = new Label();
      visitTryCatchBlock(start, handler, handler, null);
      visitLabel(handler);
      if (hasFrames) {
        visitFrame(F_FULL, 0, null, 1, new Object[] {"java/lang/Throwable"});
      }
      code.dup();
      code.invokeStatic(EXCHANGES, Method.getMethod("void threw(Throwable)"));
      code.throwException();
      super.visitMaxs(stack, locals);
    }
  }
}
