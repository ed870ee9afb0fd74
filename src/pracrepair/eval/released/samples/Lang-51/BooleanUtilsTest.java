package org.apache.commons.lang;

import junit.framework.TestCase;

public class BooleanUtilsTest extends TestCase {
  public void test_negate() {
    assertEquals(Boolean.FALSE, BooleanUtils.negate(Boolean.TRUE));
    assertNull(BooleanUtils.negate(null));
  }

  public void test_toBoolean_int() {
    assertTrue(BooleanUtils.toBoolean(2));
    assertFalse(BooleanUtils.toBoolean(0));
  }

  public void test_toBooleanObject_String() {
    assertEquals(Boolean.TRUE, BooleanUtils.toBooleanObject("yes"));
    assertEquals(Boolean.FALSE, BooleanUtils.toBooleanObject("off"));
    assertNull(BooleanUtils.toBooleanObject("maybe"));
  }

  public void test_toBoolean_String_affirmative() {
    assertTrue(BooleanUtils.toBoolean("on"));
    assertTrue(BooleanUtils.toBoolean("yes"));
    assertTrue(BooleanUtils.toBoolean("TRUE"));
  }

  public void test_toStringYesNo() {
    assertEquals("no", BooleanUtils.toStringYesNo(false));
  }

  public void test_toBoolean_String() {
    assertFalse(BooleanUtils.toBoolean((String) null));
    assertFalse(BooleanUtils.toBoolean("off"));
    assertFalse(BooleanUtils.toBoolean("false"));
    assertFalse(BooleanUtils.toBoolean("tru"));
  }
}
