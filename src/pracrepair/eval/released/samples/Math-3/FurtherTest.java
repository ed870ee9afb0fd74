package org.apache.commons.math3.util;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.util.Random;
import org.apache.commons.math3.exception.DimensionMismatchException;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void oneElementGivesTheProduct() {
    Random random = new Random(1);
    for (int i = 0; i < 100; i++) {
      double a = random.nextGaussian();
      double b = random.nextGaussian() * 1e6;
      assertEquals(
          a * b, MathArrays.linearCombination(new double[] {a}, new double[] {b}), Math.ulp(a * b));
    }
  }

  @Test
  public void longerArraysKeepTheirAccuracy() {
    assertEquals(11, MathArrays.linearCombination(new double[] {1, 2}, new double[] {3, 4}), 0);
    assertEquals(
        1, MathArrays.linearCombination(new double[] {1e16, 1, -1e16}, new double[] {1, 1, 1}), 0);
    double tiny = Math.scalb(1.0, -30);
    double[] a = {1 + tiny, -1};
    assertEquals(-tiny * tiny, MathArrays.linearCombination(a, new double[] {1 - tiny, 1}), 0);
  }

  @Test
  public void unequalLengthsAreRefused() {
    assertThrows(
        DimensionMismatchException.class,
        () -> MathArrays.linearCombination(new double[1], new double[2]));
  }
}
