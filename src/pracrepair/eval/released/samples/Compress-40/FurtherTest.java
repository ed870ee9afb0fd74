package org.apache.commons.compress.utils;

import static org.junit.Assert.assertEquals;

import java.io.ByteArrayInputStream;
import java.nio.ByteOrder;
import java.util.Random;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void readsOfEveryWidthAtEveryOffsetAreExact() throws Exception {
    byte[] data = new byte[24];
    new Random(1).nextBytes(data);
    for (ByteOrder order : new ByteOrder[] {ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN}) {
      for (int offset = 0; offset < 8; offset++) {
        for (int width = 1; width <= 63; width++) {
          BitInputStream in = new BitInputStream(new ByteArrayInputStream(data), order);
          int position = 0;
          for (int count : new int[] {offset, width, 63, 11}) {
            assertEquals(bits(data, order, position, count), in.readBits(count));
            position += count;
          }
        }
      }
    }
  }

  @Test
  public void aWideReadPastTheEndSaysSo() throws Exception {
    BitInputStream in =
        new BitInputStream(new ByteArrayInputStream(new byte[8]), ByteOrder.BIG_ENDIAN);
    in.readBits(5);
    assertEquals(-1, in.readBits(63));
  }

  private static long bits(byte[] data, ByteOrder order, int from, int count) {
    long value = 0;
    for (int i = 0; i < count; i++) {
      int at = from + i;
      if (order == ByteOrder.LITTLE_ENDIAN) {
        value |= (long) (data[at / 8] >> (at % 8) & 1) << i;
      } else {
        value = value << 1 | data[at / 8] >> (7 - at % 8) & 1;
      }
    }
    return value;
  }
}
