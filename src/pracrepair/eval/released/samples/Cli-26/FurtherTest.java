package org.apache.commons.cli;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class FurtherTest {
  @Test
  public void everyPropertyIsForgottenAfterAnIllegalName() {
    fillTheBuilder().withLongOpt("long");
    assertThrows(IllegalArgumentException.class, () -> OptionBuilder.create("a b"));
    assertFresh(OptionBuilder.create("x"));
  }

  @Test
  public void aMissingNameIsStillRefused() {
    assertThrows(IllegalArgumentException.class, OptionBuilder::create);
  }

  @Test
  public void everyPropertyReachesALegalOptionAndNoLaterOne() {
    Option option = fillTheBuilder().withLongOpt("long").create();
    assertEquals("text", option.getDescription());
    assertEquals("long", option.getLongOpt());
    assertEquals("name", option.getArgName());
    assertEquals(3, option.getArgs());
    assertEquals(String.class, option.getType());
    assertTrue(option.isRequired());
    assertFresh(OptionBuilder.create("x"));
  }

  private static OptionBuilder fillTheBuilder() {
    return OptionBuilder.withDescription("text")
        .isRequired()
        .hasArgs(3)
        .withArgName("name")
        .withType(String.class);
  }

  private static void assertFresh(Option option) {
    assertNull(option.getDescription());
    assertNull(option.getLongOpt());
    assertNull(option.getType());
    assertFalse(option.isRequired());
    assertFalse(option.hasArg());
  }
}
