package org.apache.commons.lang;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.util.Arrays;
import java.util.Locale;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void onlyThreeWordsAreTrue() {
    check("");
  }

  @Test
  public void nullIsFalse() {
    assertFalse(BooleanUtils.toBoolean((String) null));
  }

  private static void check(String text) {
    boolean expected = Arrays.asList("on", "yes", "true").contains(text.toLowerCase(Locale.ROOT));
    assertEquals(text, expected, BooleanUtils.toBoolean(text));
    if (text.length() < 4) {
      for (char letter : "onyestruONYESTRUx".toCharArray()) {
        check(text + letter);
      }
    }
  }
}
