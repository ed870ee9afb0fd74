package org.joda.time.format;

import junit.framework.TestCase;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

public class TestDateTimeFormatterBuilder extends TestCase {
  private final DateTimeFormatter withZone = DateTimeFormat.forPattern("yyyy-MM-dd HH:mm ZZZ");

  public void test_appendLiteral() {
    DateTimeFormatter formatter =
        new DateTimeFormatterBuilder().appendYear(4, 4).appendLiteral('!').toFormatter();
    assertEquals("2007!", formatter.print(in("UTC")));
  }

  public void test_appendTimeZoneId() {
    assertEquals(
        "Asia/Tokyo",
        new DateTimeFormatterBuilder().appendTimeZoneId().toFormatter().print(in("Asia/Tokyo")));
  }

  public void test_printParseZoneTokyo() {
    assertEquals("2007-03-04 12:30 Asia/Tokyo", withZone.print(in("Asia/Tokyo")));
    assertEquals(in("Asia/Tokyo"), withZone.parseDateTime("2007-03-04 12:30 Asia/Tokyo"));
  }

  public void test_parseZoneParis() {
    assertEquals(in("Europe/Paris"), withZone.parseDateTime("2007-03-04 12:30 Europe/Paris"));
  }

  public void test_parseOffset() {
    DateTimeFormatter formatter = DateTimeFormat.forPattern("yyyy-MM-dd HH:mm ZZ");
    assertEquals(in("Asia/Tokyo").getMillis(), formatter.parseMillis("2007-03-04 12:30 +09:00"));
  }

  public void test_printParseZoneDawsonCreek() {
    assertEquals(
        "2007-03-04 12:30 America/Dawson_Creek", withZone.print(in("America/Dawson_Creek")));
    assertEquals(
        in("America/Dawson_Creek"),
        withZone.parseDateTime("2007-03-04 12:30 America/Dawson_Creek"));
  }

  private static DateTime in(String zone) {
    return new DateTime(2007, 3, 4, 12, 30, 0, DateTimeZone.forID(zone));
  }
}
