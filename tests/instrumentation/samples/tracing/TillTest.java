package demo;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class TillTest {
  private static Till till(int years, int... prices) {
    Till till = new Till();
    till.join(years);
    for (int price : prices) {
      till.add(price);
    }
    return till;
  }

  @Test
  void hundred() {
    Till till = till(3, 10, 20, 30, 40, 100);
    assertEquals(180, till.total());
  }

  @Test
  void ninety() {
    assertEquals(171, till(3, 10, 20, 30, 40, 90).total());
  }

  @Test
  void empty() {
    assertEquals(0, till(0).total());
  }
}
