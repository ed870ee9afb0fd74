package org.apache.commons.csv;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.io.StringWriter;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void noLetterBeyondAsciiIsQuoted() throws Exception {
    for (String value : new String[] {"\u00a3", "\u00e9t\u00e9", "\u65e5\u672c", "\uff21"}) {
      assertEquals(value + "," + value, printed(CSVFormat.RFC4180, value, value));
    }
  }

  @Test
  public void aLeadingDelimiterOrQuoteIsQuoted() throws Exception {
    assertEquals("\",a\"", printed(CSVFormat.RFC4180, ",a"));
    assertEquals("\"\"\"a\"", printed(CSVFormat.RFC4180, "\"a"));
  }

  @Test
  public void aLeadingSpaceOrCommentMarkIsQuoted() throws Exception {
    assertEquals("\" a\",\"#b\",\"\tc\"", printed(CSVFormat.RFC4180, " a", "#b", "\tc"));
  }

  @Test
  public void aDelimiterAfterSuchALetterIsQuoted() throws Exception {
    assertEquals("\"\u20ac1,5\"", printed(CSVFormat.RFC4180, "\u20ac1,5"));
  }

  @Test
  public void anEmptyFirstValueIsQuoted() throws Exception {
    assertEquals("\"\",a", printed(CSVFormat.RFC4180, "", "a"));
  }

  private static String printed(CSVFormat format, Object... values) throws IOException {
    StringWriter out = new StringWriter();
    try (CSVPrinter printer = new CSVPrinter(out, format.withRecordSeparator(""))) {
      printer.printRecord(values);
    }
    return out.toString();
  }
}
