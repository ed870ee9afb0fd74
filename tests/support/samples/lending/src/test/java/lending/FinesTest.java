package lending;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class FinesTest {
  @Test
  void beginsAfterTwoWeeks() {
    assertEquals(0, new Fines(5).after(14));
    assertEquals(5, new Fines(5).after(15));
  }
}
