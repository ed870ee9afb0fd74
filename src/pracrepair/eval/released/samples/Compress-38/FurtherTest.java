package org.apache.commons.compress.archivers.tar;

import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class FurtherTest {
  @Test
  public void noKindOfPaxHeaderIsADirectory() {
    for (char flag : new char[] {'x', 'X', 'g'}) {
      assertFalse("flag " + flag, new TarArchiveEntry("PaxHeader/a/", (byte) flag).isDirectory());
    }
  }

  @Test
  public void aSlashStillMarksADirectoryInOldArchives() {
    assertTrue(new TarArchiveEntry("a/", TarConstants.LF_OLDNORM).isDirectory());
    assertTrue(new TarArchiveEntry("a/", TarConstants.LF_NORMAL).isDirectory());
  }

  @Test
  public void theFlagAloneMarksADirectory() {
    assertTrue(new TarArchiveEntry("a", TarConstants.LF_DIR).isDirectory());
  }

  @Test
  public void aPlainFileIsNoDirectory() {
    assertFalse(new TarArchiveEntry("a", TarConstants.LF_NORMAL).isDirectory());
  }
}
