package pracrepair.probes;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import pracrepair.coverage.Code;
import pracrepair.values.Secrets;

/** The probes that keep an invocation's arguments, its result and the last value of each local. */
final class ValueProbes implements Opcodes {
  private static final String[] BOXES = {
    null, "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"
  };

  private final MethodNode method;
  private final Code code;
  private final int site;
  private final List<LocalVariableNode> parameters = new ArrayList<>();

  /** The local variable that each storing instruction changes. */
  private final Map<AbstractInsnNode, LocalVariableNode> stores = new HashMap<>();

  /** Must be made before any probe is inserted. */
  ValueProbes(MethodNode method, Code code, int site) {
    this.method = method;
    this.code = code;
    this.site = site;
    InsnList instructions = method.instructions;
    int first = (method.access & ACC_STATIC) == 0 ? 1 : 0;
    int end = (Type.getArgumentsAndReturnSizes(method.desc) >> 2) - 1 + first;
    List<LocalVariableNode> locals = new ArrayList<>();
    if (method.localVariables != null) {
      for (LocalVariableNode local : method.localVariables) {
        if (local.index >= first && !local.name.contains("$")) {
          (local.index < end ? parameters : locals).add(local);
        }
      }
    }
    parameters.forEach(parameter -> variable(parameter.name, Secrets.isSecret(method.name)));
    code.parameters = code.variables.size();
    for (AbstractInsnNode node : instructions) {
      int stored = node instanceof IincInsnNode ? ((IincInsnNode) node).var : -1;
      stored = Sites.isStore(node) ? ((VarInsnNode) node).var : stored;
      for (int i = 0; stored >= 0 && i < locals.size(); i++) {
        LocalVariableNode local = locals.get(i);
        int after = instructions.indexOf(node) + 1;
        if (local.index == stored
            && instructions.indexOf(local.start) <= after
            && after <= instructions.indexOf(local.end)
            && fits(node, Type.getType(local.desc))) {
          stores.put(node, local);
        }
      }
    }
  }

  InsnList atEntry() {
    InsnList probes = new InsnList();
    parameters.forEach(parameter -> probes.add(keep(parameter)));
    if ((method.access & ACC_STATIC) == 0 && !method.name.equals("<init>")) {
      Type type = Type.getType(Object.class);
      probes.add(keep(new VarInsnNode(ALOAD, 0), type, variable("this", false)));
    }
    return probes;
  }

  void at(AbstractInsnNode instruction) {
    InsnList instructions = method.instructions;
    if (stores.containsKey(instruction)) {
      instructions.insert(instruction, keep(stores.get(instruction)));
    } else if (Probes.returns(instruction) && instruction.getOpcode() != RETURN) {
      Type type = Type.getReturnType(method.desc);
      InsnNode copy = new InsnNode(type.getSize() == 2 ? DUP2 : DUP);
      int result = variable("return", Secrets.isSecret(method.name));
      instructions.insertBefore(instruction, keep(copy, type, result));
    } else if (instruction instanceof FieldInsnNode) {
      FieldInsnNode field = (FieldInsnNode) instruction;
      if (field.desc.equals("Ljava/lang/String;") && Secrets.isSecret(field.name)) {
        // So that the text is masked under any other name too.
        InsnList probe =
            Probes.list(new InsnNode(DUP), StepProbes.call("secret", "(Ljava/lang/Object;)V"));
        if (field.getOpcode() == GETFIELD || field.getOpcode() == GETSTATIC) {
          instructions.insert(field, probe);
        } else {
          instructions.insertBefore(field, probe);
        }
      }
    }
  }

  private static boolean fits(AbstractInsnNode store, Type type) {
    return type.getOpcode(ISTORE) == (store.getOpcode() == IINC ? ISTORE : store.getOpcode());
  }

  private int variable(String name, boolean secret) {
    if (!code.variables.contains(name)) {
      code.secrets.set(code.variables.size(), secret || Secrets.isSecret(name));
      code.variables.add(name);
    }
    return code.variables.indexOf(name);
  }

  private InsnList keep(LocalVariableNode local) {
    Type type = Type.getType(local.desc);
    VarInsnNode load = new VarInsnNode(type.getOpcode(ILOAD), local.index);
    return keep(load, type, variable(local.name, false));
  }

  private InsnList keep(AbstractInsnNode load, Type type, int variable) {
    InsnList probe = Probes.list(load);
    if (type.getSort() < Type.ARRAY) {
      String box = "java/lang/" + BOXES[type.getSort()];
      String descriptor = "(" + type.getDescriptor() + ")L" + box + ";";
      probe.add(new MethodInsnNode(INVOKESTATIC, box, "valueOf", descriptor, false));
    }
    probe.add(Probes.list(Probes.number(site), Probes.number(variable)));
    probe.add(StepProbes.call("value", "(Ljava/lang/Object;II)V"));
    return probe;
  }
}
