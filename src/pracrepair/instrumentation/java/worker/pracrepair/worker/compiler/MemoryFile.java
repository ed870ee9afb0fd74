package pracrepair.worker.compiler;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import pracrepair.worker.Streams;

/** A source, class or resource that is given to us, written by javac, or read from disk once. */
final class MemoryFile extends SimpleJavaFileObject {
  final String binaryName;
  private final String name;
  private JavaFileObject onDisk;
  private byte[] content;

  private MemoryFile(URI uri, String name, String binaryName, Kind kind) {
    super(uri, kind);
    this.name = name;
    this.binaryName = binaryName;
  }

  static MemoryFile source(File file, byte[] text) {
    MemoryFile source = new MemoryFile(file.toURI(), file.getPath(), "", Kind.SOURCE);
    source.content = text;
    return source;
  }

  /** The content is null for a file that is yet to be written. */
  static MemoryFile named(String binaryName, Kind kind, byte[] content) {
    File place = new File("/" + binaryName.replace('.', '/') + kind.extension);
    MemoryFile file = new MemoryFile(place.toURI(), place.getName(), binaryName, kind);
    file.content = content;
    return file;
  }

  static MemoryFile remembering(String binaryName, JavaFileObject onDisk) {
    MemoryFile file = named(binaryName, onDisk.getKind(), null);
    file.onDisk = onDisk;
    return file;
  }

  boolean hasContent() {
    return content != null;
  }

  byte[] content() throws IOException {
    if (content == null) {
      if (onDisk == null) {
        throw new NoSuchFileException(name);
      }
      content = Streams.readAndClose(onDisk.openInputStream());
    }
    return content;
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public InputStream openInputStream() throws IOException {
    return new ByteArrayInputStream(content());
  }

  @Override
  public CharSequence getCharContent(boolean ignoreEncodingErrors) throws IOException {
    return new String(content(), StandardCharsets.UTF_8);
  }

  @Override
  public OutputStream openOutputStream() {
    return new ByteArrayOutputStream() {
      @Override
      public void close() {
        content = toByteArray();
      }
    };
  }

  @Override
  public Writer openWriter() {
    return new OutputStreamWriter(openOutputStream(), StandardCharsets.UTF_8);
  }
}
