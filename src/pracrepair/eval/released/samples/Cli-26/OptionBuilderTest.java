package org.apache.commons.cli;

import junit.framework.TestCase;

public class OptionBuilderTest extends TestCase {
  public void testCompleteOption() {
    Option option =
        OptionBuilder.withLongOpt("size")
            .hasArg()
            .isRequired()
            .withDescription("in bytes")
            .create('s');
    assertEquals("s", option.getOpt());
    assertEquals("size", option.getLongOpt());
    assertEquals("in bytes", option.getDescription());
    assertTrue(option.hasArg());
    assertTrue(option.isRequired());
  }

  public void testSecondOptionStartsAfresh() {
    OptionBuilder.withDescription("first").hasArgs(2).create('a');
    Option second = OptionBuilder.create('b');
    assertNull(second.getDescription());
    assertFalse(second.hasArg());
  }

  public void testLongOptionAlone() {
    Option option = OptionBuilder.withLongOpt("help").create();
    assertNull(option.getOpt());
    assertEquals("help", option.getLongOpt());
  }

  public void testValueSeparator() {
    assertEquals(':', OptionBuilder.withValueSeparator(':').create("D").getValueSeparator());
  }

  public void testBuilderIsResettedAlways() {
    try {
      OptionBuilder.withDescription("illegal name").create('"');
      fail("IllegalArgumentException expected");
    } catch (IllegalArgumentException expected) {
      assertNull("we inherited a description", OptionBuilder.create('x').getDescription());
    }
  }
}
