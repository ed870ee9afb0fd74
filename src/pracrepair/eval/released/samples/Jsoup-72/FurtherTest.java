package org.jsoup.parser;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import org.jsoup.Jsoup;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void aDocumentMayEndInsideADeclaration() {
    assertEquals("One", Jsoup.parse("<p>One<!").text());
    assertEquals("Two", Jsoup.parse("<p>Two<?").text());
  }

  @Test
  public void nothingIsLeftAtTheEndOfAnyInput() {
    for (String input : new String[] {"a", "abc", "more than twelve characters"}) {
      CharacterReader reader = new CharacterReader(input);
      assertTrue(reader.matchConsume(input));
      assertEquals("", reader.consumeTo(';'));
      assertEquals("", reader.consumeTo("-->"));
    }
  }

  @Test
  public void theRestIsReturnedWhenTheEndIsMissing() {
    assertEquals("a", new CharacterReader("a").consumeTo('>'));
    assertEquals("some text", new CharacterReader("some text").consumeTo('>'));
  }

  @Test
  public void shortStringsAreExact() {
    CharacterReader reader = new CharacterReader(";a;bc;");
    for (String expected : new String[] {"", "a", "bc"}) {
      assertEquals(expected, reader.consumeTo(';'));
      reader.advance();
    }
  }
}
