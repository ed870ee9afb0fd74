package depot;

import static org.junit.jupiter.api.Assertions.*;

import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import org.junit.jupiter.api.*;

class SaleTest {
  @Test void halvesPrices() {
    Settings.discount(50);
    assertEquals(50, Settings.price(100));
  }

  @Test void staysPositive() { assertTrue(Settings.price(100) > 0); }
}
