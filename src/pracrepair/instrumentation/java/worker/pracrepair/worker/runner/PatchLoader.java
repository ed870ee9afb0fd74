package pracrepair.worker.runner;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.Enumeration;
import java.util.Map;
import pracrepair.boot.Agent;

/** The project and its libraries with one patch applied, and with no static state from before. */
class PatchLoader extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  final ClassStore store;
  final Map<String, byte[]> patched;

  PatchLoader(ClassStore store, Map<String, byte[]> patched) {
    super(store.files.getURLs(), getSystemClassLoader());
    this.store = store;
    this.patched = patched;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      loaded = loaded == null ? Agent.ownClass(name) : loaded;
      if (loaded != null) {
        return loaded;
      }
      if (name.equals("java.sql.DriverManager")) {
        JvmState.usesDrivers = true;
      }
      try {
        ClassStore.Entry entry = store.find(name);
        if (patched.containsKey(name)) {
          return define(name, store.guard.apply(patched.get(name), true), entry);
        }
        return entry == null ? getParent().loadClass(name) : define(name, entry.bytecode, entry);
      } catch (IOException unreadable) {
        throw new ClassNotFoundException(name, unreadable);
      }
    }
  }

  @SuppressWarnings("deprecation") // Java 8 has only getPackage.
  private Class<?> define(String name, byte[] bytecode, ClassStore.Entry entry) {
    String packageName = name.substring(0, Math.max(0, name.lastIndexOf('.')));
    URL origin = entry == null ? null : entry.origin;
    synchronized (patched) {
      if (!packageName.isEmpty() && getPackage(packageName) == null) {
        if (entry != null && entry.manifest != null) {
          definePackage(packageName, entry.manifest, origin);
        } else {
          definePackage(packageName, null, null, null, null, null, null, null);
        }
      }
    }
    CodeSource source = origin == null ? null : new CodeSource(origin, (CodeSigner[]) null);
    return define(name, bytecode, source);
  }

  Class<?> define(String name, byte[] bytecode, CodeSource source) {
    return defineClass(name, bytecode, 0, bytecode.length, source);
  }

  @Override
  public URL getResource(String name) {
    URL own = findResource(name);
    return own == null ? getParent().getResource(name) : own;
  }

  /** A framework that rewrites classes reads them as resources, and must get the patched ones. */
  @Override
  public URL findResource(String name) {
    String className = name.replaceFirst("\\.class$", "").replace('/', '.');
    byte[] bytecode = name.endsWith(".class") ? patched.get(className) : null;
    URL original = store.files.findResource(name);
    return bytecode == null ? original : InMemory.url(original, name, bytecode);
  }

  @Override
  public Enumeration<URL> findResources(String name) throws IOException {
    return store.files.findResources(name);
  }
}
