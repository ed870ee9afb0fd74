package org.jsoup.parser;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class CharacterReaderTest {
  @Test
  public void consume() {
    CharacterReader reader = new CharacterReader("ab");
    assertEquals('a', reader.consume());
    assertEquals('b', reader.consume());
    assertTrue(reader.isEmpty());
  }

  @Test
  public void consumeToChar() {
    CharacterReader reader = new CharacterReader("key=value");
    assertEquals("key", reader.consumeTo('='));
    assertEquals('=', reader.current());
  }

  @Test
  public void consumeToAny() {
    assertEquals("one", new CharacterReader("one&two;").consumeToAny(';', '&'));
  }

  @Test
  public void consumeLetterSequence() {
    assertEquals("abc", new CharacterReader("abc123").consumeLetterSequence());
  }

  @Test
  public void matchConsume() {
    CharacterReader reader = new CharacterReader("<!--");
    assertFalse(reader.matchConsume("<?"));
    assertTrue(reader.matchConsume("<!"));
    assertEquals(2, reader.pos());
  }

  @Test
  public void consumeToNonexistentEndWhenAtAnd() {
    CharacterReader reader = new CharacterReader("<!");
    assertTrue(reader.matchConsume("<!"));
    assertTrue(reader.isEmpty());
    assertEquals("", reader.consumeTo('>'));
    assertTrue(reader.isEmpty());
  }
}
