package com.fasterxml.jackson.core.sym;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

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

public class FurtherTest {
  @Test
  public void theTableGrowsOverManyDocumentsWhateverTheSeed() throws Exception {
    for (int seed = 1; seed < 40; seed += 2) {
      ByteQuadsCanonicalizer root = ByteQuadsCanonicalizer.createRoot(seed * 7919);
      for (int i = 0; i < 600; i++) {
        List<String> names = Collections.singletonList("name" + i);
        assertEquals(names, readNames(root, names));
      }
      assertEquals(600, root.size());
      assertTrue("the table stays in proportion", root.makeChild(0).bucketCount() <= 4096);
    }
  }

  @Test
  public void aChildDoesNotChangeItsSibling() throws Exception {
    ByteQuadsCanonicalizer root = ByteQuadsCanonicalizer.createRoot(1);
    readNames(root, Arrays.asList("a", "b"));
    ByteQuadsCanonicalizer first = root.makeChild(0);
    ByteQuadsCanonicalizer second = root.makeChild(0);
    first.addName("new", 77);
    assertEquals("new", first.findName(77));
    assertNull(second.findName(77));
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
