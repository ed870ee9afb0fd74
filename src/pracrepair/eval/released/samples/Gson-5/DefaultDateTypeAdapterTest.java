package com.google.gson;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.util.Date;
import org.junit.Test;

public class DefaultDateTypeAdapterTest {
  @Test
  public void testDateInUtc() {
    assertEquals(0, read("1970-01-01T00:00:00Z"));
  }

  @Test
  public void testDateWithMilliseconds() {
    assertEquals(1250, read("1970-01-01T00:00:01.250Z"));
  }

  @Test
  public void testDateWithAFullOffset() {
    assertEquals(0, read("1970-01-01T02:00:00+02:00"));
  }

  @Test
  public void testDateWithAPattern() {
    Gson gson = new GsonBuilder().setDateFormat("yyyy-MM-dd Z").create();
    assertEquals(86400000, gson.fromJson("\"1970-01-02 +0000\"", Date.class).getTime());
  }

  @Test
  public void testTextThatIsNoDate() {
    assertThrows(JsonSyntaxException.class, () -> read("yesterday"));
  }

  @Test
  public void testDateDeserializationISO8601() {
    assertEquals(0, read("1970-01-01T00:00Z"));
    assertEquals(0, read("1970-01-01T01:00:00+01:00"));
    assertEquals(0, read("1970-01-01T01:00:00+01"));
  }

  private static long read(String text) {
    return new DefaultDateTypeAdapter()
        .deserialize(new JsonPrimitive(text), Date.class, null)
        .getTime();
  }
}
