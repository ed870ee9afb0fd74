package com.fasterxml.jackson.core.read;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.StringReader;
import java.util.Collections;
import org.junit.Test;

public class NonStandardUnquotedNamesTest {
  @Test
  public void testSimpleUnquoted() throws Exception {
    assertEquals("name", firstName(0, "name"));
  }

  @Test
  public void testNonStandardNameChars() throws Exception {
    assertEquals("@type-1", firstName(1, "@type-1"));
  }

  @Test
  public void testUnquotedBeyondLatin1() throws Exception {
    assertEquals("a\u0101", firstName(0, "a\u0101"));
  }

  @Test
  public void testUnquotedAcrossTheInputBuffer() throws Exception {
    assertEquals("aLongerName", firstName(3995, "aLongerName"));
  }

  @Test
  public void testUnquotedIsRefusedByDefault() throws Exception {
    JsonParser parser = new JsonFactory().createParser("{name:1}");
    parser.nextToken();
    assertThrows(JsonParseException.class, parser::nextToken);
  }

  @Test
  public void testUnquotedIssue510() throws Exception {
    assertEquals("ab\u0100", firstName(3997, "ab\u0100"));
  }

  private static String firstName(int spaces, String name) throws IOException {
    String json = "{" + String.join("", Collections.nCopies(spaces, " ")) + name + ":1}";
    JsonFactory factory = new JsonFactory().enable(JsonParser.Feature.ALLOW_UNQUOTED_FIELD_NAMES);
    try (JsonParser parser = factory.createParser(new StringReader(json))) {
      assertEquals(JsonToken.START_OBJECT, parser.nextToken());
      assertEquals(JsonToken.FIELD_NAME, parser.nextToken());
      assertEquals(JsonToken.VALUE_NUMBER_INT, parser.nextToken());
      return parser.getCurrentName();
    }
  }
}
