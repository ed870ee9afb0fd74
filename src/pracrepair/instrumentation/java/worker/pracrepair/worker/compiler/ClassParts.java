package pracrepair.worker.compiler;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import pracrepair.worker.Hashes;
import pracrepair.worker.Message;

/** A class taken apart into its declarations and each method's code, without line numbers. */
final class ClassParts {
  private final byte[] declarations;
  private final Map<Integer, byte[]> methods = new HashMap<>();

  ClassParts(byte[] bytecode) {
    byte[] readable = bytecode.clone();
    readable[7] = Opcodes.V1_8; // ASM refuses newer versions, which read the same.
    ClassNode whole = read(readable, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    for (MethodNode method : whole.methods) {
      ClassWriter writer = new ClassWriter(0);
      writer.visit(Opcodes.V1_8, 0, whole.name, null, whole.superName, null);
      method.attrs = null;
      method.maxStack = 0;
      method.maxLocals = 0;
      method.accept(writer);
      methods.put(Hashes.ofMethod(whole.name, method.name, method.desc), writer.toByteArray());
    }
    // Lambdas and the list of nested classes follow from the code.
    ClassNode bare = read(readable, ClassReader.SKIP_CODE);
    bare.methods.removeIf(method -> (method.access & Opcodes.ACC_SYNTHETIC) != 0);
    bare.innerClasses.removeIf(inner -> !inner.name.equals(bare.name));
    bare.nestMembers = null;
    // These differ with the flags of javac, as for a trace.
    bare.attrs = null;
    bare.sourceFile = null;
    ClassWriter writer = new ClassWriter(0);
    bare.accept(writer);
    declarations = writer.toByteArray();
  }

  /** Tells whether the class is declared otherwise than before, and which methods are altered. */
  static void compare(String name, byte[] before, byte[] after, Message reply) {
    if (before == null) {
      reply.add("redeclared", name);
      return;
    }
    ClassParts old = new ClassParts(before);
    ClassParts now = new ClassParts(after);
    if (!old.isDeclaredAs(now)) {
      reply.add("redeclared", name);
    }
    old.alteredIn(now).forEach(method -> reply.add("altered", method.toString()));
  }

  boolean isDeclaredAs(ClassParts other) {
    return Arrays.equals(declarations, other.declarations);
  }

  Set<Integer> alteredIn(ClassParts other) {
    Set<Integer> altered = new HashSet<>(methods.keySet());
    altered.removeIf(method -> Arrays.equals(methods.get(method), other.methods.get(method)));
    return altered;
  }

  private static ClassNode read(byte[] bytecode, int flags) {
    ClassNode type = new ClassNode();
    new ClassReader(bytecode).accept(type, flags);
    return type;
  }
}
