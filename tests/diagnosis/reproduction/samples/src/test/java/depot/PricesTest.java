package depot;

import static org.junit.jupiter.api.Assertions.*;

import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import org.junit.jupiter.api.*;

class PricesTest {
  // order: SaleTest#halvesPrices, which leaves Settings.discount at 50
  @Test void chargesFullPrice() { assertEquals(100, Settings.price(100)); }

  // order: UnitsTest#switchesToPounds, which leaves the system property depot.unit changed
  @Test void weighsInKilos() { assertEquals("kg", Settings.unit()); }
}
