package pracrepair.worker.compiler;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import pracrepair.worker.Message;

/** Moves one method, compiled in a skeleton of its file, into the class that the build made. */
final class Splice {
  /** Anonymous and local classes, and tables for switches, are numbered through the whole file. */
  private static final Pattern NUMBERED = Pattern.compile("\\$\\d");

  private final Message request;
  private final MemoryFiles files;
  private final int firstLine;
  private final int lastLine;
  private final int addedLines;

  Splice(Message request, MemoryFiles files) {
    this.request = request;
    this.files = files;
    firstLine = Integer.parseInt(request.text("firstLine"));
    lastLine = Integer.parseInt(request.text("lastLine"));
    addedLines = Integer.parseInt(request.text("addedLines"));
  }

  /** The classes that differ from the build's; none if the whole file has to be compiled. */
  Map<String, byte[]> classes() throws IOException {
    Map<String, byte[]> classes = new LinkedHashMap<>();
    String owner = request.text("owner");
    Map<String, byte[]> skeleton = files.written();
    ClassNode built = read(files.original(owner));
    ClassNode compiled = read(skeleton.get(owner));
    if (built == null || compiled == null || NUMBERED.matcher(owner).find()) {
      return classes;
    }
    List<MethodNode> changed = new ArrayList<>(compiled.methods);
    changed.removeIf(method -> !isChanged(method));
    if (changed.size() != 1 || !standsAlone(changed.get(0)) || namesLocalClass(changed.get(0))) {
      return classes;
    }
    MethodNode method = changed.get(0);
    int at = indexOf(method, built);
    if (at < 0) {
      return classes;
    }
    if (addedLines != 0) {
      for (String name : files.originalsIn(skeleton.keySet())) {
        classes.put(name, write(shifted(read(files.original(name)))));
      }
    }
    shifted(built).methods.set(at, method);
    classes.put(owner, write(built));
    return classes;
  }

  private boolean isChanged(MethodNode method) {
    if (method.name.equals(request.text("method")) && (method.access & Opcodes.ACC_BRIDGE) == 0) {
      for (AbstractInsnNode step : method.instructions) {
        if (step instanceof LineNumberNode) {
          int line = ((LineNumberNode) step).line;
          return firstLine <= line && line <= lastLine + addedLines;
        }
      }
    }
    return false;
  }

  /** What javac adds to a class has a dollar in its name, and depends on all of the file. */
  private static boolean standsAlone(MethodNode method) {
    for (AbstractInsnNode step : method.instructions) {
      if (step instanceof MethodInsnNode && ((MethodInsnNode) step).name.contains("$")
          || step instanceof FieldInsnNode && ((FieldInsnNode) step).name.contains("$")
          || step instanceof InvokeDynamicInsnNode
              && !((InvokeDynamicInsnNode) step).name.startsWith("makeConcat")) {
        return false;
      }
    }
    return true;
  }

  /** Written into a class of its own, a method leaves all the names that it uses in plain text. */
  private static boolean namesLocalClass(MethodNode method) {
    ClassWriter alone = new ClassWriter(0);
    alone.visit(Opcodes.V1_8, 0, "Alone", null, "java/lang/Object", null);
    method.accept(alone);
    String text = new String(alone.toByteArray(), StandardCharsets.ISO_8859_1);
    return NUMBERED.matcher(text).find();
  }

  private static int indexOf(MethodNode method, ClassNode type) {
    for (MethodNode other : type.methods) {
      if (other.name.equals(method.name) && other.desc.equals(method.desc)) {
        return type.methods.indexOf(other);
      }
    }
    return -1;
  }

  private ClassNode shifted(ClassNode type) {
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode step : method.instructions) {
        if (step instanceof LineNumberNode && ((LineNumberNode) step).line >= lastLine) {
          ((LineNumberNode) step).line += addedLines;
        }
      }
    }
    return type;
  }

  /** Parses a class, or returns null for one that is missing or newer than ASM. */
  private static ClassNode read(byte[] bytecode) {
    if (bytecode == null) {
      return null;
    }
    try {
      ClassNode type = new ClassNode();
      new ClassReader(bytecode).accept(type, 0);
      return type;
    } catch (IllegalArgumentException tooNew) {
      return null;
    }
  }

  private static byte[] write(ClassNode type) {
    ClassWriter writer = new ClassWriter(0);
    type.accept(writer);
    return writer.toByteArray();
  }
}
