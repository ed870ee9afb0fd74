package pracrepair.worker.inputs;

import java.io.File;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import pracrepair.worker.runner.LoopGuard;

/**
 * Makes test classes tell {@link Recorder} of their calls, and changed classes of their methods'
 * starts and of the answers that they get. It lives in a loader of its own, with our ASM.
 */
public final class CallProbes
    implements BiFunction<byte[], Boolean, byte[]>, BiConsumer<List<String>, List<String>> {
  private static final Type RECORDER = Type.getObjectType("pracrepair/worker/inputs/Recorder");
  private static final Type OBJECT = Type.getType(Object.class);
  private static final Pattern FRAMEWORKS =
      Pattern.compile(
          "(junit|org/(junit|hamcrest|assertj|testng|mockito|easymock|powermock|spockframework"
              + "|codehaus/groovy)|com/google/common/truth|kotlin)/.*|\\[.*");

  /**
   * The methods through which a generated input could name a file or a host, or change how the JVM
   * behaves.
   */
  private static final Pattern OUTSIDE =
      Pattern.compile(
          "java/(io/(File|RandomAccessFile).*|nio/file/.*|net/(?!URI\\.).*|lang/reflect/.*"
              + "|lang/(System|Runtime|Thread|Process.*|ClassLoader)\\..*"
              + "|util/concurrent/Executors.*|.*\\.setDefault.*)");

  /** The JDK's types that a test may give as a lambda. */
  private static final Pattern FUNCTIONS =
      Pattern.compile("java/util/(function/.*|Comparator|concurrent/Callable)");

  private List<String> testFolders;
  private List<String> changed;

  /**
   * A changed method is given as `Class#name`, and all of a class's as `Class#*`. With packages, as
   * `org.library.*`, every call into them is recorded, and no other.
   */
  @Override
  public void accept(List<String> testFolders, List<String> changed) {
    this.testFolders = testFolders;
    this.changed = changed;
  }

  @Override
  public byte[] apply(byte[] bytecode, Boolean patched) {
    return new LoopGuard().apply(probed(bytecode, patched), patched);
  }

  private byte[] probed(byte[] bytecode, boolean patched) {
    try {
      ClassReader reader = new ClassReader(bytecode);
      String outer = reader.getClassName().split("\\$")[0].replace('/', '.');
      boolean isTest = isTest(reader.getClassName()) || isAboutLibraries();
      if (!isTest
          && !patched
          && changed.stream().noneMatch(name -> name.split("[#$]")[0].equals(outer))) {
        return bytecode;
      }
      ClassNode type = new ClassNode();
      reader.accept(type, 0);
      for (MethodNode method : type.methods) {
        if (isTest) {
          probeCalls(type, method);
        } else if (method.instructions.size() > 0) {
          probeAnswers(method);
          probeStart(type, method);
        }
      }
      ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
      type.accept(writer);
      return writer.toByteArray();
    } catch (IllegalArgumentException | MethodTooLargeException tooNewOrTooLarge) {
      return bytecode;
    }
  }

  private boolean isTest(String name) {
    return testFolders.stream().anyMatch(folder -> new File(folder, name + ".class").isFile());
  }

  private boolean isAboutLibraries() {
    return changed.stream().anyMatch(name -> name.endsWith(".*"));
  }

  private static void probeAnswers(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      int opcode = instruction.getOpcode();
      if (opcode != Opcodes.INVOKEINTERFACE && opcode != Opcodes.INVOKEVIRTUAL) {
        continue;
      }
      MethodInsnNode call = (MethodInsnNode) instruction;
      Type result = Type.getReturnType(call.desc);
      boolean isOfTheJdk = call.owner.startsWith("java/") || call.owner.startsWith("[");
      if (result.getSize() > 0 && (!isOfTheJdk || FUNCTIONS.matcher(call.owner).matches())) {
        method.instructions.insertBefore(
            call, around(operands(call.owner, call.desc), method.maxLocals, new InsnList()));
        MethodNode probe = new MethodNode();
        GeneratorAdapter code = copying(result, probe);
        probe.visitVarInsn(Opcodes.ALOAD, method.maxLocals);
        code.push(call.name + call.desc);
        tell(code, "answered (Object, Object, String)");
        method.instructions.insert(call, probe.instructions);
      }
    }
  }

  private void probeStart(ClassNode type, MethodNode method) {
    String owner = type.name.replace('/', '.');
    String name = method.name.replaceFirst("^lambda\\$(\\w+)\\$\\d+$", "$1");
    boolean isChanged = changed.contains(owner + "#" + name) || changed.contains(owner + "#*");
    boolean isStatic = (method.access & Opcodes.ACC_STATIC) != 0;
    boolean isHidden = (method.access & (Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC)) != 0;
    boolean isCallable = isChanged ? !isHidden : (method.access & Opcodes.ACC_PUBLIC) != 0;
    MethodNode probe = new MethodNode();
    GeneratorAdapter code = writerOf(probe);
    if (isCallable && !name.startsWith("<")) {
      pack(code, operands(isStatic ? null : type.name, method.desc), 0);
      code.push(head(isStatic ? "static" : "call", type.name, name, method.desc));
      code.push(owner + "#" + name);
      tell(code, "entered (Object[], String, String)");
    }
    if (isChanged) {
      tell(code, "reached ()");
    }
    method.instructions.insert(probe.instructions);
  }

  private void probeCalls(ClassNode type, MethodNode method) {
    Deque<Boolean> made = new ArrayDeque<>(); // Whether each unfinished object stays on the stack.
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      int opcode = instruction.getOpcode();
      if (opcode == Opcodes.NEW) {
        made.push(instruction.getNext().getOpcode() == Opcodes.DUP);
      } else if (instruction instanceof FieldInsnNode) {
        probeField(type, method, (FieldInsnNode) instruction);
      } else if (instruction instanceof MethodInsnNode) {
        MethodInsnNode call = (MethodInsnNode) instruction;
        String kind = null;
        if (call.name.equals("<init>")) {
          kind = !made.isEmpty() && made.pop() ? "new" : null;
        } else if (opcode == Opcodes.INVOKESTATIC) {
          kind = isTest(call.owner) ? null : "static";
        } else if (opcode != Opcodes.INVOKESPECIAL) {
          kind = "call";
        }
        if (kind != null) {
          surround(type, method, call, new String[] {kind, call.owner, call.name, call.desc});
        }
      }
    }
  }

  private void probeField(ClassNode type, MethodNode method, FieldInsnNode field) {
    int opcode = field.getOpcode();
    String[] words = {"get", field.owner, field.name, "()" + field.desc};
    if (opcode == Opcodes.PUTFIELD) {
      words[0] = "put";
      words[3] = "(" + field.desc + ")V";
    } else if (opcode == Opcodes.GETSTATIC) {
      words[0] = "constant";
    }
    boolean isStatic = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
    boolean isTheTests = isStatic ? isTest(field.owner) : field.owner.equals(type.name);
    if (opcode != Opcodes.PUTSTATIC && !isTheTests) {
      surround(type, method, field, words);
    }
  }

  /** The words are a step's kind, owner, name and descriptor. */
  private void surround(
      ClassNode type, MethodNode method, AbstractInsnNode instruction, String[] words) {
    String kind = words[0];
    String itsPackage = words[1].replace('/', '.').replaceFirst("[^.]*$", "*");
    if (isAboutLibraries()
        ? !changed.contains(itsPackage)
        : FRAMEWORKS.matcher(words[1]).matches()) {
      return;
    }
    boolean isOutside = OUTSIDE.matcher(words[1] + "." + words[2]).matches();
    String head = head(isOutside ? "unrecorded" : kind, words[1], words[2], words[3]);
    boolean hasReceiver = Arrays.asList("call", "get", "put").contains(kind);
    List<Type> operands = operands(hasReceiver ? words[1] : null, words[3]);
    Type result = kind.equals("new") ? OBJECT : Type.getReturnType(words[3]);
    method.instructions.insertBefore(instruction, before(operands, method.maxLocals, head, type));
    method.instructions.insert(instruction, after(result, head));
  }

  private InsnList before(List<Type> operands, int spare, String head, ClassNode caller) {
    MethodNode probe = new MethodNode();
    GeneratorAdapter code = writerOf(probe);
    pack(code, operands, spare);
    code.push(head);
    code.push(caller.name.replace('/', '.'));
    tell(code, "before (Object[], String, String)");
    if (isAboutLibraries()) {
      tell(code, "reached ()");
    }
    return around(operands, spare, probe.instructions);
  }

  /** While the probe runs, the operands wait in spare variables that no stack frame knows of. */
  private static InsnList around(List<Type> operands, int spare, InsnList probe) {
    int slot = spare;
    for (Type operand : operands) {
      probe.insert(new VarInsnNode(operand.getOpcode(Opcodes.ISTORE), slot));
      probe.add(new VarInsnNode(operand.getOpcode(Opcodes.ILOAD), slot));
      slot += operand.getSize();
    }
    return probe;
  }

  private static InsnList after(Type result, String head) {
    MethodNode probe = new MethodNode();
    GeneratorAdapter code = copying(result, probe);
    code.push(head);
    tell(code, "after (Object, String)");
    return probe.instructions;
  }

  /** Begins a probe that leaves a boxed copy of a call's result. */
  private static GeneratorAdapter copying(Type result, MethodNode probe) {
    GeneratorAdapter code = writerOf(probe);
    if (result.getSize() > 0) {
      probe.visitInsn(result.getSize() == 2 ? Opcodes.DUP2 : Opcodes.DUP);
    }
    code.valueOf(result);
    return code;
  }

  /** Leaves an array of the variables from this slot on. */
  private static void pack(GeneratorAdapter code, List<Type> operands, int first) {
    code.push(operands.size());
    code.newArray(OBJECT);
    int slot = first;
    for (int index = 0; index < operands.size(); index++) {
      Type operand = operands.get(index);
      code.dup();
      code.push(index);
      code.getDelegate().visitVarInsn(operand.getOpcode(Opcodes.ILOAD), slot);
      code.valueOf(operand);
      code.arrayStore(OBJECT);
      slot += operand.getSize();
    }
  }

  private static List<Type> operands(String receiver, String descriptor) {
    List<Type> operands = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(descriptor)));
    if (receiver != null) {
      operands.add(0, Type.getObjectType(receiver));
    }
    return operands;
  }

  private static String head(String kind, String owner, String name, String descriptor) {
    return String.join("\t", kind, owner.replace('/', '.'), name, descriptor);
  }

  private static GeneratorAdapter writerOf(MethodNode probe) {
    return new GeneratorAdapter(probe, Opcodes.ACC_STATIC, "probe", "()V");
  }

  private static void tell(GeneratorAdapter code, String method) {
    code.invokeStatic(RECORDER, Method.getMethod("void " + method));
  }
}
