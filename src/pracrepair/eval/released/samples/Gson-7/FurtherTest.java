package com.google.gson.functional;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.gson.Gson;
import com.google.gson.JsonSyntaxException;
import com.google.gson.reflect.TypeToken;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import org.junit.Test;

public class FurtherTest {
  private static final Type BY_LONG = new TypeToken<Map<Long, String>>() {}.getType();

  private static final Type BY_INTEGER = new TypeToken<Map<Integer, String>>() {}.getType();

  @Test
  public void severalLongKeysMayBeUnquoted() {
    Map<Long, String> map = new Gson().fromJson("{-1:a, 9007199254740993:b}", BY_LONG);
    assertEquals(Arrays.asList(-1L, 9007199254740993L), new ArrayList<>(map.keySet()));
  }

  @Test
  public void integerKeysMayBeUnquotedToo() {
    assertEquals(Collections.singletonMap(12, "a"), new Gson().fromJson("{12:a}", BY_INTEGER));
  }

  @Test
  public void aWordIsNoNumericKey() {
    assertThrows(JsonSyntaxException.class, () -> new Gson().fromJson("{twelve:a}", BY_LONG));
  }

  @Test
  public void otherTokensAreStillNoNumbers() {
    assertThrows(JsonSyntaxException.class, () -> new Gson().fromJson("true", Long.class));
    assertThrows(JsonSyntaxException.class, () -> new Gson().fromJson("[]", Integer.class));
  }

  @Test
  public void singleQuotesStillWork() {
    assertEquals(Collections.singletonMap(3L, "a"), new Gson().fromJson("{'3':a}", BY_LONG));
  }
}
