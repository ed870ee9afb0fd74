package pracrepair.patterns;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Follows calls through the project's and its libraries' bytecode to the effects at their end. */
final class CallGraph {
  /** A call, and whether an override may answer it. */
  private record Call(MethodName method, boolean virtual) {}

  /** What a call does itself, and the calls that it leads to. */
  private record Body(Optional<Effect> effect, List<Call> calls) {
    /** Whether it makes a stream in memory, which we take to be the one that it writes to. */
    boolean collectsInMemory() {
      return calls.stream()
          .map(Call::method)
          .anyMatch(m -> m.name().equals("<init>") && KnownEffects.isInMemoryStream(m.owner()));
    }
  }

  private final Classes classes;
  private final Map<Call, Body> bodies = new HashMap<>();
  private final Map<Effect, Set<Call>> freeOf = new EnumMap<>(Effect.class);
  private final Map<MethodName, Set<Effect>> effects = new HashMap<>();

  CallGraph(Classes classes) {
    this.classes = classes;
  }

  Set<Effect> effectsOf(MethodName method) {
    return effects.computeIfAbsent(method, this::search);
  }

  private Set<Effect> search(MethodName method) {
    Set<Effect> found = EnumSet.allOf(Effect.class);
    found.removeIf(effect -> !reaches(new Call(method, !method.name().equals("<init>")), effect));
    return found;
  }

  private boolean reaches(Call start, Effect effect) {
    Set<Call> free = freeOf.computeIfAbsent(effect, key -> new HashSet<>());
    Set<Call> seen = new HashSet<>();
    Deque<Call> waiting = new ArrayDeque<>(List.of(start));
    while (!waiting.isEmpty()) {
      Call call = waiting.remove();
      if (free.contains(call) || !seen.add(call)) {
        continue;
      }
      Body body = bodies.computeIfAbsent(call, this::bodyOf);
      if (body.effect().orElse(null) == effect) {
        return true;
      }
      if (effect != Effect.STREAM || !body.collectsInMemory()) {
        waiting.addAll(body.calls());
      }
    }
    free.addAll(seen);
    return false;
  }

  private Body bodyOf(Call call) {
    MethodName method = call.method();
    Optional<ClassNode> owner = classes.named(method.owner());
    if (owner.isEmpty() || method.owner().startsWith("javax/")) {
      Optional<Class<?>> jdkType = KnownEffects.jdkType(method.owner());
      if (jdkType.isPresent()) {
        return new Body(KnownEffects.inJdk(jdkType.get(), method), List.of());
      }
    }
    if (owner.isEmpty()) {
      return new Body(KnownEffects.byName(method), List.of());
    }
    List<Call> calls = new ArrayList<>();
    List<MethodNode> declared = declarations(owner.get(), method);
    declared.forEach(declaration -> addCalls(declaration, calls));
    if (declared.isEmpty()) {
      addInherited(owner.get(), method, calls);
    }
    if (call.virtual()) {
      classes.subtypesOf(method.owner()).forEach(sub -> calls.add(new Call(method.on(sub), true)));
    }
    boolean noCode = declared.stream().anyMatch(node -> node.instructions.size() == 0);
    boolean isInterface = (owner.get().access & Opcodes.ACC_INTERFACE) != 0;
    boolean unknown = noCode || (isInterface && declared.isEmpty());
    return new Body(unknown ? KnownEffects.byName(method) : Optional.empty(), calls);
  }

  /** A class takes a method from its superclass before it takes one from an interface. */
  private void addInherited(ClassNode type, MethodName method, List<Call> calls) {
    for (String supertype : Classes.supertypesOf(type)) {
      calls.add(new Call(method.on(supertype), false));
      if (classes.named(supertype).filter(found -> hasCode(found, method)).isPresent()) {
        return;
      }
    }
  }

  private static boolean hasCode(ClassNode type, MethodName method) {
    return declarations(type, method).stream().anyMatch(node -> node.instructions.size() > 0);
  }

  /** A constructor of an inner class has parameters that its source does not show. */
  private static List<MethodNode> declarations(ClassNode type, MethodName method) {
    List<MethodNode> named =
        type.methods.stream().filter(m -> m.name.equals(method.name())).toList();
    List<MethodNode> exact =
        named.stream().filter(m -> m.desc.startsWith(method.parameters())).toList();
    return exact.isEmpty() && method.name().equals("<init>") ? named : exact;
  }

  /** The lambdas and anonymous classes that a method makes count as a part of it. */
  private void addCalls(MethodNode method, List<Call> calls) {
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof MethodInsnNode call && !call.owner.startsWith("[")) {
        int opcode = call.getOpcode();
        boolean virtual = opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE;
        calls.add(new Call(MethodName.of(call.owner, call.name, call.desc), virtual));
        if (call.name.equals("<init>")) {
          classes.named(call.owner).ifPresent(made -> addIfLocal(made, calls));
        }
      } else if (instruction instanceof InvokeDynamicInsnNode lambda) {
        for (Object argument : lambda.bsmArgs) {
          if (argument instanceof Handle to && to.getTag() >= Opcodes.H_INVOKEVIRTUAL) {
            calls.add(new Call(MethodName.of(to.getOwner(), to.getName(), to.getDesc()), true));
          }
        }
      }
    }
  }

  private static void addIfLocal(ClassNode type, List<Call> calls) {
    if (type.outerClass != null) {
      for (MethodNode method : type.methods) {
        calls.add(new Call(MethodName.of(type.name, method.name, method.desc), false));
      }
    }
  }
}
