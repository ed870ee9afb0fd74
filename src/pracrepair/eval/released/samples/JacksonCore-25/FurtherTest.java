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

public class FurtherTest {
  @Test
  public void lettersAroundTheEndOfTheTableAreReadAtEveryOffset() throws Exception {
    for (int spaces = 3985; spaces < 4005; spaces++) {
      assertEquals("ab\u00ff\u0100\u0101\u4e2dz", firstName(spaces, "ab\u00ff\u0100\u0101\u4e2dz"));
    }
  }

  @Test
  public void theTableStillAllowsItsOwnCharacters() throws Exception {
    for (int spaces = 3985; spaces < 4005; spaces++) {
      assertEquals("ab@c-d#e*f+g", firstName(spaces, "ab@c-d#e*f+g"));
    }
  }

  @Test
  public void otherCharactersStillEndTheName() {
    assertThrows(JsonParseException.class, () -> firstName(3997, "abc\u2022d"));
    assertThrows(JsonParseException.class, () -> firstName(3997, "abc!d"));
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
