package com.fasterxml.jackson.core.sym;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.ByteSourceJsonBootstrapper;
import com.fasterxml.jackson.core.util.BufferRecycler;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.Test;

public class TestByteBasedSymbols {
  @Test
  public void testShortNames() throws Exception {
    List<String> names = Arrays.asList("a", "id", "name");
    assertEquals(names, readNames(ByteQuadsCanonicalizer.createRoot(1), names));
  }

  @Test
  public void testLongNames() throws Exception {
    List<String> names = Arrays.asList("address", "postalCode", "theNameOfTheNearestStation");
    assertEquals(names, readNames(ByteQuadsCanonicalizer.createRoot(1), names));
  }

  @Test
  public void testAddAndFind() {
    ByteQuadsCanonicalizer symbols = ByteQuadsCanonicalizer.createRoot(1).makeChild(0);
    assertNull(symbols.findName(0x6162));
    symbols.addName("ab", 0x6162);
    assertEquals("ab", symbols.findName(0x6162));
  }

  @Test
  public void testNamesReachTheRoot() throws Exception {
    ByteQuadsCanonicalizer root = ByteQuadsCanonicalizer.createRoot(1);
    readNames(root, Arrays.asList("x", "y", "x"));
    assertEquals(2, root.size());
  }

  @Test
  public void testIssue207() throws Exception {
    List<String> names = new ArrayList<>();
    names.add("expectedGCperPosition");
    for (int i = 0; i < 60; i++) {
      names.add(String.valueOf(i));
    }
    assertEquals(names, readNames(ByteQuadsCanonicalizer.createRoot(-523743345), names));
  }

  private static List<String> readNames(ByteQuadsCanonicalizer symbols, List<String> names)
      throws IOException {
    byte[] json =
        ("{\"" + String.join("\":0,\"", names) + "\":0}").getBytes(StandardCharsets.UTF_8);
    IOContext context = new IOContext(new BufferRecycler(), json, false);
    List<String> read = new ArrayList<>();
    try (JsonParser parser =
        new ByteSourceJsonBootstrapper(context, json, 0, json.length)
            .constructParser(0, null, symbols, null, JsonFactory.Feature.collectDefaults())) {
      while (parser.nextToken() != null) {
        if (parser.getCurrentToken() == JsonToken.FIELD_NAME) {
          read.add(parser.getCurrentName());
        }
      }
    }
    return read;
  }
}
