package depot;

import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

public class Dock {
  private int scanned;
  private Object printer;
  private final Map<String, Integer> stock = new ConcurrentHashMap<>();
  private final List<String> log = new ArrayList<>();
  private int free = 1;
  private final Lock gate = new ReentrantLock();
  public final AtomicInteger printers = new AtomicInteger();
  public volatile boolean shipped;

  public void scan() {
    scanned++; // blamed by countsEveryScan, countsManyScans
  }

  public synchronized void scanSafely() {
    scanned++;
  }

  public int scanned() {
    return scanned;
  }

  public void print() {
    if (printer == null) {
      printers.incrementAndGet();
      printer = new Object(); // blamed by startsOnePrinter
    }
  }

  public void add(String item) {
    int before = stock.getOrDefault(item, 0);
    stock.put(item, before + 1); // blamed by addsToTheStock
  }

  public int stockOf(String item) {
    return stock.get(item);
  }

  public void note(String line) {
    log.add(line); // blamed by logsEveryLine
  }

  public int lines() {
    return log.size();
  }

  public synchronized int free() {
    return free;
  }

  public synchronized void take() {
    free--;
  }

  public void reserve() {
    if (free() > 0) {
      take(); // blamed by reservesTheLastBayOnce
    }
  }

  public void moveTo(Dock other, Runnable meanwhile) {
    synchronized (this) {
      meanwhile.run();
      synchronized (other) { // blamed by movesBothWays, meetsHalfWay
        other.free++;
      }
    }
  }

  public void pairWith(Dock other) {
    gate.lock();
    other.gate.lock(); // blamed by pairsBothWays
    other.gate.unlock();
    gate.unlock();
  }

  public CompletableFuture<Void> ship() {
    return CompletableFuture.runAsync(() -> shipped = true, task -> new Thread(task).start());
  }
}
