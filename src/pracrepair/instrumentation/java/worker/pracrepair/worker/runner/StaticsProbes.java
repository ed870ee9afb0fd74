package pracrepair.worker.runner;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Adds {@link ReachProbes} to a class, and the calls that {@link Statics} needs. */
public final class StaticsProbes implements BiFunction<byte[], Boolean, byte[]>, Opcodes {
  /** The JDK, ourselves, and the frameworks whose static fields hold only their own machinery. */
  private static final Pattern NOT_SAVED =
      Pattern.compile(
          "(java|jdk|sun|pracrepair|kotlin|groovy|ch\\.qos|org\\.(springframework|hibernate|h2|junit"
              + "|mockito|assertj|hamcrest|slf4j|apache\\.(logging|commons\\.logging)))\\..*");

  private static final Pattern READS_SETTINGS =
      Pattern.compile(
          "java/.*\\.(get(Property|Properties|Boolean|Integer|Long|Default)|systemDefault\\w*)");

  /** Until a context is made, each run has a new class loader, and rewrites the same bytes. */
  private static final Map<byte[], byte[]> MADE = Collections.synchronizedMap(new WeakHashMap<>());

  private final Set<String> own;

  public StaticsProbes(Set<String> own) {
    this.own = own;
  }

  /** Returns null for a class that takes no probes. */
  @Override
  public byte[] apply(byte[] bytecode, Boolean patched) {
    return MADE.computeIfAbsent(
        bytecode,
        plain -> {
          byte[] reaching = new ReachProbes().apply(plain, patched);
          return reaching == null ? null : Rewriting.of(reaching, this::probe);
        });
  }

  private void probe(ClassNode type) {
    boolean hasVariables =
        type.fields.stream().anyMatch(f -> (f.access & (ACC_STATIC | ACC_FINAL)) == ACC_STATIC);
    if (hasVariables && type.methods.stream().noneMatch(method -> method.name.equals("<clinit>"))) {
      type.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
      type.methods.get(type.methods.size() - 1).instructions.add(new InsnNode(RETURN));
    }
    for (MethodNode method : type.methods) {
      InsnList code = method.instructions;
      boolean initializes = method.name.equals("<clinit>");
      for (AbstractInsnNode instruction : code.toArray()) {
        String owner = ownerOfStatic(instruction).replace('/', '.');
        if (!owner.isEmpty() && !own.contains(owner) && !NOT_SAVED.matcher(owner).matches()) {
          code.insertBefore(instruction, call("usingLibrary", owner));
        } else if (readsSettings(instruction)) {
          code.insertBefore(instruction, call("usingLibrary", System.class.getName()));
        } else if (initializes && instruction.getOpcode() == RETURN) {
          code.insertBefore(instruction, call("initialized", type.name));
        }
      }
      if (initializes) {
        code.insert(call("initializing", type.name));
      }
    }
  }

  private static boolean readsSettings(AbstractInsnNode instruction) {
    MethodInsnNode call =
        instruction.getOpcode() == INVOKESTATIC ? (MethodInsnNode) instruction : null;
    return call != null && READS_SETTINGS.matcher(call.owner + "." + call.name).matches();
  }

  private static String ownerOfStatic(AbstractInsnNode instruction) {
    if (instruction.getOpcode() == INVOKESTATIC) {
      return ((MethodInsnNode) instruction).owner;
    }
    boolean isAccess = instruction.getOpcode() == GETSTATIC || instruction.getOpcode() == PUTSTATIC;
    return isAccess ? ((FieldInsnNode) instruction).owner : "";
  }

  private static InsnList call(String method, String className) {
    InsnList code = Rewriting.call(method, "(Ljava/lang/String;)V");
    code.insert(new LdcInsnNode(className.replace('/', '.')));
    return code;
  }
}
