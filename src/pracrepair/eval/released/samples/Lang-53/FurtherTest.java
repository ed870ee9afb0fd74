package org.apache.commons.lang.time;

import static org.junit.Assert.assertEquals;

import java.time.Instant;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void everyTimeIsRoundedToTheNearestSecondAndMinute() {
    long hour = at(8, 0, 0).getTime();
    for (long offset = 0; offset < 3600000; offset += 7250) {
      Date date = new Date(hour + offset);
      assertEquals(
          hour + (offset + 500) / 1000 * 1000, DateUtils.round(date, Calendar.SECOND).getTime());
      assertEquals(
          hour + (offset + 30000) / 60000 * 60000,
          DateUtils.round(date, Calendar.MINUTE).getTime());
    }
  }

  @Test
  public void truncatingIsUntouched() {
    Date date = new Date(at(8, 8, 50).getTime() + 600);
    assertEquals(at(8, 8, 50), DateUtils.truncate(date, Calendar.SECOND));
    assertEquals(at(8, 8, 0), DateUtils.truncate(date, Calendar.MINUTE));
    assertEquals(at(8, 0, 0), DateUtils.truncate(date, Calendar.HOUR_OF_DAY));
  }

  @Test
  public void truncatingStaysInTheFirstOfTwoEqualHours() {
    Date date = Date.from(Instant.parse("2007-11-04T08:10:20.300Z"));
    assertEquals(
        Instant.parse("2007-11-04T08:10:00Z"),
        DateUtils.truncate(date, Calendar.MINUTE).toInstant());
    assertEquals(
        Instant.parse("2007-11-04T08:00:00Z"),
        DateUtils.truncate(date, Calendar.HOUR_OF_DAY).toInstant());
  }

  private static Date at(int hour, int minute, int second) {
    return new GregorianCalendar(2007, Calendar.JULY, 2, hour, minute, second).getTime();
  }
}
