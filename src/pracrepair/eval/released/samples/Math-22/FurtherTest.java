package org.apache.commons.math3.distribution;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class FurtherTest {
  @Test
  public void theFDistributionExcludesItsBounds() {
    FDistribution distribution = new FDistribution(1, 9);
    assertFalse(distribution.isSupportLowerBoundInclusive());
    assertFalse(distribution.isSupportUpperBoundInclusive());
    assertEquals(0, distribution.getSupportLowerBound(), 0);
    assertTrue(distribution.isSupportConnected());
  }

  @Test
  public void theUniformDistributionIncludesItsBounds() {
    UniformRealDistribution distribution = new UniformRealDistribution(2, 6);
    assertTrue(distribution.isSupportLowerBoundInclusive());
    assertTrue(distribution.isSupportUpperBoundInclusive());
    assertEquals(6, distribution.getSupportUpperBound(), 0);
  }

  @Test
  public void densitiesAreUntouched() {
    assertEquals(0.25, new UniformRealDistribution(2, 6).density(6), 0);
    assertEquals(0.25, new FDistribution(2, 2).density(1), 1e-12);
  }
}
