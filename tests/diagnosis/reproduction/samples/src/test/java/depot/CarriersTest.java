package depot;

import static org.junit.jupiter.api.Assertions.*;

import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import org.junit.jupiter.api.*;

class CarriersTest {
  // order: CarriersTest#takesACarrier, which leaves Settings.CARRIERS with 1 element
  @Test void startsWithNoCarrier() { assertEquals(0, Settings.carriers()); }

  @Test void takesACarrier() { Settings.addCarrier("rail"); }

  @Test void opens() { Settings.open("north"); }

  // order: it needs CarriersTest#opens
  @Test void namesItsWarehouse() { assertEquals("north", Settings.warehouse()); }
}
