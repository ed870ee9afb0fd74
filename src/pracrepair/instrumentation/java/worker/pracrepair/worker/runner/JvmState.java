package pracrepair.worker.runner;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.security.Provider;
import java.security.Security;
import java.sql.Driver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TimeZone;

/** What a run can leave behind outside its class loader: we put it back, or give up the JVM. */
final class JvmState {
  private static final int IDLE_THREADS = 32;
  private static final long WIND_DOWN_MILLIS = 50;
  private static final long HEAP_BYTES = 320L << 20;
  private static final long CLASS_BYTES = 192L << 20;

  static volatile boolean usesDrivers;
  private static volatile PrintStream out;

  private final TimeZone zone = TimeZone.getDefault();
  private final Locale locale = Locale.getDefault();
  private final Locale display = Locale.getDefault(Locale.Category.DISPLAY);
  private final Locale format = Locale.getDefault(Locale.Category.FORMAT);
  private final Properties live = System.getProperties();
  private final Properties properties = (Properties) live.clone();
  private final InputStream in = System.in;
  private final Provider[] providers = Security.getProviders();
  private final List<Thread> threads = otherThreads();

  void restore() {
    // The object stays the same, since a context that is kept looks into it.
    live.keySet().retainAll(properties.keySet());
    live.putAll(properties);
    System.setProperties(live);
    TimeZone.setDefault(zone);
    Locale.setDefault(locale);
    Locale.setDefault(Locale.Category.DISPLAY, display);
    Locale.setDefault(Locale.Category.FORMAT, format);
    Thread.setDefaultUncaughtExceptionHandler(null);
    System.setIn(in);
    out = new PrintStream(new Discard());
    System.setOut(out);
    System.setErr(new PrintStream(new Discard()));
  }

  /** Whether a test has replaced the standard output. */
  static boolean isCaptured() {
    return System.out != out;
  }

  /** DriverManager looks for drivers once in a JVM, and those serve only their own class loader. */
  static void registerDrivers(ClassLoader loader) {
    try {
      if (usesDrivers) {
        ServiceLoader.load(Driver.class, loader).forEach(registersItself -> {});
      }
    } catch (ServiceConfigurationError | LinkageError broken) {
      // DriverManager, too, stops at a broken driver and says nothing.
    }
  }

  boolean isSpoiled() throws InterruptedException {
    List<Thread> left = otherThreads();
    left.removeAll(threads);
    for (Thread thread : left) {
      // The JDK's own pools leave idle daemons, which do no harm.
      if (!thread.isDaemon() || thread.getState() == Thread.State.RUNNABLE) {
        thread.join(WIND_DOWN_MILLIS);
        if (thread.isAlive()
            && (!thread.isDaemon() || thread.getState() == Thread.State.RUNNABLE)) {
          return true;
        }
      }
    }
    return left.size() > IDLE_THREADS
        || isReconfigured()
        || Runtime.getRuntime().totalMemory() > HEAP_BYTES
        || ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() > CLASS_BYTES;
  }

  /** Whether a setting has changed that cannot be put back. */
  boolean isReconfigured() {
    return System.getSecurityManager() != null
        || !Arrays.equals(providers, Security.getProviders());
  }

  /** The threads of this thread's group and below, where the tests' threads are. */
  static List<Thread> otherThreads() {
    Thread[] all = new Thread[Thread.activeCount() + 16];
    List<Thread> others = new ArrayList<>(Arrays.asList(all).subList(0, Thread.enumerate(all)));
    others.remove(Thread.currentThread());
    return others;
  }

  private static final class Discard extends OutputStream {
    @Override
    public void write(int value) {}

    @Override
    public void write(byte[] values, int start, int count) {}
  }
}
