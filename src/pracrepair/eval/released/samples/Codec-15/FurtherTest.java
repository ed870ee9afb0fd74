package org.apache.commons.codec.language;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class FurtherTest {
  private final Soundex soundex = new Soundex();

  @Test
  public void aRunOfHAndWHidesNoConsonant() {
    assertEquals("A100", soundex.encode("ahwb"));
    assertEquals("B200", soundex.encode("bwhs"));
    assertEquals("M430", soundex.encode("mahhlt"));
  }

  @Test
  public void aRunOfHAndWStillJoinsEqualCodes() {
    assertEquals("B000", soundex.encode("bhwp"));
    assertEquals("A260", soundex.encode("aswhhcr"));
  }

  @Test
  public void oneHOrWJoinsEqualCodes() {
    assertEquals("A261", soundex.encode("Ashcraft"));
    assertEquals("B312", soundex.encode("Boothdavis"));
  }

  @Test
  public void aVowelSeparatesEqualCodes() {
    assertEquals("T522", soundex.encode("Tymczak"));
    assertEquals("B100", soundex.encode("bahp"));
  }

  @Test
  public void aNameMayStartWithHAndW() {
    assertEquals("W600", soundex.encode("whr"));
  }
}
