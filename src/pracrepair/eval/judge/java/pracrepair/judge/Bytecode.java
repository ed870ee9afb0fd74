package pracrepair.judge;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** What the classes in some folders call, and the constants that they hold. */
final class Bytecode {
  record Body(String owner, MethodNode code, Set<Call> calls, List<Object> values) {
    String name() {
      return code.name;
    }

    Call call() {
      return new Call(owner, code.name, code.desc);
    }

    /** Returns the method that a lambda was written in, or any other method's own name. */
    String home() {
      return Subject.homeOf(code.name);
    }
  }

  record Call(String owner, String name, String descriptor) {}

  final Map<String, List<Body>> classes = new LinkedHashMap<>();

  Bytecode(List<Path> folders) throws IOException {
    for (Path folder : folders.stream().filter(Files::isDirectory).toList()) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.filter(f -> f.toString().endsWith(".class")).sorted().toList()) {
          ClassNode node = new ClassNode();
          new ClassReader(Files.readAllBytes(file)).accept(node, ClassReader.SKIP_DEBUG);
          String owner = node.name.replace('/', '.');
          classes.putIfAbsent(owner, node.methods.stream().map(m -> bodyOf(owner, m)).toList());
        }
      }
    }
  }

  Stream<Body> bodies() {
    return classes.values().stream().flatMap(List::stream);
  }

  private static Body bodyOf(String owner, MethodNode method) {
    Body body = new Body(owner, method, new LinkedHashSet<>(), new ArrayList<>());
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof MethodInsnNode call) {
        body.calls.add(new Call(call.owner.replace('/', '.'), call.name, call.desc));
      } else if (instruction instanceof IntInsnNode number) {
        body.values.add(number.operand);
      } else if (instruction instanceof LdcInsnNode constant) {
        body.values.add(constant.cst);
      }
    }
    return body;
  }
}
