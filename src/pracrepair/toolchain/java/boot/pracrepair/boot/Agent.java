package pracrepair.boot;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.IllegalClassFormatException;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** Starts an agent in a class loader of its own, so that the code under test never sees our ASM. */
public final class Agent {
  private static final ClassLoader JDK = ClassLoader.getSystemClassLoader().getParent();

  private static Instrumentation instrumentation;
  private static ClassLoader libraries;

  /** What the probes of the current run call, in a warm JVM. Null stands for the boot loader. */
  private static volatile ClassLoader runtime;

  private Agent() {}

  public static Instrumentation instrumentation() {
    return instrumentation;
  }

  /** Starts the agent. With no settings it only keeps the means to attach an agent later. */
  public static void premain(String settingsFile, Instrumentation given) throws Exception {
    instrumentation = given;
    if (settingsFile != null) {
      Properties settings = read(settingsFile);
      start(settings, loader(settings, "agent.libraries", JDK), given);
    }
  }

  /**
   * Starts an agent for one run of a warm JVM, and returns what ends it. Its runtime is loaded
   * anew, and so has no state from an earlier run.
   *
   * <p>Its transformers are put into {@code wanted}. The JVM does not offer them the classes of the
   * loader {@code kept}, which calls them by itself.
   */
  public static Runnable attach(
      String settingsFile, ClassLoader kept, List<ClassFileTransformer> wanted)
      throws IOException, ReflectiveOperationException {
    Properties settings = read(settingsFile);
    if (libraries == null) {
      libraries = loader(settings, "agent.libraries", JDK);
    }
    List<ClassFileTransformer> added = new ArrayList<>();
    Object noting =
        Proxy.newProxyInstance(
            JDK,
            new Class<?>[] {Instrumentation.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("addTransformer")) {
                ClassFileTransformer transformer = (ClassFileTransformer) arguments[0];
                wanted.add(transformer);
                arguments[0] = kept == null ? transformer : leavingOut(kept, transformer);
                added.add((ClassFileTransformer) arguments[0]);
              }
              return method.invoke(instrumentation, arguments);
            });
    runtime = loader(settings, "agent.runtime", libraries);
    start(settings, runtime, (Instrumentation) noting);
    return () -> {
      added.forEach(instrumentation::removeTransformer);
      TestEvents.runEnded();
      runtime = null;
    };
  }

  private static ClassFileTransformer leavingOut(ClassLoader kept, ClassFileTransformer others) {
    return new ClassFileTransformer() {
      @Override
      public byte[] transform(
          ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes)
          throws IllegalClassFormatException {
        return loader == kept ? null : others.transform(loader, name, old, domain, bytes);
      }
    };
  }

  /** Links a probe to a static member of the current runtime. The kind is a method handle's. */
  public static CallSite link(
      MethodHandles.Lookup caller, String name, MethodType type, String owner, int kind)
      throws ReflectiveOperationException {
    Class<?> home = Class.forName(owner, true, runtime);
    MethodHandles.Lookup lookup = MethodHandles.publicLookup().in(home);
    if (kind == MethodHandleInfo.REF_getStatic) {
      return new ConstantCallSite(lookup.findStaticGetter(home, name, type.returnType()));
    }
    return new ConstantCallSite(
        kind == MethodHandleInfo.REF_putStatic
            ? lookup.findStaticSetter(home, name, type.parameterType(0))
            : lookup.findStatic(home, name, type));
  }

  private static void start(Properties settings, ClassLoader parent, Instrumentation given)
      throws IOException, ReflectiveOperationException {
    ClassLoader hidden = loader(settings, "agent.path", parent);
    for (String main : settings.getProperty("agent.main").split(" ")) {
      hidden
          .loadClass(main)
          .getMethod("start", Properties.class, Instrumentation.class)
          .invoke(null, settings, given);
    }
  }

  private static Properties read(String settingsFile) throws IOException {
    Properties settings = new Properties();
    try (InputStream in = new FileInputStream(settingsFile)) {
      settings.load(in);
    }
    return settings;
  }

  private static ClassLoader loader(Properties settings, String path, ClassLoader parent)
      throws IOException {
    String[] jars = settings.getProperty(path).split(File.pathSeparator);
    URL[] urls = new URL[jars.length];
    for (int i = 0; i < jars.length; i++) {
      urls[i] = new File(jars[i]).toURI().toURL();
    }
    return new URLClassLoader(urls, parent);
  }

  /** The class of this name if probes may call it, or else null. */
  public static Class<?> ownClass(String name) {
    try {
      return name != null && name.startsWith("pracrepair.")
          ? Class.forName(name, false, runtime)
          : null;
    } catch (ClassNotFoundException notOfARuntime) {
      return null;
    }
  }
}
