package pracrepair.tracing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;
import pracrepair.tracing.Plan.Site;
import pracrepair.tracing.Variables.Variable;
import pracrepair.values.Secrets;

/**
 * Adds the probes to one method. They never jump, so the compiler's stack map frames stay true and
 * only gain one local, the invocation's handle. Computing frames anew would load classes.
 */
final class MethodProbes implements Opcodes {
  private static final String OBJECT = "Ljava/lang/Object;";
  private static final String STATE = "Ljava/lang/String;[" + OBJECT;
  private static final Type THROWABLE = Type.getType(Throwable.class);

  private final ClassNode owner;
  private final MethodNode method;
  private final Variables variables;
  private final Level level;
  private final int handle;
  private final int spare;

  /** Collected first and inserted last, since every insertion would renumber the instructions. */
  private final Map<AbstractInsnNode, InsnList> before = new LinkedHashMap<>();

  private final Map<AbstractInsnNode, InsnList> after = new LinkedHashMap<>();

  MethodProbes(ClassNode owner, MethodNode method, Level level) {
    this.owner = owner;
    this.method = method;
    this.level = level;
    variables = new Variables(owner, method);
    handle = method.maxLocals;
    spare = handle + 1;
  }

  void addStatements(Placement placement) {
    addHandlers();
    for (Map.Entry<AbstractInsnNode, List<Site>> start : placement.starts.entrySet()) {
      for (Site site : start.getValue()) {
        InsnList code = state(variables.localsAt(start.getKey()), null);
        before(start.getKey()).add(call(code, "step", STATE, site.id));
      }
    }
    if (level == Level.VALUES) {
      for (Map.Entry<AbstractInsnNode, Site> end : placement.ends.entrySet()) {
        addLeave(end.getKey(), end.getValue());
      }
    }
    for (Map.Entry<JumpInsnNode, Integer> jump : placement.jumps.entrySet()) {
      addBranch(jump.getKey(), jump.getValue());
    }
  }

  /** Adds entry and exits, and changes the method. */
  void finish(String key, int scope) {
    InsnList code = method.instructions;
    TreeMap<Integer, Variable> parameters =
        variables.localsAt(Placement.instructionAt(code.getFirst()));
    addReturns();
    InsnList entry = state(parameters, null);
    entry.add(new LdcInsnNode(key));
    entry.add(new LdcInsnNode(scope));
    entry.add(probe("enter", "(" + STATE + "Ljava/lang/String;I)" + OBJECT));
    entry.add(new VarInsnNode(ASTORE, handle));
    LabelNode start = new LabelNode();
    entry.add(start);

    extendFrames();
    for (Map.Entry<AbstractInsnNode, InsnList> probes : before.entrySet()) {
      code.insertBefore(probes.getKey(), probes.getValue());
    }
    for (Map.Entry<AbstractInsnNode, InsnList> probes : after.entrySet()) {
      code.insert(probes.getKey(), probes.getValue());
    }
    pinAllocations();
    code.insert(entry);
    LabelNode end = new LabelNode();
    code.add(end);
    if (variables.superCall == null) {
      addExceptionalExit(start, end, parameters, true);
      return;
    }
    // The verifier lets no handler cover the call of super() itself.
    LabelNode calling = new LabelNode();
    LabelNode called = new LabelNode();
    code.insertBefore(variables.superCall, calling);
    code.insert(variables.superCall, called);
    addExceptionalExit(start, calling, parameters, false);
    addExceptionalExit(called, end, parameters, true);
  }

  private void addHandlers() {
    Set<LabelNode> done = new HashSet<>();
    for (TryCatchBlockNode block : new ArrayList<>(method.tryCatchBlocks)) {
      AbstractInsnNode first = Placement.instructionAt(block.handler);
      AbstractInsnNode second = Placement.instructionAt(first.getNext());
      AbstractInsnNode third = second == null ? null : Placement.instructionAt(second.getNext());
      if (third != null && third.getOpcode() == MONITOREXIT) {
        continue;
      }
      // The handler of a finally block covers its own start, where a failing probe would loop.
      int handler = method.instructions.indexOf(block.handler);
      if (block.start == block.handler) {
        method.tryCatchBlocks.remove(block);
      } else if (method.instructions.indexOf(block.start) < handler
          && handler < method.instructions.indexOf(block.end)) {
        block.end = block.handler;
      }
      if (done.add(block.handler)) {
        before(first).add(new InsnNode(DUP));
        before(first).add(new VarInsnNode(ALOAD, handle));
        before(first).add(probe("caught", "(" + THROWABLE + OBJECT + ")V"));
      }
    }
  }

  private void addLeave(AbstractInsnNode last, Site site) {
    AbstractInsnNode next = Placement.instructionAt(last.getNext());
    int opcode = last.getOpcode();
    if (next == null || opcode == ATHROW || opcode >= IFEQ && opcode <= RETURN) {
      return;
    }
    TreeMap<Integer, Variable> locals = variables.localsAt(last);
    Map<Integer, Variable> later = variables.localsAt(next);
    if (opcode >= ISTORE && opcode <= ASTORE && !site.declared.isEmpty()) {
      // The variable table omits a local that is declared by the last statement of its block.
      int slot = ((VarInsnNode) last).var;
      String type = opcode == ASTORE ? OBJECT : "IJFD".substring(opcode - ISTORE).substring(0, 1);
      type = opcode == ISTORE && !site.declaredType.isEmpty() ? site.declaredType : type;
      locals.put(slot, new Variable(site.declared, Type.getType(type), slot));
    }
    if (!later.keySet().containsAll(locals.keySet())) {
      after.put(last, call(state(locals, null), "leave", STATE, site.id));
    }
  }

  private void addBranch(JumpInsnNode jump, int condition) {
    int opcode = jump.getOpcode();
    boolean binary = opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE;
    boolean references = opcode >= IF_ACMPEQ;
    InsnList code = new InsnList();
    code.add(new InsnNode(binary ? DUP2 : DUP));
    if (!binary) {
      code.add(new InsnNode(references ? ACONST_NULL : ICONST_0));
    }
    code.add(new LdcInsnNode(opcode >= IFNULL ? opcode - IFNULL : (opcode - IFEQ) % 6));
    before(jump).add(call(code, "branch", references ? OBJECT + OBJECT + "I" : "III", condition));
  }

  private void addReturns() {
    Type type = Type.getReturnType(method.desc);
    for (AbstractInsnNode node : method.instructions) {
      if (node.getOpcode() < IRETURN || node.getOpcode() > RETURN) {
        continue;
      }
      InsnList code = before(node);
      Variable result = null;
      if (node.getOpcode() != RETURN) {
        code.add(new InsnNode(type.getSize() == 2 ? DUP2 : DUP));
        code.add(new VarInsnNode(type.getOpcode(ISTORE), spare));
        result = new Variable(Secrets.isSecret(method.name) ? "!return" : "return", type, spare);
      }
      code.add(state(level == Level.VALUES ? variables.localsAt(node) : null, result));
      code.add(new VarInsnNode(ALOAD, handle));
      code.add(probe("returned", "(" + STATE + OBJECT + ")V"));
    }
  }

  private void addExceptionalExit(
      LabelNode from, LabelNode to, TreeMap<Integer, Variable> parameters, boolean constructed) {
    LabelNode handler = new LabelNode();
    method.tryCatchBlocks.add(new TryCatchBlockNode(from, to, handler, null));
    InsnList code = method.instructions;
    code.add(handler);
    boolean withValues = level == Level.VALUES && constructed;
    if ((owner.version & 0xFFFF) >= V1_6) {
      List<Object> locals = new ArrayList<>();
      if ((method.access & ACC_STATIC) == 0) {
        locals.add(constructed ? (withValues ? owner.name : TOP) : UNINITIALIZED_THIS);
      }
      for (Type type : withValues ? Type.getArgumentTypes(method.desc) : new Type[0]) {
        locals.add(frameType(type));
      }
      Object[] all = withHandle(locals).toArray();
      code.add(new FrameNode(F_NEW, all.length, all, 1, new Object[] {"java/lang/Throwable"}));
    }
    code.add(new VarInsnNode(ASTORE, spare));
    code.add(state(withValues ? parameters : null, new Variable("throw", THROWABLE, spare)));
    code.add(new VarInsnNode(ALOAD, handle));
    code.add(probe("threw", "(" + STATE + OBJECT + ")V"));
    code.add(new VarInsnNode(ALOAD, spare));
    code.add(new InsnNode(ATHROW));
  }

  private static Object frameType(Type type) {
    if (type.getSort() >= Type.ARRAY) {
      return "java/lang/Object";
    }
    return Arrays.asList(INTEGER, LONG, FLOAT, DOUBLE).get(type.getOpcode(ILOAD) - ILOAD);
  }

  private void extendFrames() {
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof FrameNode) {
        ((FrameNode) node).local = withHandle(((FrameNode) node).local);
      }
    }
  }

  private List<Object> withHandle(List<Object> locals) {
    List<Object> extended = new ArrayList<>(locals);
    int wide = Collections.frequency(locals, LONG) + Collections.frequency(locals, DOUBLE);
    extended.addAll(Collections.nCopies(handle - locals.size() - wide, TOP));
    extended.add("java/lang/Object");
    return extended;
  }

  /**
   * A frame names an unfinished object by the label of its NEW, and a probe may now lie between.
   */
  private void pinAllocations() {
    Map<Object, LabelNode> pinned = new HashMap<>();
    for (AbstractInsnNode node : method.instructions.toArray()) {
      if (node instanceof FrameNode) {
        for (List<Object> types :
            Arrays.asList(((FrameNode) node).local, ((FrameNode) node).stack)) {
          for (int i = 0; i < types.size(); i++) {
            if (types.get(i) instanceof LabelNode) {
              types.set(i, pin((LabelNode) types.get(i), pinned));
            }
          }
        }
      }
    }
  }

  private LabelNode pin(LabelNode label, Map<Object, LabelNode> pinned) {
    if (!pinned.containsKey(label)) {
      AbstractInsnNode allocation = label;
      while (allocation.getOpcode() != NEW) {
        allocation = allocation.getNext();
      }
      pinned.put(label, new LabelNode());
      method.instructions.insertBefore(allocation, pinned.get(label));
    }
    return pinned.get(label);
  }

  /** Code that pushes what this level records of the locals, and one further value. */
  private InsnList state(TreeMap<Integer, Variable> locals, Variable further) {
    List<Variable> shown = new ArrayList<>();
    if (locals != null && level == Level.VALUES) {
      shown = variables.withStatics(locals);
    } else if (locals != null && level == Level.CALLS) {
      shown.addAll(locals.tailMap((method.access & ACC_STATIC) == 0 ? 1 : 0).values());
    }
    boolean setter = method.name.startsWith("set") || method.name.startsWith("with");
    for (int i = 0; setter && Secrets.isSecret(method.name) && i < shown.size(); i++) {
      Variable variable = shown.get(i);
      if (!variable.name.equals("this")) {
        shown.set(i, new Variable("!" + variable.name, variable.type, variable.load));
      }
    }
    if (further != null) {
      shown.add(further);
    }
    return Variables.push(shown);
  }

  private InsnList before(AbstractInsnNode instruction) {
    if (!before.containsKey(instruction)) {
      before.put(instruction, new InsnList());
    }
    return before.get(instruction);
  }

  private InsnList call(InsnList arguments, String name, String types, int number) {
    arguments.add(new VarInsnNode(ALOAD, handle));
    arguments.add(new LdcInsnNode(number));
    arguments.add(probe(name, "(" + types + OBJECT + "I)V"));
    return arguments;
  }

  private static MethodInsnNode probe(String name, String descriptor) {
    return new MethodInsnNode(INVOKESTATIC, "pracrepair/trace/Probe", name, descriptor);
  }
}
