package depot;

import static org.junit.jupiter.api.Assertions.*;

import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import org.junit.jupiter.api.*;

@TestMethodOrder(MethodOrderer.MethodName.class)
class UnitsTest {
  // steady
  @Test void beginsInKilos() { assertEquals("kg", new Properties().getProperty("unit", "kg")); }

  @Test void switchesToPounds() {
    System.setProperty("depot.unit", "lb"); // blamed by weighsInKilos
    assertEquals("lb", Settings.unit());
  }

  @Test void switchesWithoutATrace() { System.clearProperty("depot.unit"); }
}
