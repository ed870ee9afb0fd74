package pracrepair.probes;

import java.util.Arrays;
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

/** The probes that tell which object's field, array or collection is read or written. */
final class HeapProbes implements Opcodes {
  private static final String STEPS = "pracrepair/coverage/Steps";
  private static final String CONTENTS = "[]";
  private static final Pattern CONTAINER =
      Pattern.compile(
          "java/util/(concurrent/(atomic/)?)?\\w*"
              + "(List|Set|Map|Collection|Queue|Deque|Stack|Vector|table|Properties|Calendar)"
              + "|java/util/concurrent/atomic/\\w+|java/lang/(StringBu\\w+|Appendable|Iterable)"
              + "|java/util/StringJoiner|java/io/\\w*(Writer|OutputStream)|java/nio/\\w+Buffer"
              + "|com/google/common/collect/.*");
  private static final Pattern CHANGE =
      Pattern.compile(
          "(add|put|remove|set|clear|append|insert|push|pop|poll|offer|delete|replace|merge"
              + "|write|print|compute|retain|sort|reverse|flip|getAnd|\\w+AndGet|compareAnd).*");

  private static final Pattern GIVES_FILE =
      Pattern.compile(".*\\)Ljava/(io/File|nio/file/Path|net/UR[IL]);");
  private static final Pattern OPENS =
      Pattern.compile(".*\\.getResourceAsStream|java/io/File\\w*\\.<init>");

  private final MethodNode method;
  private final SourceFiles files;
  private final String watched;

  /** In a constructor, the calls of constructors that must come before `this` may be passed on. */
  private int unconstructed;

  HeapProbes(MethodNode method, SourceFiles files, String watched) {
    this.files = files;
    this.method = method;
    this.watched = watched;
    unconstructed = method.name.equals("<init>") ? 1 : 0;
  }

  /** Visits an instruction. It must see each one, in order. */
  void at(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (instruction instanceof FieldInsnNode) {
      atField((FieldInsnNode) instruction);
    } else if (instruction instanceof MethodInsnNode) {
      atCall((MethodInsnNode) instruction);
    } else if (opcode == NEW && unconstructed > 0) {
      unconstructed++;
    } else if (opcode == ARETURN) { // The caller may read it in code that has no probes.
      probe(instruction, "read", CONTENTS);
    } else if (opcode >= IALOAD && opcode <= SALOAD) {
      probe(instruction, "read", CONTENTS, 1);
    } else if (opcode >= IASTORE && opcode <= SASTORE) {
      probe(instruction, "write", CONTENTS, 1, opcode == LASTORE || opcode == DASTORE ? 2 : 1);
    }
  }

  private void atField(FieldInsnNode field) {
    int opcode = field.getOpcode();
    boolean reads = opcode == GETFIELD || opcode == GETSTATIC;
    // Not by class: bytecode names an inherited field after whichever class uses it.
    String name = SourceFiles.packageOf(field.owner) + field.desc + " " + field.name;
    if (opcode == GETSTATIC || opcode == PUTSTATIC) {
      method.instructions.insertBefore(field, told(reads ? "read" : "write", name, ACONST_NULL));
    } else if (reads) {
      probe(field, "read", name);
    } else if (unconstructed == 0) {
      probe(field, "write", name, Type.getType(field.desc).getSize());
    }
    if (reads && field.name.equals(watched)) {
      watch(field, name);
    }
  }

  /** Reads the field once more, to learn what it holds. */
  private void watch(FieldInsnNode field, String name) {
    boolean isStatic = field.getOpcode() == GETSTATIC;
    InsnList code = codes(isStatic ? ACONST_NULL : DUP);
    if (Type.getType(field.desc).getSort() < Type.ARRAY) {
      code.add(codes(ACONST_NULL));
    } else {
      code.add(isStatic ? codes() : codes(DUP));
      code.add(field.clone(null));
    }
    code.add(new LdcInsnNode(name));
    String descriptor = "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/String;)V";
    code.add(new MethodInsnNode(INVOKESTATIC, STEPS, "readWatched", descriptor, false));
    method.instructions.insertBefore(field, code);
  }

  private void atCall(MethodInsnNode call) {
    if (!files.mayHold(call.owner)) {
      atLibraryCall(call);
    }
    if (call.name.equals("<init>")) {
      unconstructed = Math.max(0, unconstructed - 1);
    } else if (call.owner.equals("java/lang/System") && call.name.equals("arraycopy")) {
      call.owner = STEPS;
    } else if (call.getOpcode() != INVOKESTATIC && CONTAINER.matcher(call.owner).matches()) {
      int[] sizes =
          Arrays.stream(Type.getArgumentTypes(call.desc)).mapToInt(Type::getSize).toArray();
      probe(call, CHANGE.matcher(call.name).matches() ? "write" : "read", CONTENTS, sizes);
    }
  }

  /** A library has no probes, so it is taken to read its last argument, which is on the stack. */
  private void atLibraryCall(MethodInsnNode call) {
    int end = call.desc.indexOf(')');
    if (call.desc.startsWith("Ljava/lang/String;", end - "Ljava/lang/String;".length())) {
      if (OPENS.matcher(call.owner + "." + call.name).matches()) {
        method.instructions.insertBefore(call, named());
      }
    } else if (call.desc.charAt(end - 1) == ';' || call.desc.startsWith("[", end - 2)) {
      probe(call, "read", CONTENTS);
    }
    if (call.desc.endsWith(";") && GIVES_FILE.matcher(call.desc).matches()) {
      method.instructions.insert(call, named());
    }
  }

  private static InsnList named() {
    return Probes.list(new InsnNode(DUP), StepProbes.call("named", "(Ljava/lang/Object;)V"));
  }

  /**
   * Tells of the object that lies on the stack under values of these sizes, if it can be reached.
   */
  private void probe(AbstractInsnNode instruction, String access, String name, int... sizes) {
    int[] copying;
    switch (Arrays.toString(sizes)) {
      case "[]":
        copying = new int[] {DUP};
        break;
      case "[1]":
        copying = new int[] {DUP2, POP};
        break;
      case "[2]":
        copying = new int[] {DUP2_X1, POP2, DUP_X2};
        break;
      case "[1, 1]":
        copying = new int[] {DUP_X2, POP, DUP2_X1, POP};
        break;
      case "[1, 2]":
        copying = new int[] {DUP2_X2, POP2, DUP2_X2, POP};
        break;
      default:
        return;
    }
    method.instructions.insertBefore(instruction, told(access, name, copying));
  }

  private static InsnList told(String access, String name, int... copying) {
    InsnList code = codes(copying);
    code.add(new LdcInsnNode(name));
    String descriptor = "(Ljava/lang/Object;Ljava/lang/String;)V";
    code.add(new MethodInsnNode(INVOKESTATIC, STEPS, access, descriptor, false));
    return code;
  }

  private static InsnList codes(int... opcodes) {
    InsnList code = new InsnList();
    Arrays.stream(opcodes).forEach(opcode -> code.add(new InsnNode(opcode)));
    return code;
  }
}
