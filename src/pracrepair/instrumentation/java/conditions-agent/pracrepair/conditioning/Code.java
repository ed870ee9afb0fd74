package pracrepair.conditioning;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Makes the instructions that hooks have in common. */
final class Code {
  static final String OBJECT = "Ljava/lang/Object;";

  private static final String[] BOXES = {
    "", "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"
  };

  private Code() {}

  static InsnList of(AbstractInsnNode... instructions) {
    InsnList list = new InsnList();
    for (AbstractInsnNode instruction : instructions) {
      list.add(instruction);
    }
    return list;
  }

  /** Returns a call of the runtime's method, which is given as {@code Class.method(I)V}. */
  static MethodInsnNode hook(String method) {
    int dot = method.indexOf('.');
    int bracket = method.indexOf('(');
    String owner = "pracrepair/conditions/" + method.substring(0, dot);
    String name = method.substring(dot + 1, bracket);
    return new MethodInsnNode(Opcodes.INVOKESTATIC, owner, name, method.substring(bracket), false);
  }

  /** Returns code that passes a boxed copy of the top of the stack to a hook, with some numbers. */
  static InsnList telling(Type value, String method, int... numbers) {
    InsnList code = of(new InsnNode(value.getSize() == 2 ? Opcodes.DUP2 : Opcodes.DUP));
    if (value.getSort() < Type.ARRAY) {
      String box = "java/lang/" + BOXES[value.getSort()];
      String descriptor = "(" + value + ")L" + box + ";";
      code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, box, "valueOf", descriptor, false));
    }
    StringBuilder descriptor = new StringBuilder("(" + OBJECT);
    for (int number : numbers) {
      code.add(new LdcInsnNode(number));
      descriptor.append('I');
    }
    code.add(hook(method + descriptor + ")V"));
    return code;
  }

  /** Makes a call of one of System's clocks a call of ours. Returns whether it was one. */
  static boolean redirectClock(AbstractInsnNode instruction, String names) {
    if (instruction instanceof MethodInsnNode) {
      MethodInsnNode call = (MethodInsnNode) instruction;
      if (call.owner.equals("java/lang/System") && call.name.matches(names)) {
        call.owner = "pracrepair/conditions/Clock";
        return true;
      }
    }
    return false;
  }
}
