package org.apache.commons.collections4.trie;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.Collections;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.collections4.Trie;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void clearingAPrefixRemovesExactlyItsKeys() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      Trie<String, Integer> trie = new PatriciaTrie<>();
      for (int i = 0; i < 12; i++) {
        trie.put(word(random, 2 + random.nextInt(3)), i);
      }
      String prefix = word(random, 1 + random.nextInt(2));
      Map<String, Integer> expected = new TreeMap<>(trie);
      expected.keySet().removeIf(key -> key.startsWith(prefix));
      SortedMap<String, Integer> view = trie.prefixMap(prefix);
      view.clear();
      assertEquals(expected, new TreeMap<>(trie));
      assertEquals(expected.size(), trie.size());
      assertTrue(view.isEmpty());
    }
  }

  @Test
  public void aClearedViewSeesLaterKeys() {
    Trie<String, Integer> trie = new PatriciaTrie<>();
    trie.put("car", 1);
    trie.put("cat", 2);
    trie.put("dog", 3);
    SortedMap<String, Integer> view = trie.prefixMap("ca");
    view.clear();
    trie.put("cab", 4);
    assertEquals(Collections.singletonMap("cab", 4), view);
  }

  private static String word(Random random, int length) {
    StringBuilder word = new StringBuilder();
    random.ints(length, 'a', 'e').forEach(word::appendCodePoint);
    return word.toString();
  }
}
