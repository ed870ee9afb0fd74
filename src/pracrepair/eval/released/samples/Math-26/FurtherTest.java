package org.apache.commons.math3.fraction;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.junit.Test;

public class FurtherTest {
  @Test
  public void valuesBeyondTheRangeOfIntAreRefused() {
    for (double value : new double[] {3e9, -3e9, -2147483650.0, -1e15}) {
      assertThrows(FractionConversionException.class, () -> new Fraction(value));
    }
  }

  @Test
  public void numeratorsBeyondTheRangeOfIntAreRefused() {
    for (double value : new double[] {1500000000.5, -1500000000.5, -900000000.25}) {
      assertThrows(FractionConversionException.class, () -> new Fraction(value));
    }
  }

  @Test
  public void ordinaryNegativeValuesAreConverted() {
    assertEquals(new Fraction(-3, 4), new Fraction(-0.75));
    assertEquals(new Fraction(-2000000000, 1), new Fraction(-2e9));
    assertEquals(new Fraction(-2000000001, 2), new Fraction(-1000000000.5));
    assertEquals(new Fraction(-22, 7), new Fraction(-Math.PI, 10));
  }
}
