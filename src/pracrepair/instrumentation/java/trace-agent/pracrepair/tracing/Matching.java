package pracrepair.tracing;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodNode;
import pracrepair.tracing.Plan.Scope;

/** Pairs the methods of a class file with the methods and lambdas of the plan. */
final class Matching {
  final Map<MethodNode, Scope> scopes = new LinkedHashMap<>();

  private final Plan plan;
  private final ClassNode type;

  Matching(Plan plan, ClassNode type) {
    this.plan = plan;
    this.type = type;
    for (Scope scope : plan.scopes) {
      if (scope.parent == null && isOwner(scope, type.name)) {
        for (MethodNode method : type.methods) {
          if (method.name.equals(scope.name)
              && (method.access & (Opcodes.ACC_BRIDGE | Opcodes.ACC_SYNTHETIC)) == 0
              && liesIn(method, scope)) {
            add(method, scope);
          }
        }
      }
    }
  }

  /** javac does not always number anonymous classes in source order, so their lines decide. */
  static boolean isOwner(Scope scope, String name) {
    return scope.owner.equals(name)
        || name.contains("$") && unnumbered(scope.owner).equals(unnumbered(name));
  }

  private static String unnumbered(String name) {
    StringBuilder kept = new StringBuilder();
    for (char c : name.toCharArray()) {
      if (!Character.isDigit(c) || kept.length() == 0 || kept.charAt(kept.length() - 1) != '$') {
        kept.append(c);
      }
    }
    return kept.toString();
  }

  private void add(MethodNode method, Scope scope) {
    scopes.put(method, scope);
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof InvokeDynamicInsnNode) {
        for (Object argument : ((InvokeDynamicInsnNode) node).bsmArgs) {
          if (argument instanceof Handle && ((Handle) argument).getOwner().equals(type.name)) {
            addLambda(((Handle) argument).getName(), scope);
          }
        }
      }
    }
  }

  /** Adds a lambda. Those on one line are told apart by the order in which they are made. */
  private void addLambda(String name, Scope parent) {
    for (MethodNode method : type.methods) {
      if (!method.name.equals(name) || !name.startsWith("lambda$") || scopes.containsKey(method)) {
        continue;
      }
      Scope best = null;
      for (Scope scope : plan.scopes) {
        boolean fits = scope.parent == parent && liesIn(method, scope);
        if (fits && (best == null || scopes.containsValue(best))) {
          best = scope;
        }
      }
      if (best != null) {
        add(method, best);
      }
    }
  }

  private static boolean liesIn(MethodNode method, Scope scope) {
    Set<String> names = new HashSet<>();
    for (int i = 0; method.localVariables != null && i < method.localVariables.size(); i++) {
      LocalVariableNode local = method.localVariables.get(i);
      names.add(local.name);
    }
    for (String parameter : scope.parameters) {
      if (!names.contains(parameter)) {
        return false;
      }
    }
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof LineNumberNode && scope.holds(((LineNumberNode) node).line)) {
        return true;
      }
    }
    return false;
  }
}
