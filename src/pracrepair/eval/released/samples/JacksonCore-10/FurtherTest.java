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
import java.util.List;
import java.util.Random;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void shortNamesAreReadWhateverTheSeed() throws Exception {
    List<String> names = new ArrayList<>();
    names.add("aNameThatIsKeptInTheAreaForLongNames");
    for (int i = 0; i < 200; i++) {
      names.add(String.valueOf(i));
    }
    Random random = new Random(1);
    for (int round = 0; round < 3000; round++) {
      assertEquals(
          names, readNames(ByteQuadsCanonicalizer.createRoot(random.nextInt() | 1), names));
    }
  }

  @Test
  public void namesThatCollideAreAllKept() {
    ByteQuadsCanonicalizer symbols = ByteQuadsCanonicalizer.createRoot(1).makeChild(0);
    int[] longName = {1, 2, 3, 4, 5};
    symbols.addName("long", longName, longName.length);
    List<Integer> quads = new ArrayList<>();
    for (int quad = 1; quads.size() < 24; quad++) {
      if ((symbols.calcHash(quad) & 63) == 5) {
        quads.add(quad);
        symbols.addName("name" + quad, quad);
      }
    }
    for (int quad : quads) {
      assertEquals("name" + quad, symbols.findName(quad));
    }
    assertEquals("long", symbols.findName(longName, longName.length));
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
