package pracrepair.conditioning;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import pracrepair.conditions.Caller;
import pracrepair.conditions.Point;

/** Puts the hooks that a run needs into one class of the project or of a library. */
final class ClassHooks {
  final ClassNode type;
  final Needs needs;

  private final Map<String, Integer> namesakes = new HashMap<>();
  private final Map<AbstractInsnNode, Integer> lines = new HashMap<>();

  ClassHooks(ClassNode type, Needs needs) {
    this.type = type;
    this.needs = needs;
  }

  /** Returns whether the class has changed. */
  boolean insert(Set<String> tooLarge) {
    boolean changed = false;
    for (MethodNode method : type.methods) {
      if (method.instructions.size() == 0 || tooLarge.contains(method.name + method.desc)) {
        continue;
      }
      AbstractInsnNode[] code = method.instructions.toArray();
      noteLines(code);
      if (needs.threads || !needs.delays.isEmpty()) {
        new ThreadHooks(this, method).insert(code);
      }
      if (needs.loops) {
        new LoopHooks(this, method, code).insert();
      }
      for (AbstractInsnNode step : code) {
        // A library's nanoTime serves its waits, which a pause of ours would not match.
        String clocks = needs.isOwn ? "currentTimeMillis|nanoTime" : "currentTimeMillis";
        changed |= needs.clock && Code.redirectClock(step, clocks);
        if (needs.state && step instanceof FieldInsnNode) {
          staticField(method, (FieldInsnNode) step);
        } else if (needs.state && step instanceof MethodInsnNode) {
          statement(method, (MethodInsnNode) step);
        }
      }
      changed |= method.instructions.size() != code.length;
    }
    return changed;
  }

  private void noteLines(AbstractInsnNode[] code) {
    int line = 0;
    for (int i = code.length - 1; i >= 0; i--) {
      line = code[i] instanceof LineNumberNode ? ((LineNumberNode) code[i]).line : line;
    }
    for (AbstractInsnNode step : code) {
      line = step instanceof LineNumberNode ? ((LineNumberNode) step).line : line;
      lines.put(step, line);
    }
  }

  private void staticField(MethodNode method, FieldInsnNode field) {
    boolean isOwnField = field.owner.equals(type.name);
    boolean writes = field.getOpcode() == Opcodes.PUTSTATIC;
    if (!writes && field.getOpcode() != Opcodes.GETSTATIC
        || isOwnField && method.name.equals("<clinit>")
        || isOfNoInterest(field)
        || !needs.isOwn && (!isOwnField || isFinal(field))) {
      return;
    }
    Type value = Type.getType(field.desc);
    int point = Point.number("", "", nameOf(field), "");
    if (writes) {
      InsnList before =
          Code.of(new FieldInsnNode(Opcodes.GETSTATIC, field.owner, field.name, field.desc));
      before.add(Code.telling(value, "State.writes", point));
      before.add(new InsnNode(value.getSize() == 2 ? Opcodes.POP2 : Opcodes.POP));
      before.add(Code.telling(value, "State.writes", point));
      method.instructions.insertBefore(field, before);
    } else {
      method.instructions.insert(field, Code.telling(value, "State.reads", point));
    }
  }

  private static void statement(MethodNode method, MethodInsnNode call) {
    if (call.name.startsWith("execute") && call.owner.matches("java/sql/\\w*Statement")) {
      String hook = call.name.equals("executeQuery") ? "State.queries()V" : "State.updates()V";
      method.instructions.insertBefore(call, Code.hook(hook));
    }
  }

  /** Whether the field is the JDK's, a tool's or the compiler's. */
  static boolean isOfNoInterest(FieldInsnNode field) {
    String owner = field.owner.replace('/', '.');
    return field.name.contains("$") || Caller.isJdk(owner) || Caller.isTool(owner);
  }

  boolean isFinal(FieldInsnNode field) {
    return field.owner.equals(type.name)
        && type.fields.stream()
            .anyMatch(own -> own.name.equals(field.name) && (own.access & Opcodes.ACC_FINAL) != 0);
  }

  static String nameOf(FieldInsnNode field) {
    return field.owner.replace('/', '.') + "." + field.name;
  }

  /** Returns the next name of this kind. A lambda counts as part of the method that holds it. */
  String nextName(MethodNode method, String act, String subject) {
    String holder = method.name.replaceFirst("^lambda\\$(.*?)\\$.*", "$1").replace("<init>", "new");
    String name = type.name.replace('/', '.') + "." + holder + ":" + act + ":" + subject;
    int number = namesakes.merge(name, 1, Integer::sum);
    return number == 1 ? name : name + "." + number;
  }

  String frame(MethodNode method, AbstractInsnNode step) {
    String line = type.sourceFile + ":" + lines.get(step);
    return type.name.replace('/', '.') + "." + method.name + "(" + line + ")";
  }
}
