package pracrepair.judge;

import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;
import pracrepair.judge.Bytecode.Body;
import pracrepair.judge.Bytecode.Call;
import pracrepair.judge.Program.Variable;

/**
 * A test's calls of the project as a program to start from. Its bytecode is read straight through,
 * with no jump taken, and the generator supplies each value that is no constant or earlier result.
 */
final class Transcript extends BasicInterpreter {
  /**
   * A value that holds a constant, a variable, the list of an array's elements, or null if it is
   * unknown.
   */
  private static final class Slot extends BasicValue {
    Object known;

    Slot(BasicValue kind, Object known) {
      super(kind.getType());
      this.known = known;
    }
  }

  private static final int DEEPEST_HELPER = 3;
  private static final int MOST_STEPS = 60;

  private final Program program = new Program(new ArrayList<>());
  private final Map<String, Object> fields = new HashMap<>();
  private final Api api;
  private final Generator generator;
  private int depth;
  private Object returned;

  private Transcript(Api api, Generator generator) {
    super(Opcodes.ASM9);
    this.api = api;
    this.generator = generator;
  }

  static Program of(List<Body> bodies, Api api, Generator generator) {
    Transcript transcript = new Transcript(api, generator);
    bodies.forEach(body -> transcript.read(body.code(), List.of()));
    return transcript.program;
  }

  private Object read(MethodNode method, List<? extends BasicValue> arguments) {
    Frame<BasicValue> frame = new Frame<>(method.maxLocals, 4 * method.maxStack + 16);
    for (int local = 0; local < method.maxLocals; local++) {
      frame.setLocal(local, BasicValue.UNINITIALIZED_VALUE);
    }
    int local = 0;
    for (BasicValue argument : arguments) {
      frame.setLocal(local, argument);
      local += argument.getSize();
    }
    returned = null;
    for (AbstractInsnNode instruction : method.instructions) {
      try {
        if (instruction.getOpcode() >= 0 && program.steps().size() < MOST_STEPS) {
          frame.execute(instruction, this);
        }
      } catch (AnalyzerException | IndexOutOfBoundsException whereBranchesMeet) {
        frame.clearStack();
      }
    }
    return returned;
  }

  @Override
  public BasicValue newOperation(AbstractInsnNode instruction) throws AnalyzerException {
    int opcode = instruction.getOpcode();
    Object known = null;
    if (opcode >= Opcodes.ICONST_M1 && opcode <= Opcodes.ICONST_5) {
      known = opcode - Opcodes.ICONST_0;
    } else if (instruction instanceof IntInsnNode number) {
      known = number.operand;
    } else if (instruction instanceof LdcInsnNode constant) {
      known = constant.cst;
    } else if (instruction instanceof FieldInsnNode field) {
      Member member = api.memberOf(new Call(field.owner.replace('/', '.'), field.name, ""));
      known = member == null ? fields.get(field.name) : generator.call(program, member, List.of());
    }
    return new Slot(super.newOperation(instruction), known);
  }

  @Override
  public BasicValue unaryOperation(AbstractInsnNode instruction, BasicValue value)
      throws AnalyzerException {
    Object known = knownOf(value);
    if (instruction instanceof FieldInsnNode field) {
      boolean isRead = field.getOpcode() == Opcodes.GETFIELD;
      known = isRead ? fields.get(field.name) : fields.put(field.name, known);
    } else if (List.of(Opcodes.NEWARRAY, Opcodes.ANEWARRAY).contains(instruction.getOpcode())) {
      known = new ArrayList<>();
    }
    BasicValue kind = super.unaryOperation(instruction, value);
    return kind == null ? null : new Slot(kind, known);
  }

  @Override
  public BasicValue binaryOperation(AbstractInsnNode instruction, BasicValue one, BasicValue other)
      throws AnalyzerException {
    if (instruction instanceof FieldInsnNode field) {
      fields.put(field.name, knownOf(other));
    }
    return super.binaryOperation(instruction, one, other);
  }

  @Override
  public BasicValue ternaryOperation(
      AbstractInsnNode instruction, BasicValue array, BasicValue index, BasicValue element) {
    if (array instanceof Slot slot && slot.known instanceof List<?> earlier) {
      List<Object> elements = new ArrayList<>(earlier);
      elements.add(knownOf(element));
      slot.known = elements;
    }
    return null;
  }

  @Override
  public void returnOperation(AbstractInsnNode instruction, BasicValue value, BasicValue expected) {
    returned = knownOf(value);
  }

  @Override
  public BasicValue naryOperation(AbstractInsnNode instruction, List<? extends BasicValue> values)
      throws AnalyzerException {
    Object known = instruction instanceof MethodInsnNode call ? called(call, values) : null;
    BasicValue kind = super.naryOperation(instruction, values);
    return kind == null ? null : new Slot(kind, known);
  }

  private Object called(MethodInsnNode node, List<? extends BasicValue> values) {
    Call call = new Call(node.owner.replace('/', '.'), node.name, node.desc);
    boolean constructs = node.name.equals("<init>");
    List<Object> given = new ArrayList<>();
    values.stream().skip(constructs ? 1 : 0).forEach(value -> given.add(knownOf(value)));
    Member member = api.memberOf(call);
    Body helper = api.helperOf(call);
    Object result;
    if (member != null) {
      result = generator.call(program, member, given);
    } else if (helper != null && !constructs && depth < DEEPEST_HELPER) {
      depth++;
      result = read(helper.code(), values);
      depth--;
    } else {
      // Such as a box, a reader or a text's bytes, which the generator can make of the same value.
      boolean wraps = constructs || Type.getReturnType(node.desc).getSort() >= Type.ARRAY;
      result =
          wraps && !given.isEmpty() && !(given.get(0) instanceof Variable) ? given.get(0) : null;
    }
    if (constructs && values.get(0) instanceof Slot made) {
      made.known = result;
    }
    return result;
  }

  private static Object knownOf(BasicValue value) {
    return value instanceof Slot slot ? slot.known : null;
  }
}
