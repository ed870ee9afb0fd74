package org.apache.commons.lang.time;

import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import junit.framework.TestCase;

public class DateUtilsTest extends TestCase {
  public void testIsSameDay() {
    assertTrue(DateUtils.isSameDay(at(0, 0, 0), at(23, 59, 59)));
  }

  public void testAddMinutes() {
    assertEquals(at(9, 5, 0), DateUtils.addMinutes(at(8, 55, 0), 10));
  }

  public void testTruncate() {
    assertEquals(at(8, 8, 0), DateUtils.truncate(at(8, 8, 50), Calendar.MINUTE));
    assertEquals(at(0, 0, 0), DateUtils.truncate(at(8, 8, 50), Calendar.DATE));
  }

  public void testRoundToTheHour() {
    assertEquals(at(8, 0, 0), DateUtils.round(at(8, 20, 10), Calendar.HOUR_OF_DAY));
    assertEquals(at(9, 0, 0), DateUtils.round(at(8, 40, 10), Calendar.HOUR_OF_DAY));
  }

  public void testRoundDownToTheMinute() {
    assertEquals(at(8, 8, 0), DateUtils.round(at(8, 8, 20), Calendar.MINUTE));
  }

  public void testRoundLang346() {
    assertEquals(
        "Minute Round Up Failed", at(8, 9, 0), DateUtils.round(at(8, 8, 50), Calendar.MINUTE));
  }

  private static Date at(int hour, int minute, int second) {
    return new GregorianCalendar(2007, Calendar.JULY, 2, hour, minute, second).getTime();
  }
}
