package org.apache.commons.cli;

import static org.junit.Assert.assertEquals;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void anEmptyNameIsLeftOutOfOptionalAndLongOptions() {
    assertEquals("usage: app [-o]", usage(named(new Option("o", true, ""), "", false)).trim());
    assertEquals(
        "usage: app --out", usage(named(new Option(null, "out", true, ""), "", true)).trim());
  }

  @Test
  public void aNullNameIsLeftOut() {
    assertEquals("usage: app -f", usage(named(new Option("f", true, ""), null, true)).trim());
  }

  @Test
  public void aRealNameIsShownWhetherOrNotTheOptionIsRequired() {
    assertEquals(
        "usage: app -f <file>", usage(named(new Option("f", true, ""), "file", true)).trim());
    assertEquals("usage: app [-f <n>]", usage(named(new Option("f", true, ""), "n", false)).trim());
  }

  @Test
  public void aFlagShowsNoName() {
    assertEquals(
        "usage: app [-v]", usage(named(new Option("v", false, ""), "level", false)).trim());
  }

  @Test
  public void theOptionKeepsItsName() {
    assertEquals("", named(new Option("f", true, ""), "", true).getArgName());
  }

  private static Option named(Option option, String name, boolean required) {
    option.setArgName(name);
    option.setRequired(required);
    return option;
  }

  private static String usage(Option... all) {
    Options options = new Options();
    for (Option option : all) {
      options.addOption(option);
    }
    StringWriter out = new StringWriter();
    new HelpFormatter().printUsage(new PrintWriter(out), 80, "app", options);
    return out.toString();
  }
}
