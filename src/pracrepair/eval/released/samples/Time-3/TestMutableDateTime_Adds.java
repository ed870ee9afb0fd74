package org.joda.time;

import junit.framework.TestCase;

public class TestMutableDateTime_Adds extends TestCase {
  private static final DateTimeZone BERLIN = DateTimeZone.forID("Europe/Berlin");

  private final MutableDateTime summer = new MutableDateTime(2011, 6, 9, 5, 6, 7, 0, BERLIN);

  public void testAddYears_int() {
    summer.addYears(8);
    assertEquals("2019-06-09T05:06:07.000+02:00", summer.toString());
  }

  public void testAddMonths_int() {
    summer.addMonths(6);
    assertEquals("2011-12-09T05:06:07.000+01:00", summer.toString());
  }

  public void testAddDays_int() {
    summer.addDays(22);
    assertEquals("2011-07-01T05:06:07.000+02:00", summer.toString());
  }

  public void testAdd_DurationFieldType_int() {
    summer.add(DurationFieldType.weeks(), 2);
    assertEquals("2011-06-23T05:06:07.000+02:00", summer.toString());
  }

  public void testAddYears_int_dstOverlapSummer_addZero() {
    MutableDateTime test = new MutableDateTime(2011, 10, 30, 2, 30, 0, 0, BERLIN);
    test.addYears(0);
    assertEquals("2011-10-30T02:30:00.000+02:00", test.toString());
  }

  public void testAddYears_int_dstOverlapWinter_addZero() {
    MutableDateTime test = new MutableDateTime(2011, 10, 30, 2, 30, 0, 0, BERLIN);
    test.addHours(1);
    assertEquals("2011-10-30T02:30:00.000+01:00", test.toString());
    test.addYears(0);
    assertEquals("2011-10-30T02:30:00.000+01:00", test.toString());
  }
}
