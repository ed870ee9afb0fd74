package pracrepair.probes;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import pracrepair.coverage.Slots;

/** The probes for a failing test: calls, lines, fields, handlers and the assertions that held. */
final class StepProbes extends Probes {
  /** Matched against {@code owner.name(descriptor)}. A fluent assertion ends in its predicate. */
  private static final Pattern ASSERTION =
      Pattern.compile(
          ".*\\.(assert|verify|check)\\w*\\(.*\\)V|.*\\.assertThrows.*"
              + "|(org/assertj|com/google/common/truth)/.*\\.(is|has|contains|does|starts|ends).*");

  private final int id;
  private final HeapProbes heap;

  StepProbes(MethodNode method, int file, String watched) {
    super(method, file);
    heap = new HeapProbes(method, watched);
    id = firstSlot();
  }

  @Override
  void atLine(AbstractInsnNode line, int slot) {
    before(line, number(id), number(slot), call("line", "(II)V"));
  }

  @Override
  void atInstruction(AbstractInsnNode instruction) {
    heap.at(instruction);
    if (returns(instruction)) {
      before(instruction, number(id), call("exit", "(I)V"));
    } else if (instruction instanceof MethodInsnNode && Slots.inTest(id)) {
      MethodInsnNode called = (MethodInsnNode) instruction;
      if (ASSERTION.matcher(called.owner + "." + called.name + called.desc).matches()) {
        method.instructions.insert(instruction, call("checked", "()V"));
      }
    }
  }

  @Override
  InsnList atEntry() {
    Set<LabelNode> handlers = new HashSet<>();
    for (TryCatchBlockNode block : method.tryCatchBlocks) {
      // A finally handler covers its own start, so a probe that overflowed the stack would loop.
      if (block.type != null && handlers.add(block.handler)) {
        if (Slots.inTest(id) && !block.type.equals("java/lang/Throwable")) {
          before(block.handler, call("checked", "()V"));
        }
        AbstractInsnNode caught = call("caught", "(Ljava/lang/Throwable;I)V");
        before(block.handler, new InsnNode(DUP), number(id), caught);
      }
    }
    InsnList entry = tearsDown() ? list(call("unwound", "()V")) : list();
    entry.add(list(number(id), number(isInitializer() ? 1 : 0), call("enter", "(IZ)V")));
    return entry;
  }

  private boolean tearsDown() {
    boolean annotated =
        method.visibleAnnotations != null
            && method.visibleAnnotations.stream().anyMatch(found -> found.desc.contains("/After"));
    return Slots.inTest(id) && (annotated || method.name.equals("tearDown"));
  }

  private static AbstractInsnNode call(String name, String descriptor) {
    return new MethodInsnNode(INVOKESTATIC, "pracrepair/coverage/Steps", name, descriptor, false);
  }
}
