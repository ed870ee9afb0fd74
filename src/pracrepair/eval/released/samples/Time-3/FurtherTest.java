package org.joda.time;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.junit.Test;

public class FurtherTest {
  @Test
  public void addingNothingInAnyUnitKeepsTheLaterOfTwoEqualHours() {
    MutableDateTime time = secondHalfPastOne();
    long before = time.getMillis();
    time.addYears(0);
    time.addWeekyears(0);
    time.addMonths(0);
    time.addWeeks(0);
    time.addDays(0);
    time.add(DurationFieldType.days(), 0);
    assertEquals(before, time.getMillis());
  }

  @Test
  public void positiveAndNegativeAmountsAreStillAdded() {
    MutableDateTime time = secondHalfPastOne();
    time.addYears(-1);
    assertEquals("2010-11-06T01:30:00.000-04:00", time.toString());
    time.addYears(1);
    time.addMonths(-1);
    time.addDays(-1);
    time.addWeeks(1);
    assertEquals("2011-10-12T01:30:00.000-04:00", time.toString());
  }

  @Test
  public void aMissingFieldIsStillRefused() {
    assertThrows(
        IllegalArgumentException.class, () -> secondHalfPastOne().add((DurationFieldType) null, 0));
  }

  private static MutableDateTime secondHalfPastOne() {
    return new MutableDateTime("2011-11-06T06:30:00Z", DateTimeZone.forID("America/New_York"));
  }
}
