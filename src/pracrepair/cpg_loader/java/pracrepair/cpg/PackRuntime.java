package pracrepair.cpg;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Copies the public classes of a JDK's runtime image into a jar. Arguments: its home, the jar. */
public final class PackRuntime {
  private PackRuntime() {}

  public static void main(String[] arguments) throws IOException {
    Map<String, String> jdk = Map.of("java.home", arguments[0]);
    try (FileSystem image = FileSystems.newFileSystem(URI.create("jrt:/"), jdk);
        Stream<Path> files = Files.walk(image.getPath("/modules"));
        ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(Path.of(arguments[1])))) {
      jar.setLevel(Deflater.BEST_SPEED);
      for (Path file : files.filter(file -> file.getNameCount() > 3).toList()) {
        String name = file.subpath(2, file.getNameCount()).toString();
        if (name.matches("(javax?|org)/.*\\.class")) {
          jar.putNextEntry(new ZipEntry(name));
          jar.write(Files.readAllBytes(file));
        }
      }
    }
  }
}
