package pracrepair.conditioning;

import static pracrepair.conditioning.Code.OBJECT;
import static pracrepair.conditioning.Code.hook;

import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import pracrepair.conditions.Point;

/** Names a method's points at which threads can meet, and has them watched or delayed. */
final class ThreadHooks implements Opcodes {
  private static final Type ANY = Type.getType(OBJECT);
  private static final Type[] ELEMENTS = {
    Type.INT_TYPE,
    Type.LONG_TYPE,
    Type.FLOAT_TYPE,
    Type.DOUBLE_TYPE,
    ANY,
    Type.INT_TYPE,
    Type.INT_TYPE,
    Type.INT_TYPE
  };
  private static final Pattern WAITS =
      Pattern.compile(
          "(java/lang/Thread|.*/TimeUnit|.*/Uninterruptibles|.*/ThreadUtils)\\.sleep\\w*\\(.*"
              + "|.*\\.(wait|join|parkNanos|awaitNanos)\\(J.*|org/mockito/\\w+\\.(timeout|after)\\([IJ].*"
              + "|.*\\.(await\\w*|get|poll\\w*|offer\\w*|try\\w+|waitFor|atMost|orTimeout|invoke\\w+)"
              + "\\(.*JLjava/util/concurrent/TimeUnit;\\).*"
              + "|.*\\.(atMost|join|assertTimeout\\w*)\\(Ljava/time/Duration;.*");

  private final ClassHooks owner;
  private final MethodNode method;

  ThreadHooks(ClassHooks owner, MethodNode method) {
    this.owner = owner;
    this.method = method;
  }

  void insert(AbstractInsnNode[] code) {
    if (method.name.equals("<clinit>")) {
      return;
    }
    entry(code[0]);
    for (AbstractInsnNode step : code) {
      int opcode = step.getOpcode();
      if (step instanceof FieldInsnNode) {
        field((FieldInsnNode) step);
      } else if (step instanceof MethodInsnNode) {
        call((MethodInsnNode) step);
      } else if (opcode == MONITORENTER) {
        before(step, "lock", "monitor", "", true);
      } else if (IALOAD <= opcode && opcode <= SALOAD) {
        before(step, "read", "element", "an array's element", true, Type.INT_TYPE);
      } else if (IASTORE <= opcode && opcode <= SASTORE && !isOfProbes(step)) {
        before(
            step,
            "write",
            "element",
            "an array's element",
            true,
            Type.INT_TYPE,
            ELEMENTS[opcode - IASTORE]);
      }
    }
  }

  /** Coverage tools store a constant in an array of booleans, and must not shift our names. */
  private static boolean isOfProbes(AbstractInsnNode store) {
    return store.getOpcode() == BASTORE && store.getPrevious().getOpcode() == ICONST_1;
  }

  private void entry(AbstractInsnNode first) {
    if (method.name.equals("<init>")) {
      return;
    }
    String name =
        owner.nextName(method, "enter", method.name.startsWith("lambda$") ? "lambda" : "method");
    InsnList code = delay(name, first);
    if (owner.needs.threads) {
      code.add(new InsnNode(ACONST_NULL));
      code.add(watch(name, "enter", "", first));
      if ((method.access & ACC_SYNCHRONIZED) != 0 && (owner.type.version & 0xFFFF) >= V1_5) {
        boolean isStatic = (method.access & ACC_STATIC) != 0;
        code.add(
            isStatic
                ? new LdcInsnNode(Type.getObjectType(owner.type.name))
                : new VarInsnNode(ALOAD, 0));
        code.add(watch(name, "locked", method.name, first));
      }
    }
    method.instructions.insert(code);
  }

  private void field(FieldInsnNode field) {
    int opcode = field.getOpcode();
    // A constructor may write fields of an object that it must not yet pass on.
    if (ClassHooks.isOfNoInterest(field)
        || owner.isFinal(field)
        || opcode == PUTFIELD && method.name.equals("<init>")) {
      return;
    }
    String act = opcode == PUTFIELD || opcode == PUTSTATIC ? "write" : "read";
    Type[] above = opcode == PUTFIELD ? new Type[] {Type.getType(field.desc)} : new Type[0];
    before(field, act, field.name, ClassHooks.nameOf(field), opcode >= GETFIELD, above);
  }

  private void call(MethodInsnNode call) {
    if (call.name.equals("<init>")
        || call.owner.startsWith("pracrepair/")
        || call.name.equals("valueOf")) {
      return;
    }
    Type[] arguments = Type.getArgumentTypes(call.desc);
    String name =
        before(call, "call", call.name, call.name, call.getOpcode() != INVOKESTATIC, arguments);
    if (owner.needs.threads && WAITS.matcher(call.owner + "." + call.name + call.desc).matches()) {
      method.instructions.insertBefore(call, spilling(arguments, waits(name, call, arguments)));
    }
    method.instructions.insert(call, delay(name.replace(":call:", ":after:"), call));
    InsnList inside = delay(name.replace(":call:", ":inside:"), call);
    if (inside.size() > 0) {
      method.instructions.insertBefore(call, inside);
      method.instructions.insert(call, hook("Delays.returned()V"));
    }
  }

  private InsnList waits(String name, MethodInsnNode call, Type[] arguments) {
    AbstractInsnNode amount = new InsnNode(LCONST_0);
    AbstractInsnNode unit = new InsnNode(ACONST_NULL);
    int slot = method.maxLocals;
    for (Type argument : arguments) {
      if (argument.getSort() == Type.LONG) {
        amount = new VarInsnNode(LLOAD, slot);
      } else if (argument.getDescriptor().matches(".*/(TimeUnit|Duration);")
          && argument.getDescriptor().startsWith("Ljava")) {
        unit = new VarInsnNode(ALOAD, slot);
      }
      slot += argument.getSize();
    }
    boolean takesAnInt = call.desc.startsWith("(I)"); // As in Mockito 1.
    // TimeUnit.sleep has its unit on the stack, beneath the spilled amount.
    InsnList code =
        call.owner.endsWith("/TimeUnit")
            ? Code.of(new InsnNode(DUP), amount, new InsnNode(DUP2_X1), new InsnNode(POP2))
            : takesAnInt
                ? Code.of(new VarInsnNode(ILOAD, method.maxLocals), new InsnNode(I2L), unit)
                : Code.of(amount, unit);
    code.add(new LdcInsnNode(Point.number(name, "wait", call.name, owner.frame(method, call))));
    code.add(hook("Accesses.waits(J" + OBJECT + "I)V"));
    return code;
  }

  /** Puts hooks before a step whose object, if it has one, lies beneath these operands. */
  private String before(
      AbstractInsnNode step,
      String act,
      String word,
      String subject,
      boolean hasObject,
      Type... above) {
    String name = owner.nextName(method, act, word);
    InsnList code = delay(name, step);
    if (owner.needs.threads) {
      InsnList telling = Code.of(new InsnNode(hasObject ? DUP : ACONST_NULL));
      telling.add(watch(name, act, subject, step));
      code.add(hasObject ? spilling(above, telling) : telling);
    }
    method.instructions.insertBefore(step, code);
    return name;
  }

  /** Wraps code so that it runs with these operands put aside, in variables that no frame names. */
  private InsnList spilling(Type[] operands, InsnList code) {
    int slot = method.maxLocals;
    for (Type operand : operands) {
      code.insert(new VarInsnNode(operand.getOpcode(ISTORE), slot));
      code.add(new VarInsnNode(operand.getOpcode(ILOAD), slot));
      slot += operand.getSize();
    }
    return code;
  }

  private InsnList watch(String name, String act, String subject, AbstractInsnNode step) {
    int point = Point.number(name, act, subject, owner.frame(method, step));
    return Code.of(new LdcInsnNode(point), hook("Accesses.at(" + OBJECT + "I)V"));
  }

  private InsnList delay(String name, AbstractInsnNode step) {
    if (!owner.needs.delays.contains(name)) {
      return new InsnList();
    }
    int point = Point.number(name, name.split(":")[1], "delay", owner.frame(method, step));
    return Code.of(new LdcInsnNode(point), hook("Delays.at(I)V"));
  }
}
