package org.apache.commons.compress.archivers.zip;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.util.Arrays;
import java.util.zip.ZipException;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void excessDataIsIgnored() throws Exception {
    for (int length : new int[] {9, 16, 24, 28, 40}) {
      assertEquals(1, reparsed(length, false).getSize().getLongValue());
    }
  }

  @Test
  public void bothSizesAreReadBeforeExcessData() throws Exception {
    assertEquals(2, reparsed(20, true).getCompressedSize().getLongValue());
  }

  @Test
  public void exactDataIsRead() throws Exception {
    assertEquals(1, reparsed(8, false).getSize().getLongValue());
    assertEquals(2, reparsed(16, true).getCompressedSize().getLongValue());
  }

  @Test
  public void tooLittleDataIsRefused() {
    assertThrows(ZipException.class, () -> reparsed(7, false));
    assertThrows(ZipException.class, () -> reparsed(8, true));
    assertThrows(ZipException.class, () -> reparsed(15, true));
  }

  private static Zip64ExtendedInformationExtraField reparsed(int length, boolean both)
      throws ZipException {
    byte[] data = Arrays.copyOf(new byte[] {1, 0, 0, 0, 0, 0, 0, 0, 2}, length);
    Zip64ExtendedInformationExtraField field = new Zip64ExtendedInformationExtraField();
    field.parseFromCentralDirectoryData(data, 0, length);
    field.reparseCentralDirectoryData(true, both, false, false);
    return field;
  }
}
