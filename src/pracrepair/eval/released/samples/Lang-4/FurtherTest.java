package org.apache.commons.lang3.text.translate;

import static org.junit.Assert.assertEquals;

import java.nio.CharBuffer;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void keysMayBeOfAnyKind() {
    assertEquals("2 and 2", translator(new StringBuilder("two")).translate("two and two"));
    assertEquals("2", translator(CharBuffer.wrap("two")).translate("two"));
  }

  @Test
  public void inputMayBeOfAnyKind() {
    assertEquals("a 2", translator("two").translate(CharBuffer.wrap("a two")));
    assertEquals("a 2", translator(CharBuffer.wrap("two")).translate(CharBuffer.wrap("a two")));
  }

  @Test
  public void otherTextIsLeftAlone() {
    assertEquals("tow", translator(new StringBuffer("two")).translate(new StringBuffer("tow")));
  }

  @Test
  public void theLongestKeyWins() {
    assertEquals(
        "21", new LookupTranslator(new String[][] {{"a", "1"}, {"aa", "2"}}).translate("aaa"));
  }

  private static LookupTranslator translator(CharSequence key) {
    return new LookupTranslator(new CharSequence[][] {{key, "2"}});
  }
}
