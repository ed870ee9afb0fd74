package org.apache.commons.codec.binary;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;

import org.junit.Test;

public class FurtherTest {
  @Test
  public void nullGivesNull() {
    assertNull(StringUtils.newStringIso8859_1(null));
  }

  @Test
  public void noBytesGiveTheEmptyString() {
    assertEquals("", StringUtils.newStringIso8859_1(new byte[0]));
  }

  @Test
  public void everyByteIsItsOwnCharacter() {
    for (int i = 0; i < 256; i++) {
      assertEquals("a" + (char) i, StringUtils.newStringIso8859_1(new byte[] {'a', (byte) i}));
    }
  }

  @Test
  public void otherCharsetsAreUntouched() {
    assertEquals("\u00e9", StringUtils.newStringUtf8(new byte[] {(byte) 0xc3, (byte) 0xa9}));
    assertEquals("a\ufffd", StringUtils.newStringUsAscii(new byte[] {'a', (byte) 0xe9}));
    assertEquals("\u20ac", StringUtils.newStringUtf16(new byte[] {-1, -2, (byte) 0xac, 0x20}));
    assertEquals(
        "\ufeff\u20ac", StringUtils.newStringUtf16Be(new byte[] {-2, -1, 0x20, (byte) 0xac}));
    assertEquals("\u20ac", StringUtils.newStringUtf16Le(new byte[] {(byte) 0xac, 0x20}));
  }
}
