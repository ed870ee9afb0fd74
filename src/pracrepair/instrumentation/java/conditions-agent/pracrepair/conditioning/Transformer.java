package pracrepair.conditioning;

import java.io.File;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.tree.ClassNode;
import pracrepair.conditions.Caller;
import pracrepair.conditions.Run;
import pracrepair.versions.ClassVersion;

/**
 * Puts hooks into the JDK for the life of the JVM, and into other classes as far as the current run
 * needs them. It can retransform, which makes it come after the agents that trace and cover.
 */
public final class Transformer implements ClassFileTransformer {

  private final File root;

  /** Each run loads the same classes anew, and mostly needs the same hooks in them. */
  private final Map<String, Optional<byte[]>> rewritten = new ConcurrentHashMap<>();

  private Transformer(File root) {
    this.root = root;
  }

  public static void start(Properties settings, Instrumentation instrumentation)
      throws ClassNotFoundException, UnmodifiableClassException {
    // Hooks must not be the first to need these, and what we load ourselves is not transformed.
    Run.current();
    Class.forName("pracrepair.conditions.Orders");
    JdkHooks.load();
    instrumentation.addTransformer(new Transformer(new File(settings.getProperty("root"))), true);
    instrumentation.retransformClasses(
        Arrays.stream(instrumentation.getAllLoadedClasses())
            .filter(type -> JdkHooks.concern(type.getName().replace('.', '/')))
            .toArray(Class<?>[]::new));
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    if (name == null || loader == null && !JdkHooks.concern(name)) {
      return null;
    }
    boolean entered = Run.enter();
    try {
      return loader == null ? rewrite(bytes, JdkHooks::insert) : ofUsers(name, domain, bytes);
    } finally {
      if (entered) {
        Run.leave();
      }
    }
  }

  private byte[] ofUsers(String name, ProtectionDomain domain, byte[] bytes) {
    Run run = Run.current();
    String dotted = name.replace('/', '.');
    boolean isGenerated =
        name.contains("$MockitoMock$") || name.contains("$$") || name.contains("$Proxy");
    if (run == null || isGenerated || Caller.isTool(dotted) || Caller.isJdk(dotted)) {
      return null;
    }
    boolean isOwn = isOfTheProject(domain);
    if (isOwn) {
      Caller.PROJECT.add(dotted);
    }
    Needs needs = new Needs(run, dotted, isOwn);
    if (needs.areNone()) {
      return null;
    }
    String key = name + " " + Arrays.hashCode(bytes) + " " + needs;
    if (!rewritten.containsKey(key)) {
      rewritten.put(key, Optional.ofNullable(withHooks(bytes, needs)));
    }
    return rewritten.get(key).orElse(null);
  }

  private static byte[] withHooks(byte[] bytes, Needs needs) {
    Set<String> tooLarge = new HashSet<>();
    while (true) {
      try {
        return rewrite(bytes, type -> new ClassHooks(type, needs).insert(tooLarge));
      } catch (MethodTooLargeException error) {
        if (!tooLarge.add(error.getMethodName() + error.getDescriptor())) {
          return null;
        }
      }
    }
  }

  /** A patch's new class has no origin, and a sibling module may come as a jar. */
  private boolean isOfTheProject(ProtectionDomain domain) {
    URL origin =
        domain == null || domain.getCodeSource() == null
            ? null
            : domain.getCodeSource().getLocation();
    if (origin == null || origin.getPath().endsWith("/")) {
      return true;
    }
    try {
      File jar = new File(origin.toURI());
      return jar.toPath().startsWith(root.toPath())
          && jar.getPath().matches(".*[/\\\\](target|build[/\\\\]libs)[/\\\\][^/\\\\]*");
    } catch (URISyntaxException | IllegalArgumentException notAFile) {
      return false;
    }
  }

  /** Returns null if `change` finds nothing to change. */
  private static byte[] rewrite(byte[] original, Predicate<ClassNode> change) {
    ClassReader reader = new ClassReader(ClassVersion.lowered(original));
    ClassNode type = new ClassNode();
    reader.accept(type, 0);
    if (!change.test(type)) {
      return null;
    }
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    type.accept(writer);
    return ClassVersion.restored(writer.toByteArray(), original);
  }
}
