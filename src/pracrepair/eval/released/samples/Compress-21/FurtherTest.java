package org.apache.commons.compress.archivers.sevenz;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;

import java.io.File;
import java.io.IOException;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class FurtherTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void anyNumberOfEmptyFilesIsReadBack() throws Exception {
    for (int count = 1; count <= 33; count++) {
      roundTrip(folder.newFile(), count, 0);
    }
  }

  @Test
  public void directoriesAndFilesWithContentKeepTheirPlaces() throws Exception {
    for (int count = 1; count <= 33; count++) {
      roundTrip(folder.newFile(), count, 3);
      roundTrip(folder.newFile(), count, 4);
    }
  }

  private static void roundTrip(File file, int count, int period) throws IOException {
    SevenZOutputFile out = new SevenZOutputFile(file);
    out.setContentCompression(SevenZMethod.COPY);
    for (int i = 0; i < count; i++) {
      SevenZArchiveEntry entry = new SevenZArchiveEntry();
      entry.setName("entry" + i);
      entry.setDirectory(period > 0 && i % period == 1);
      out.putArchiveEntry(entry);
      if (period > 0 && i % period == 0) {
        out.write(i);
      }
      out.closeArchiveEntry();
    }
    out.close();
    SevenZFile in = new SevenZFile(file);
    try {
      for (int i = 0; i < count; i++) {
        SevenZArchiveEntry entry = in.getNextEntry();
        assertEquals("entry" + i, entry.getName());
        assertEquals(period > 0 && i % period == 1, entry.isDirectory());
        assertEquals(period > 0 && i % period == 0, entry.hasStream());
        if (entry.hasStream()) {
          assertEquals(i, in.read());
        }
      }
      assertNull(in.getNextEntry());
    } finally {
      in.close();
    }
  }
}
