package pracrepair.worker.compiler;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.JavaFileObject.Kind;
import javax.tools.StandardLocation;

/** javac's view of the files: what it reads is remembered, and what it writes stays in memory. */
final class MemoryFiles extends ForwardingJavaFileManager<JavaFileManager> {
  private final Map<List<Object>, List<JavaFileObject>> listings = new HashMap<>();
  private final Map<List<Object>, JavaFileObject> inputs = new HashMap<>();
  private final Map<Location, ClassLoader> loaders = new HashMap<>();
  private final List<MemoryFile> outputs = new ArrayList<>();
  private final List<MemoryFile> resources = new ArrayList<>();
  private Map<String, byte[]> overlay = Collections.emptyMap();
  private Set<String> absent = Collections.emptySet();
  private boolean generated;

  MemoryFiles(JavaFileManager disk) {
    super(disk);
  }

  /** Starts a compilation in which `classes` hide those of the class path, and `gone` are gone. */
  void begin(Map<String, byte[]> classes, List<String> gone) {
    overlay = classes;
    absent = new HashSet<>(gone);
    generated = false;
    outputs.clear();
    resources.clear();
  }

  /** Forgets classes whose files have changed. */
  void forget(Set<String> classes) {
    Set<String> packages = new HashSet<>();
    classes.forEach(name -> packages.add(packageOf(name)));
    listings.keySet().removeIf(key -> packages.contains(key.get(1)));
    inputs.keySet().removeIf(key -> classes.contains(key.get(1)));
  }

  /** Whether an annotation processor has written a source or a resource in this compilation. */
  boolean hasGenerated() {
    return generated || resources.stream().anyMatch(MemoryFile::hasContent);
  }

  Map<String, byte[]> written() throws IOException {
    Map<String, byte[]> classes = new LinkedHashMap<>();
    for (MemoryFile output : outputs) {
      classes.put(output.binaryName, output.content());
    }
    return classes;
  }

  /** The class as the project's build made it, or null. */
  byte[] original(String name) throws IOException {
    JavaFileObject file = getJavaFileForInput(StandardLocation.CLASS_PATH, name, Kind.CLASS);
    return file == null ? null : ((MemoryFile) file).content();
  }

  /** The build's classes that have these names or are nested in them. All are of one package. */
  List<String> originalsIn(Set<String> classes) throws IOException {
    String any = classes.iterator().next();
    List<String> names = new ArrayList<>();
    for (JavaFileObject file :
        list(StandardLocation.CLASS_PATH, packageOf(any), EnumSet.of(Kind.CLASS), false)) {
      String name = ((MemoryFile) file).binaryName;
      if (classes.contains(name) || classes.contains(name.split("\\$")[0])) {
        names.add(name);
      }
    }
    return names;
  }

  private static String packageOf(String className) {
    return className.substring(0, Math.max(0, className.lastIndexOf('.')));
  }

  @Override
  public Iterable<JavaFileObject> list(
      Location location, String packageName, Set<Kind> kinds, boolean recurse) throws IOException {
    if (!kinds.contains(Kind.CLASS)) {
      return Collections.emptyList();
    }
    List<Object> key = Arrays.asList(location, packageName, recurse);
    List<JavaFileObject> listing = listings.get(key);
    if (listing == null) {
      listing = new ArrayList<>();
      for (JavaFileObject file :
          super.list(location, packageName, EnumSet.of(Kind.CLASS), recurse)) {
        listing.add(MemoryFile.remembering(super.inferBinaryName(location, file), file));
      }
      listings.put(key, listing);
    }
    if (location != StandardLocation.CLASS_PATH || (overlay.isEmpty() && absent.isEmpty())) {
      return listing;
    }
    List<JavaFileObject> overlaid =
        new ArrayList<>(); // Of two files for a class, javac takes the first.
    overlay.forEach(
        (name, bytecode) -> {
          if (packageOf(name).equals(packageName)) {
            overlaid.add(MemoryFile.named(name, Kind.CLASS, bytecode));
          }
        });
    for (JavaFileObject file : listing) {
      if (!absent.contains(((MemoryFile) file).binaryName)) {
        overlaid.add(file);
      }
    }
    return overlaid;
  }

  @Override
  public JavaFileObject getJavaFileForInput(Location location, String name, Kind kind)
      throws IOException {
    List<Object> key = Arrays.asList(location, name, kind);
    if (!inputs.containsKey(key)) {
      JavaFileObject file = super.getJavaFileForInput(location, name, kind);
      inputs.put(key, file == null ? null : MemoryFile.remembering(name, file));
    }
    return inputs.get(key);
  }

  @Override
  public String inferBinaryName(Location location, JavaFileObject file) {
    return ((MemoryFile) file).binaryName;
  }

  @Override
  public boolean isSameFile(FileObject one, FileObject other) {
    return one.toUri().equals(other.toUri());
  }

  @Override
  public boolean hasLocation(Location location) {
    return location != StandardLocation.SOURCE_PATH && super.hasLocation(location);
  }

  @Override
  public JavaFileObject getJavaFileForOutput(
      Location location, String name, Kind kind, FileObject sibling) {
    MemoryFile file = MemoryFile.named(name, kind, null);
    if (kind == Kind.CLASS) {
      outputs.add(file);
    } else {
      generated = true;
    }
    return file;
  }

  @Override
  public FileObject getFileForOutput(
      Location location, String packageName, String name, FileObject sibling) {
    // A processor may ask only to read, or to learn where the output goes.
    MemoryFile file = MemoryFile.named(packageName + "/" + name, Kind.OTHER, null);
    resources.add(file);
    return file;
  }

  /** Annotation processors are loaded once: javac closes a loader only if it is closeable. */
  @Override
  public ClassLoader getClassLoader(Location location) {
    return loaders.computeIfAbsent(
        location, unused -> new ClassLoader(fileManager.getClassLoader(location)) {});
  }
}
