package com.google.gson.internal.bind.util;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.text.ParseException;
import java.text.ParsePosition;
import java.time.Instant;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void anOffsetMayBeHoursAlone() throws Exception {
    assertEquals(Instant.parse("2016-03-01T07:00:00Z"), read("2016-03-01T12:00:00+05"));
    assertEquals(Instant.parse("2016-03-01T23:00:00Z"), read("2016-03-01T12:00:00-11"));
    assertEquals(Instant.parse("2016-03-01T12:00:00Z"), read("2016-03-01T12:00:00+00"));
  }

  @Test
  public void anOffsetMayHaveMinutes() throws Exception {
    assertEquals(Instant.parse("2016-03-01T06:30:00Z"), read("2016-03-01T12:00:00+05:30"));
    assertEquals(Instant.parse("2016-03-01T15:30:00Z"), read("2016-03-01T12:00:00-0330"));
  }

  @Test
  public void aMalformedOffsetIsRefused() {
    for (String offset : new String[] {"+xx", "+25", "+01:99", "+01:00x"}) {
      assertThrows(offset, ParseException.class, () -> read("2016-03-01T12:00:00" + offset));
    }
  }

  private static Instant read(String text) throws ParseException {
    return ISO8601Utils.parse(text, new ParsePosition(0)).toInstant();
  }
}
