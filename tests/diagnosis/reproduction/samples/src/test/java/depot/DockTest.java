package depot;

import static org.junit.jupiter.api.Assertions.*;

import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import org.junit.jupiter.api.*;

class DockTest {
  final Dock dock = new Dock();

  static void together(Runnable... tasks) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (Runnable task : tasks) threads.add(new Thread(task, "worker-" + threads.size()));
    for (Thread thread : threads) thread.setDaemon(true);
    for (Thread thread : threads) thread.start();
    for (Thread thread : threads) thread.join();
  }

  // race: Dock.scanned
  @Test void countsEveryScan() throws Exception {
    together(dock::scan, dock::scan);
    assertEquals(2, dock.scanned());
  }

  // race: Dock.printer
  @Test void startsOnePrinter() throws Exception {
    together(dock::print, dock::print);
    assertEquals(1, dock.printers.get());
  }

  // race: ConcurrentHashMap.put
  @Test void addsToTheStock() throws Exception {
    together(() -> dock.add("nail"), () -> dock.add("nail"));
    assertEquals(2, dock.stockOf("nail"));
  }

  // race: ArrayList.add
  @Test void logsEveryLine() throws Exception {
    together(() -> dock.note("in"), () -> dock.note("out"));
    assertEquals(2, dock.lines());
  }

  // race: the lock of the Dock
  @Test void reservesTheLastBayOnce() throws Exception {
    together(dock::reserve, dock::reserve);
    assertEquals(0, dock.free());
  }

  // wait: the sleep of 200 ms
  @Test void shipsSoon() throws Exception {
    dock.ship();
    Thread.sleep(200); // blamed by shipsSoon
    assertTrue(dock.shipped);
  }

  // wait: the time limit of 300 ms
  @Test void shipsInTime() throws Exception {
    dock.ship().get(300, TimeUnit.MILLISECONDS); // blamed by shipsInTime
  }

  // wait: the time limit of the test
  @Test @Timeout(value = 250, unit = TimeUnit.MILLISECONDS) void isFreeInNoTime() { assertEquals(1, dock.free()); } // blamed by isFreeInNoTime

  // steady
  @Test void ships() throws Exception {
    dock.ship().get(2, TimeUnit.SECONDS);
    assertTrue(dock.shipped);
  }

  // steady
  @Test @Timeout(2) void shipsWhilePolled() throws Exception {
    dock.ship();
    while (!dock.shipped) TimeUnit.MILLISECONDS.sleep(5);
  }

  // steady
  @Test void countsEverySafeScan() throws Exception {
    together(dock::scanSafely, dock::scanSafely);
    assertEquals(2, dock.scanned());
  }
}
