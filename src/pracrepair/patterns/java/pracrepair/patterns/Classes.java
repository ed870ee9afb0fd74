package pracrepair.patterns;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** The class files of the project and its libraries. They are read, and never loaded. */
final class Classes {
  private final URLClassLoader files;
  private final Map<String, Optional<ClassNode>> read = new HashMap<>();
  private final Map<String, List<String>> subtypes = new HashMap<>();

  Classes(String classPath) throws IOException {
    List<URL> entries = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator)) {
      Path path = Path.of(entry);
      entries.add(path.toUri().toURL());
      if (Files.isDirectory(path)) {
        try (Stream<Path> below = Files.walk(path)) {
          below.filter(file -> file.toString().endsWith(".class")).forEach(this::noteSupertypes);
        }
      }
    }
    files = new URLClassLoader(entries.toArray(URL[]::new), null);
  }

  Optional<ClassNode> named(String name) {
    return read.computeIfAbsent(name, this::load);
  }

  /** The project's own types that directly extend or implement this one. */
  List<String> subtypesOf(String name) {
    return subtypes.getOrDefault(name, List.of());
  }

  static List<String> supertypesOf(ClassNode type) {
    return Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream()).toList();
  }

  private Optional<ClassNode> load(String name) {
    URL file = files.findResource(name + ".class");
    return file == null ? Optional.empty() : parse(file, ClassReader.SKIP_FRAMES);
  }

  private void noteSupertypes(Path file) {
    try {
      Optional<ClassNode> type = parse(file.toUri().toURL(), ClassReader.SKIP_CODE);
      for (String supertype : type.map(Classes::supertypesOf).orElse(List.of())) {
        subtypes.computeIfAbsent(supertype, name -> new ArrayList<>()).add(type.get().name);
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static Optional<ClassNode> parse(URL file, int skipped) {
    try (InputStream bytes = file.openStream()) {
      ClassNode type = new ClassNode();
      new ClassReader(bytes).accept(type, skipped | ClassReader.SKIP_DEBUG);
      return Optional.of(type);
    } catch (IOException | RuntimeException unreadable) {
      return Optional.empty(); // Test data may be called a class file and be none.
    }
  }
}
