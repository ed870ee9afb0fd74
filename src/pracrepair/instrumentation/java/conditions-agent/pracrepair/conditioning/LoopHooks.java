package pracrepair.conditioning;

import static pracrepair.conditioning.Code.hook;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import pracrepair.conditions.Point;

/**
 * Has a method's loops tell of each turn, and of each variable, field and answer that they read.
 */
final class LoopHooks implements Opcodes {
  private final ClassHooks owner;
  private final MethodNode method;
  private final List<AbstractInsnNode> code;

  LoopHooks(ClassHooks owner, MethodNode method, AbstractInsnNode[] code) {
    this.owner = owner;
    this.method = method;
    this.code = Arrays.asList(code);
  }

  void insert() {
    Map<Integer, Integer> ends = new TreeMap<>();
    for (int at = 0; at < code.size(); at++) {
      if (headOf(at) >= 0) {
        ends.put(headOf(at), at);
      }
    }
    ends.forEach(this::loop);
  }

  /** Returns where the instruction jumps back to, or -1. */
  private int headOf(int at) {
    AbstractInsnNode step = code.get(at);
    return step instanceof JumpInsnNode
        ? code.subList(0, at).indexOf(((JumpInsnNode) step).label)
        : -1;
  }

  private void loop(int head, int end) {
    int first = head;
    while (code.get(first).getOpcode() < 0) {
      first++;
    }
    if (code.get(first).getOpcode() == NEW) { // Frames know a new object by its label.
      first++;
    }
    int loop = Point.number("" + head, "loop", "", owner.frame(method, code.get(first)));
    method.instructions.insertBefore(code.get(first), tell("head", loop));
    for (int at = first; at <= end; at++) {
      AbstractInsnNode step = code.get(at);
      if (headOf(at) == head) {
        method.instructions.insertBefore(step, tell("turns", loop));
      } else if (step instanceof VarInsnNode && step.getOpcode() <= ALOAD) {
        variable((VarInsnNode) step, at, loop);
      } else if (step.getOpcode() == GETFIELD || step.getOpcode() == GETSTATIC) {
        FieldInsnNode field = (FieldInsnNode) step;
        if (!ClassHooks.isOfNoInterest(field)) {
          sees(step, field.name, Type.getType(field.desc), loop);
        }
      } else if (step instanceof MethodInsnNode) {
        MethodInsnNode call = (MethodInsnNode) step;
        Type answer = Type.getReturnType(call.desc);
        boolean isPrimitive = answer.getSort() != Type.VOID && answer.getSort() < Type.ARRAY;
        if (isPrimitive && !call.owner.startsWith("pracrepair/")) {
          sees(step, call.name + "()", answer, loop);
        }
      }
    }
  }

  private void variable(VarInsnNode load, int at, int loop) {
    if (method.localVariables != null) {
      for (LocalVariableNode local : method.localVariables) {
        boolean isInScope = code.indexOf(local.start) <= at && at < code.indexOf(local.end);
        if (local.index == load.var && isInScope && !local.name.equals("this")) {
          sees(load, local.name, Type.getType(local.desc), loop);
        }
      }
    }
  }

  private void sees(AbstractInsnNode step, String name, Type type, int loop) {
    int point = Point.number("" + code.indexOf(step), "sees", name, owner.frame(method, step));
    method.instructions.insert(step, Code.telling(type, "Loops.sees", point, loop));
  }

  private static InsnList tell(String what, int loop) {
    return Code.of(new LdcInsnNode(loop), hook("Loops." + what + "(I)V"));
  }
}
