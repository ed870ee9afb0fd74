package org.joda.time.format;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.junit.Test;

public class FurtherTest {
  private final DateTimeFormatter formatter = DateTimeFormat.forPattern("ZZZ yyyy");

  @Test
  public void everyZoneIsReadBeforeOtherText() {
    for (String id : DateTimeZone.getAvailableIDs()) {
      DateTime parsed = formatter.parseDateTime(id + " 2007");
      assertEquals(DateTimeZone.forID(id), parsed.getZone());
      assertEquals(2007, parsed.getYear());
    }
  }

  @Test
  public void anUnknownZoneIsRefused() {
    assertThrows(
        IllegalArgumentException.class, () -> formatter.parseDateTime("Mars/Olympus 2007"));
    assertThrows(
        IllegalArgumentException.class, () -> formatter.parseDateTime("America/Dawson_Lake 2007"));
  }
}
