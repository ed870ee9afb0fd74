package com.google.gson.functional;

import static org.junit.Assert.assertEquals;

import com.google.gson.Gson;
import com.google.gson.reflect.TypeToken;
import java.lang.reflect.Type;
import java.util.Collections;
import java.util.Map;
import org.junit.Test;

public class MapTest {
  private static final Type BY_LONG = new TypeToken<Map<Long, String>>() {}.getType();

  private static final Type BY_INTEGER = new TypeToken<Map<Integer, String>>() {}.getType();

  private static final Type BY_STRING = new TypeToken<Map<String, Long>>() {}.getType();

  private final Gson gson = new Gson();

  @Test
  public void testMapSerialization() {
    assertEquals("{\"7\":\"seven\"}", gson.toJson(Collections.singletonMap(7L, "seven"), BY_LONG));
  }

  @Test
  public void testMapDeserializationWithStringKeys() {
    assertEquals(Collections.singletonMap("a", 1L), gson.fromJson("{\"a\":1}", BY_STRING));
  }

  @Test
  public void testMapDeserializationWithUnquotedStringKeys() {
    assertEquals(Collections.singletonMap("a", 1L), gson.fromJson("{a:1}", BY_STRING));
  }

  @Test
  public void testMapDeserializationWithIntegerKeys() {
    assertEquals(Collections.singletonMap(12, "b"), gson.fromJson("{\"12\":\"b\"}", BY_INTEGER));
  }

  @Test
  public void testMapDeserializationWithLongKeys() {
    assertEquals(
        Collections.singletonMap(5000000000L, "c"),
        gson.fromJson("{\"5000000000\":\"c\"}", BY_LONG));
  }

  @Test
  public void testMapDeserializationWithUnquotedLongKeys() {
    assertEquals(
        Collections.singletonMap(5000000000L, "c"), gson.fromJson("{5000000000:\"c\"}", BY_LONG));
  }
}
