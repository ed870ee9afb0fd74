package com.fasterxml.jackson.core.sym;

import static org.junit.Assert.assertEquals;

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
import java.util.Collections;
import java.util.List;
import org.junit.Test;

public class SymbolsViaParserTest {
  private final ByteQuadsCanonicalizer root = ByteQuadsCanonicalizer.createRoot(33333);

  @Test
  public void testNamesOfEveryLength() throws Exception {
    List<String> names = Arrays.asList("a", "street", "postalCode", "theNameOfTheNearestStation");
    assertEquals(names, readNames(root, names));
  }

  @Test
  public void testNamesAreSharedBetweenParsers() throws Exception {
    readNames(root, Arrays.asList("x", "y"));
    readNames(root, Arrays.asList("y", "z"));
    assertEquals(3, root.size());
  }

  @Test
  public void testNamesBeyondAscii() throws Exception {
    List<String> names = Arrays.asList("caf\u00e9", "\u20ac");
    assertEquals(names, readNames(root, names));
  }

  @Test
  public void testManyNamesInOneDocument() throws Exception {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      names.add("field" + i);
    }
    assertEquals(names, readNames(root, names));
  }

  @Test
  public void testSymbolTableExpansionBytes() throws Exception {
    for (int i = 0; i < 200; i++) {
      List<String> names = Collections.singletonList(String.valueOf(i));
      assertEquals(names, readNames(root, names));
    }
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
