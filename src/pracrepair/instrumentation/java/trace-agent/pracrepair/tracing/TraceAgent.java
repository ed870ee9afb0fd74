package pracrepair.tracing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.objectweb.asm.Attribute;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import pracrepair.trace.Session;
import pracrepair.tracing.Plan.Scope;
import pracrepair.tracing.Plan.Site;
import pracrepair.tracing.RangeTable.Range;

/** Instruments the planned methods as their classes load, and logs what came of each. */
public final class TraceAgent implements ClassFileTransformer {
  private final Plan plan;
  private final Level highest;

  /** Top-level classes in which the calls of every method are recorded. */
  private final Set<String> called;

  private final OutputStream log;

  private TraceAgent(Properties settings, OutputStream log) {
    plan = new Plan(settings.getProperty("plan"));
    highest = Level.valueOf(settings.getProperty("level"));
    called = new HashSet<>(Arrays.asList(settings.getProperty("called").split(" ")));
    this.log = log;
  }

  public static void start(Properties settings, Instrumentation instrumentation)
      throws IOException, UnmodifiableClassException {
    // Each module's tests have a JVM of their own, and a crashed one is replaced.
    File folder;
    int jvm = 0;
    do {
      folder = new File(settings.getProperty("output"), Integer.toString(jvm++));
    } while (!folder.mkdir() && folder.exists());
    Session.start(settings, instrumentation, folder);
    if (settings.containsKey("withheld")) {
      ReadHooks.start(settings, instrumentation);
    }
    OutputStream log = new FileOutputStream(new File(folder, "agent.log"));
    // The JVM keeps the result of a transformer that cannot retransform: no probe is doubled.
    instrumentation.addTransformer(new TraceAgent(settings, log), false);
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (loader == null || name == null || redefined != null || !isWanted(name)) {
      return null;
    }
    Map<String, Level> levels = new HashMap<>();
    while (true) {
      try {
        return instrument(bytes, levels);
      } catch (MethodTooLargeException tooLarge) {
        String method = tooLarge.getMethodName() + tooLarge.getDescriptor();
        Level tried = levels.containsKey(method) ? levels.get(method) : highest;
        levels.put(
            method, Level.values()[Math.min(tried.ordinal() + 1, Level.CALLS.ordinal() + 1)]);
        if (tried == Level.NOTHING) {
          return fail(name, tooLarge);
        }
      } catch (RuntimeException | StackOverflowError | LinkageError unreadable) {
        // The JVM would swallow it.
        return fail(name, unreadable);
      }
    }
  }

  private byte[] fail(String name, Throwable cause) {
    write("failed\t" + name + "\t" + cause.toString().replace('\n', ' ') + "\n");
    return null;
  }

  private boolean isWanted(String name) {
    for (Scope scope : plan.scopes) {
      if (Matching.isOwner(scope, name)) {
        return true;
      }
    }
    return recordsCalls(name);
  }

  private boolean recordsCalls(String name) {
    int nested = name.indexOf('$');
    return called.contains(nested < 0 ? name : name.substring(0, nested));
  }

  private byte[] instrument(byte[] bytes, Map<String, Level> levels) {
    ClassNode type = new ClassNode();
    Attribute[] known = {new RangeTable()};
    new ClassReader(bytes).accept(type, known, ClassReader.EXPAND_FRAMES);
    Map<MethodNode, Scope> scopes = new Matching(plan, type).scopes;
    StringBuilder report = new StringBuilder();
    for (MethodNode method : type.methods) {
      List<Range> ranges = RangeTable.takeFrom(method);
      Level level = levels.get(method.name + method.desc);
      level = level == null ? highest : level;
      Scope scope = scopes.get(method);
      if (scope != null) {
        report.append("scope\t").append(scope.id).append('\t').append(level);
        instrument(type, method, scope, level, ranges, report);
        report.append('\n');
      } else if (recordsCalls(type.name) && level != Level.NOTHING && isWritten(method)) {
        int line = Placement.lineOf(Placement.instructionAt(method.instructions.getFirst()));
        String key = type.name + " " + method.name + " " + line;
        new MethodProbes(type, method, Level.CALLS).finish(key, -1);
      }
    }
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    type.accept(writer);
    byte[] instrumented = writer.toByteArray();
    write(report.toString());
    return instrumented;
  }

  private static void instrument(
      ClassNode type,
      MethodNode method,
      Scope scope,
      Level level,
      List<Range> ranges,
      StringBuilder report) {
    if (level == Level.NOTHING) {
      return;
    }
    MethodProbes probes = new MethodProbes(type, method, level);
    if (level != Level.CALLS) {
      Placement placement = new Placement(method, scope, ranges);
      probes.addStatements(placement);
      for (Site site : placement.placed) {
        report.append('\t').append(site.id);
      }
    }
    probes.finish((scope.parent == null ? "" : "+") + scope.method().id, scope.id);
  }

  /** Whether the method has code that a person wrote. */
  private static boolean isWritten(MethodNode method) {
    boolean made = (method.access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_BRIDGE)) != 0;
    return method.instructions.size() > 0 && (!made || method.name.startsWith("lambda$"));
  }

  private synchronized void write(String text) {
    try {
      log.write(text.getBytes(UTF_8));
    } catch (IOException unwritable) {
      throw new UncheckedIOException(unwritable);
    }
  }
}
