package pracrepair.worker;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** What Java 8 lacks. */
public final class Streams {
  private Streams() {}

  public static byte[] readAndClose(InputStream stream) throws IOException {
    try (InputStream in = stream) {
      ByteArrayOutputStream all = new ByteArrayOutputStream();
      byte[] chunk = new byte[8192];
      for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
        all.write(chunk, 0, count);
      }
      return all.toByteArray();
    }
  }
}
