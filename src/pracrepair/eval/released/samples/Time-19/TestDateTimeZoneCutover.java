package org.joda.time;

import junit.framework.TestCase;

public class TestDateTimeZoneCutover extends TestCase {
  public void testDateTimeCreation_londonWinter() {
    assertEquals("2011-12-01T12:00:00.000Z", built("Europe/London", 12, 1, 12, 0));
  }

  public void testDateTimeCreation_londonSummer() {
    assertEquals("2011-07-01T12:00:00.000+01:00", built("Europe/London", 7, 1, 12, 0));
  }

  public void testDateTimeCreation_parisOverlap() {
    assertEquals("2011-10-30T02:15:00.000+02:00", built("Europe/Paris", 10, 30, 2, 15));
  }

  public void testDateTimeCreation_newYorkOverlap() {
    assertEquals("2011-11-06T01:15:00.000-04:00", built("America/New_York", 11, 6, 1, 15));
  }

  public void testDateTimeCreation_gap() {
    try {
      built("Europe/Paris", 3, 27, 2, 30);
      fail("That time does not exist");
    } catch (IllegalArgumentException expected) {
      assertTrue(expected.getMessage().contains("transition"));
    }
  }

  public void testDateTimeCreation_london() {
    DateTime base = new DateTime(2011, 10, 30, 1, 15, DateTimeZone.forID("Europe/London"));
    assertEquals("2011-10-30T01:15:00.000+01:00", base.toString());
    assertEquals("2011-10-30T01:15:00.000Z", base.plusHours(1).toString());
  }

  private static String built(String zone, int month, int day, int hour, int minute) {
    return new DateTime(2011, month, day, hour, minute, DateTimeZone.forID(zone)).toString();
  }
}
