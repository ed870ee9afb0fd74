package pracrepair.cpg;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javassist.ClassPath;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.NotFoundException;

/** The compiled classes of a project, its libraries and its JDK. None is ever loaded. */
final class ClassFiles implements ClassPath {
  private static final String SUFFIX = ".class";

  private final ClassPool pool = new ClassPool();
  private final Map<String, Path> own = new LinkedHashMap<>();
  private final List<ZipFile> jars = new ArrayList<>();
  private final Set<String> packagesOfImage = new HashSet<>();
  private FileSystem image;

  /** Of the class path, the folders hold the project's own classes. */
  ClassFiles(Path jdk, List<Path> classPath) throws IOException {
    if (Files.exists(jdk.resolve("lib/modules"))) {
      image = FileSystems.newFileSystem(URI.create("jrt:/"), Map.of("java.home", jdk.toString()));
      try (Stream<Path> packages = Files.list(image.getPath("/packages"))) {
        packages.forEach(folder -> packagesOfImage.add(folder.getFileName().toString()));
      }
    } else {
      filesIn(jdk.resolve("jre/lib"), ".jar").forEach(this::addJar);
    }
    for (Path entry : classPath) {
      if (!Files.isDirectory(entry)) {
        addJar(entry);
        continue;
      }
      for (Path file : filesIn(entry, SUFFIX)) {
        String name = entry.relativize(file).toString().replace(File.separatorChar, '.');
        own.putIfAbsent(name.substring(0, name.length() - SUFFIX.length()), file);
      }
    }
    pool.appendClassPath(this);
  }

  /** Returns the binary names of the project's own classes. */
  Set<String> ownNames() {
    return own.keySet();
  }

  /** Returns the class with this binary name, or null if there is none that can be read. */
  CtClass get(String name) {
    CtClass found = pool.getOrNull(name);
    try {
      return found == null || found.getClassFile2() == null ? null : found;
    } catch (RuntimeException unreadable) {
      return null;
    }
  }

  @Override
  public InputStream openClassfile(String name) throws NotFoundException {
    try {
      byte[] bytes = read(name);
      return bytes == null ? null : new ByteArrayInputStream(bytes);
    } catch (IOException error) {
      throw new NotFoundException(name, error);
    }
  }

  /** Javassist asks only whether there is an address. */
  @Override
  public URL find(String name) {
    try {
      boolean exists = own.containsKey(name) || openClassfile(name) != null;
      return exists ? URI.create("file:/").toURL() : null;
    } catch (NotFoundException | MalformedURLException unreadable) {
      return null;
    }
  }

  void close() throws IOException {
    for (ZipFile jar : jars) {
      jar.close();
    }
    if (image != null) {
      image.close();
    }
  }

  private byte[] read(String name) throws IOException {
    if (own.containsKey(name)) {
      return Files.readAllBytes(own.get(name));
    }
    String path = name.replace('.', '/') + SUFFIX;
    String packageName = name.substring(0, Math.max(0, name.lastIndexOf('.')));
    if (packagesOfImage.contains(packageName)) {
      try (Stream<Path> modules = Files.list(image.getPath("/packages", packageName))) {
        for (Path module : modules.toList()) {
          Path file = image.getPath("/modules", module.getFileName().toString(), path);
          if (Files.exists(file)) {
            return Files.readAllBytes(file);
          }
        }
      }
    }
    for (ZipFile jar : jars) {
      ZipEntry entry = jar.getEntry(path);
      if (entry != null) {
        try (InputStream in = jar.getInputStream(entry)) {
          return in.readAllBytes();
        }
      }
    }
    return null;
  }

  private void addJar(Path jar) {
    try {
      jars.add(new ZipFile(jar.toFile()));
    } catch (IOException unreadable) {
      System.err.println("Cannot read " + jar);
    }
  }

  private static List<Path> filesIn(Path folder, String suffix) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }
}
