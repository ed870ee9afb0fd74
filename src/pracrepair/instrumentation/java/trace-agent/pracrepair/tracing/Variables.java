package pracrepair.tracing;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** The variables that can be read at each instruction of a method that is not yet changed. */
final class Variables {
  /** The box of each primitive type, by {@link Type#getSort}. */
  private static final String[] BOXES = {
    "Void", "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"
  };

  /** A constructor's call of super() or this(), or null. */
  final AbstractInsnNode superCall;

  private final MethodNode method;
  private final Map<String, Variable> statics = new LinkedHashMap<>();

  static final class Variable {
    final String name;
    final Type type;
    final AbstractInsnNode load;

    Variable(String name, Type type, int slot) {
      this(name, type, new VarInsnNode(type.getOpcode(Opcodes.ILOAD), slot));
    }

    Variable(String name, Type type, AbstractInsnNode load) {
      this.name = name;
      this.type = type;
      this.load = load;
    }
  }

  Variables(ClassNode owner, MethodNode method) {
    this.method = method;
    AbstractInsnNode found = null;
    int unfinished = 0;
    for (AbstractInsnNode node : method.instructions) {
      if (node.getOpcode() == Opcodes.NEW) {
        unfinished++;
      } else if (node instanceof MethodInsnNode && ((MethodInsnNode) node).name.equals("<init>")) {
        found = unfinished-- == 0 && found == null ? node : found;
      } else if (node instanceof FieldInsnNode) {
        addIfStatic(owner, (FieldInsnNode) node);
      }
    }
    superCall = found;
  }

  /**
   * Adds a static field, but only the class's own: reading another's could set off its initialiser.
   */
  private void addIfStatic(ClassNode owner, FieldInsnNode access) {
    for (FieldNode field : owner.fields) {
      if (access.owner.equals(owner.name)
          && field.name.equals(access.name)
          && (field.access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) == Opcodes.ACC_STATIC) {
        FieldInsnNode load =
            new FieldInsnNode(Opcodes.GETSTATIC, owner.name, field.name, field.desc);
        statics.put(field.name, new Variable(field.name, Type.getType(field.desc), load));
      }
    }
  }

  /** The locals in scope just before the instruction, by slot. */
  TreeMap<Integer, Variable> localsAt(AbstractInsnNode instruction) {
    InsnList code = method.instructions;
    int at = code.indexOf(instruction);
    boolean constructed = superCall == null || at > code.indexOf(superCall);
    TreeMap<Integer, Variable> live = new TreeMap<>();
    for (int i = 0; method.localVariables != null && i < method.localVariables.size(); i++) {
      LocalVariableNode local = method.localVariables.get(i);
      boolean inScope = code.indexOf(local.start) <= at && at < code.indexOf(local.end);
      // javac puts a dollar sign in the names that it makes up.
      if (inScope && !local.name.contains("$") && (constructed || local.index > 0)) {
        live.put(local.index, new Variable(local.name, Type.getType(local.desc), local.index));
      }
    }
    return live;
  }

  List<Variable> withStatics(Map<Integer, Variable> locals) {
    List<Variable> all = new ArrayList<>(locals.values());
    Map<String, Variable> unshadowed = new LinkedHashMap<>(statics);
    for (Variable local : all) {
      unshadowed.remove(local.name);
    }
    all.addAll(unshadowed.values());
    return all;
  }

  /** Code that pushes the variables' names as one string, then their values as an array. */
  static InsnList push(List<Variable> variables) {
    StringBuilder names = new StringBuilder();
    InsnList code = new InsnList();
    code.add(new LdcInsnNode(variables.size()));
    code.add(new TypeInsnNode(Opcodes.ANEWARRAY, "java/lang/Object"));
    for (int i = 0; i < variables.size(); i++) {
      Variable variable = variables.get(i);
      names.append(i == 0 ? "" : " ").append(variable.name);
      code.add(new InsnNode(Opcodes.DUP));
      code.add(new LdcInsnNode(i));
      code.add(variable.load.clone(null));
      if (variable.type.getSort() < Type.ARRAY) {
        String box = "java/lang/" + BOXES[variable.type.getSort()];
        String descriptor = "(" + variable.type + ")L" + box + ";";
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, box, "valueOf", descriptor));
      }
      code.add(new InsnNode(Opcodes.AASTORE));
    }
    code.insert(new LdcInsnNode(names.toString()));
    return code;
  }
}
