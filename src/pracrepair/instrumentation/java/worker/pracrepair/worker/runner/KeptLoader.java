package pracrepair.worker.runner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.IllegalClassFormatException;
import java.lang.instrument.UnmodifiableClassException;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import pracrepair.boot.Agent;

/** A class loader that serves many runs. The bodies of its methods change with edits and probes. */
final class KeptLoader extends PatchLoader {
  static {
    registerAsParallelCapable();
  }

  private static final String CACHE_OF_CONTEXTS =
      "org.springframework.test.context.cache.DefaultCacheAwareContextLoaderDelegate";

  final Map<String, Class<?>> defined = new ConcurrentHashMap<>();

  /** The project's classes as javac wrote them for the current run, loaded or not. */
  private final Map<String, byte[]> own = new ConcurrentHashMap<>();

  /** The classes that the current run's agent has rewritten. */
  private final Map<String, byte[]> probed = new ConcurrentHashMap<>();

  /** The classes whose bytes are no longer the ones that the JVM runs. */
  private final Set<String> outdated = new HashSet<>();

  private final Application application;
  private final BiFunction<byte[], byte[], Set<Integer>> alterations;
  private final BiFunction<byte[], Boolean, byte[]> ownProbes;
  private final UnaryOperator<byte[]> relinking;
  private volatile List<ClassFileTransformer> agent = Collections.emptyList();

  KeptLoader(Application application, ClassStore store, Map<String, byte[]> patched)
      throws IOException {
    super(store, new ConcurrentHashMap<>(patched));
    this.application = application;
    for (String name : store.classesInFolders()) {
      ClassStore.Entry entry = store.find(name);
      if (entry != null) {
        own.put(name, entry.bytecode);
      }
    }
    own.putAll(patched);
    alterations = store.newHidden("compiler.Alterations");
    ownProbes = store.newHidden("runner.StaticsProbes", own.keySet());
    relinking = store.newHidden("runner.Relinking");
  }

  boolean isOwn(String name) {
    return own.containsKey(name);
  }

  /** Whether the pattern is found among the names and texts in any of the project's classes. */
  boolean anyOwnClassNames(Pattern pattern) {
    return own.values().stream()
        .anyMatch(code -> pattern.matcher(new String(code, ISO_8859_1)).find());
  }

  /** Takes the next version of the code, and returns the methods that differ in it. */
  Set<Integer> take(Map<String, byte[]> patch, Collection<String> stale) throws IOException {
    Set<String> names = new HashSet<>(stale);
    names.addAll(patched.keySet());
    names.addAll(patch.keySet());
    patched.clear();
    patched.putAll(patch);
    Set<Integer> altered = new HashSet<>();
    for (String name : names) {
      byte[] before = own.get(name);
      byte[] now = patch.containsKey(name) ? patch.get(name) : stored(name);
      if (!Arrays.equals(before, now)) {
        Set<Integer> methods =
            before == null || now == null ? null : alterations.apply(before, now);
        if (methods == null) {
          application.giveUp("more than method bodies has changed in " + name);
          break;
        }
        altered.addAll(methods);
        own.put(name, now);
        outdated.add(name);
      }
    }
    return altered;
  }

  /**
   * Lets an agent rewrite all classes, and returns the project's methods that it changes so far.
   */
  Set<Integer> probeWith(List<ClassFileTransformer> transformers) throws IOException {
    outdated.addAll(probed.keySet());
    probed.clear();
    agent = transformers;
    Set<Integer> altered = new HashSet<>();
    if (!transformers.isEmpty()) {
      for (Map.Entry<String, Class<?>> loaded : new HashMap<>(defined).entrySet()) {
        String name = loaded.getKey();
        offerToAgent(name, plain(name), loaded.getValue().getProtectionDomain());
        if (probed.containsKey(name) && isOwn(name)) {
          Set<Integer> methods = alterations.apply(own.get(name), probed.get(name));
          altered.addAll(methods == null ? Collections.emptySet() : methods);
        }
      }
    }
    outdated.addAll(probed.keySet());
    return altered;
  }

  /** Has the JVM run the current bytes of each class. */
  void swap() throws IOException, ClassNotFoundException, UnmodifiableClassException {
    List<ClassDefinition> definitions = new ArrayList<>();
    for (String name : outdated) {
      if (defined.containsKey(name)) {
        definitions.add(new ClassDefinition(defined.get(name), toRun(name, plain(name))));
      }
    }
    outdated.clear();
    Agent.instrumentation().redefineClasses(definitions.toArray(new ClassDefinition[0]));
  }

  @Override
  Class<?> define(String name, byte[] bytecode, CodeSource source) {
    offerToAgent(name, bytecode, new ProtectionDomain(source, null));
    Class<?> type = super.define(name, toRun(name, bytecode), source);
    defined.put(name, type);
    return type;
  }

  private byte[] plain(String name) throws IOException {
    return isOwn(name) ? own.get(name) : stored(name);
  }

  private byte[] stored(String name) throws IOException {
    ClassStore.Entry entry = store.find(name);
    return entry == null ? null : entry.bytecode;
  }

  private void offerToAgent(String name, byte[] plain, ProtectionDomain domain) {
    byte[] bytecode = plain;
    for (ClassFileTransformer transformer : agent) {
      try {
        byte[] made = transformer.transform(this, name.replace('.', '/'), null, domain, bytecode);
        bytecode = made == null ? bytecode : made;
      } catch (IllegalClassFormatException | RuntimeException refusal) {
        // The JVM, too, would go on without that transformer.
      }
    }
    if (bytecode != plain) {
      probed.put(name, bytecode);
    }
  }

  private byte[] toRun(String name, byte[] plain) {
    byte[] bytecode = probed.getOrDefault(name, plain);
    if (bytecode != plain) {
      bytecode = orUnchanged(name, bytecode, relinking.apply(bytecode));
    }
    if (isOwn(name)) {
      return orUnchanged(name, bytecode, ownProbes.apply(bytecode, patched.containsKey(name)));
    }
    return name.equals(CACHE_OF_CONTEXTS) ? application.contextProbes.apply(bytecode) : bytecode;
  }

  private byte[] orUnchanged(String name, byte[] before, byte[] rewritten) {
    if (rewritten != null) {
      return rewritten;
    }
    if (isOwn(name)) {
      store.noteUnprobed(name);
    }
    application.giveUp(name + " takes no probes");
    return before;
  }
}
