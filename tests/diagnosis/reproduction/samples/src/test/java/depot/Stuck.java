package depot;

import static org.junit.jupiter.api.Assertions.*;

import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import org.junit.jupiter.api.*;

/** The build does not run these, since the name of the class does not end in Test. */
class Stuck {
  final Dock north = new Dock();
  final Dock south = new Dock();

  // deadlock: worker-0 and worker-1 each hold a lock that another wants
  @Test void movesBothWays() throws Exception {
    DockTest.together(() -> north.moveTo(south, () -> {}), () -> south.moveTo(north, () -> {}));
  }

  // deadlock: worker-0 and worker-1 each hold a lock that another wants
  @Test void pairsBothWays() throws Exception {
    DockTest.together(() -> north.pairWith(south), () -> south.pairWith(north));
  }

  // deadlock: worker-0 and worker-1 each hold a lock that another wants
  @Test void meetsHalfWay() throws Exception {
    Phaser both = new Phaser(2);
    DockTest.together(() -> north.moveTo(south, both::arriveAndAwaitAdvance), () -> south.moveTo(north, both::arriveAndAwaitAdvance));
  }

  // hang: the loop
  @Test void countsBoxes() { assertEquals(3, Parcels.boxes(23)); }

  // race: Dock.scanned
  @Test void countsManyScans() throws Exception {
    Runnable scans = () -> {
      for (int i = 0; i < 20_000_000; i++) north.scan();
    };
    DockTest.together(scans, scans);
    assertEquals(40_000_000, north.scanned());
  }
}
