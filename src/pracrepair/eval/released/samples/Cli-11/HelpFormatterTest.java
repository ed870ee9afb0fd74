package org.apache.commons.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import junit.framework.TestCase;

public class HelpFormatterTest extends TestCase {
  private static final String EOL = System.lineSeparator();

  public void testPrintUsageOfAFlag() {
    assertEquals("usage: app [-v]" + EOL, usage(new Option("v", "verbose")));
  }

  public void testPrintUsageWithTheDefaultArgName() {
    assertEquals("usage: app [-o <arg>]" + EOL, usage(new Option("o", true, "output")));
  }

  public void testPrintUsageOfALongOption() {
    assertEquals("usage: app [--quiet]" + EOL, usage(new Option(null, "quiet", false, "say less")));
  }

  public void testPrintUsageOfARequiredFlag() {
    Option option = new Option("x", "extract");
    option.setRequired(true);
    assertEquals("usage: app -x" + EOL, usage(option));
  }

  public void testPrintWrapped() {
    StringWriter out = new StringWriter();
    new HelpFormatter().printWrapped(new PrintWriter(out), 12, "This is a test.");
    assertEquals("This is a" + EOL + "test." + EOL, out.toString());
  }

  public void testPrintOptionWithEmptyArgNameUsage() {
    Option option = new Option("f", true, "file");
    option.setArgName("");
    option.setRequired(true);
    assertEquals("usage: app -f" + EOL, usage(option));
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
