package org.joda.time;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.junit.Test;

public class FurtherTest {
  @Test
  public void anOverlapGivesSummerTimeInEveryZone() {
    assertEquals("2011-10-30T01:59:00.000+01:00", built("Europe/Lisbon", 10, 30, 1, 59));
    assertEquals("2011-10-30T01:00:00.000+01:00", built("Europe/Dublin", 10, 30, 1, 0));
    assertEquals("2011-10-30T03:30:00.000+03:00", built("Europe/Athens", 10, 30, 3, 30));
    assertEquals("2011-11-06T01:30:00.000-05:00", built("America/Chicago", 11, 6, 1, 30));
    assertEquals("2011-10-30T00:30:00.000Z", built("Atlantic/Azores", 10, 30, 0, 30));
  }

  @Test
  public void timesBesideTheOverlapAreUntouched() {
    assertEquals("2011-10-30T00:59:00.000+01:00", built("Europe/London", 10, 30, 0, 59));
    assertEquals("2011-10-30T02:00:00.000Z", built("Europe/London", 10, 30, 2, 0));
    assertEquals("2011-11-06T02:00:00.000-06:00", built("America/Chicago", 11, 6, 2, 0));
  }

  @Test
  public void theGapIsStillRefused() {
    assertThrows(IllegalArgumentException.class, () -> built("Europe/London", 3, 27, 1, 30));
    assertEquals("2011-03-27T02:00:00.000+01:00", built("Europe/London", 3, 27, 2, 0));
  }

  private static String built(String zone, int month, int day, int hour, int minute) {
    return new DateTime(2011, month, day, hour, minute, DateTimeZone.forID(zone)).toString();
  }
}
