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
import pracrepair.coverage.Code;
import pracrepair.coverage.Site;
import pracrepair.coverage.Slots;

/** The probes for a failing test: calls, sites, fields, handlers and the assertions that held. */
final class StepProbes extends Probes {
  /** Matched against {@code owner.name(descriptor)}. A fluent assertion ends in its predicate. */
  private static final Pattern ASSERTION =
      Pattern.compile(
          ".*\\.(assert|verify|check)\\w*\\(.*\\)V|.*\\.assertThrows.*"
              + "|(org/assertj|com/google/common/truth)/.*\\.(is|has|contains|does|starts|ends).*");

  /** The first site, which names the method. */
  private final int id;

  private final boolean inTest;
  private final Sites sites;
  private final HeapProbes heap;

  /** Null if no values are wanted. */
  private final ValueProbes values;

  StepProbes(String owner, MethodNode method, int file, HeapProbes heap, boolean keepsValues) {
    super(method, file);
    this.heap = heap;
    inTest = Slots.inTest(firstSlot());
    Code code = new Code(owner, method.name, firstSlot(), method.maxLocals);
    sites = new Sites(method, code, firstSlot(), this::slotOf);
    id = sites.all.get(0).id;
    values = keepsValues ? new ValueProbes(method, code, id) : null;
  }

  @Override
  void atInstruction(AbstractInsnNode instruction) {
    Site site = sites.starts.get(instruction);
    if (site != null) {
      before(instruction, number(site.id), call("reach", "(I)V"));
    }
    heap.at(instruction);
    if (values != null) {
      values.at(instruction);
    }
    if (returns(instruction)) {
      before(instruction, number(id), call("exit", "(I)V"));
    } else if (instruction instanceof MethodInsnNode && inTest) {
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
        if (inTest && !block.type.equals("java/lang/Throwable")) {
          before(block.handler, call("checked", "()V"));
        }
        before(block.handler, new InsnNode(DUP), call("caught", "(Ljava/lang/Throwable;)V"));
      }
    }
    InsnList entry = tearsDown() ? list(call("unwound", "()V")) : list();
    entry.add(list(number(id), call("enter", "(I)V")));
    if (values != null) {
      entry.add(values.atEntry());
    }
    return entry;
  }

  private boolean tearsDown() {
    boolean annotated =
        method.visibleAnnotations != null
            && method.visibleAnnotations.stream().anyMatch(found -> found.desc.contains("/After"));
    return inTest && (annotated || method.name.equals("tearDown"));
  }

  static AbstractInsnNode call(String name, String descriptor) {
    return new MethodInsnNode(INVOKESTATIC, "pracrepair/coverage/Steps", name, descriptor, false);
  }
}
