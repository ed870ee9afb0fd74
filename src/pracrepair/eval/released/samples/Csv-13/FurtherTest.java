package org.apache.commons.csv;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;

import java.io.IOException;
import java.io.StringWriter;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void nullIsNotQuotedInAnyPosition() throws Exception {
    CSVFormat format = CSVFormat.DEFAULT.withNullString("N/A").withQuoteMode(QuoteMode.NON_NUMERIC);
    assertEquals("N/A,\"a\",N/A,1", printed(format, null, "a", null, 1));
  }

  @Test
  public void nullIsNotEscaped() throws Exception {
    assertEquals("\\0\ta\\\tb", printed(CSVFormat.MYSQL.withNullString("\\0"), null, "a\tb"));
  }

  @Test
  public void textThatLooksLikeNullIsStillQuoted() throws Exception {
    assertEquals(
        "\"nil\"",
        printed(CSVFormat.DEFAULT.withNullString("nil").withQuoteMode(QuoteMode.ALL), "nil"));
  }

  @Test
  public void onlyMySqlHasANullStringOfItsOwn() throws Exception {
    assertEquals("\\N", CSVFormat.MYSQL.getNullString());
    assertNull(CSVFormat.DEFAULT.getNullString());
    assertEquals("a,,b", printed(CSVFormat.DEFAULT, "a", null, "b"));
  }

  private static String printed(CSVFormat format, Object... values) throws IOException {
    StringWriter out = new StringWriter();
    try (CSVPrinter printer = new CSVPrinter(out, format.withRecordSeparator(""))) {
      printer.printRecord(values);
    }
    return out.toString();
  }
}
