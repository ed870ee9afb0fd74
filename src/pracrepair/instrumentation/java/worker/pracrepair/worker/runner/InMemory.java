package pracrepair.worker.runner;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;

/** Gives bytes of ours to whoever opens a URL. */
final class InMemory extends URLStreamHandler {
  private final byte[] bytes;

  private InMemory(byte[] bytes) {
    this.bytes = bytes;
  }

  /** It reads like the original's, if there is one, since code may look for files beside it. */
  @SuppressWarnings("deprecation") // Its successor came with Java 20.
  static URL url(URL original, String name, byte[] bytes) {
    String protocol = original == null ? "memory" : original.getProtocol();
    String file = original == null ? "/" + name : original.getFile();
    try {
      return new URL(protocol, null, -1, file, new InMemory(bytes));
    } catch (MalformedURLException error) {
      throw new UncheckedIOException(error);
    }
  }

  @Override
  protected URLConnection openConnection(URL url) {
    return new URLConnection(url) {
      @Override
      public void connect() {}

      @Override
      public InputStream getInputStream() {
        return new ByteArrayInputStream(bytes);
      }
    };
  }
}
