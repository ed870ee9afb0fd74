package org.apache.commons.cli;

import static org.junit.Assert.assertEquals;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void everyLineKeepsItsOwnIndentation() {
    assertEquals("a\n b\n    c\nd\n", wrapped(40, 0, "a\n b\n    c\nd"));
  }

  @Test
  public void windowsLineEndingsSeparateLinesToo() {
    assertEquals("a\n  b\n", wrapped(40, 0, "a\r\n  b"));
  }

  @Test
  public void aLineThatIsWrappedDoesNotStartWithSpaces() {
    assertEquals("one two\nthree four\n", wrapped(11, 0, "one two     three four"));
  }

  @Test
  public void wrappedLinesGoToTheTabStop() {
    assertEquals("one two\n  three\n", wrapped(10, 2, "one two three"));
  }

  @Test
  public void anIndentedLineIsStillWrapped() {
    assertEquals("top\n  one two\nthree\n", wrapped(11, 0, "top\n  one two three"));
  }

  private static String wrapped(int width, int tabStop, String text) {
    StringWriter out = new StringWriter();
    new HelpFormatter().printWrapped(new PrintWriter(out), width, tabStop, text);
    return out.toString().replace(System.lineSeparator(), "\n");
  }
}
