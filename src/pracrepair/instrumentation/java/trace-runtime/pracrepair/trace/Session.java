package pracrepair.trace;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import pracrepair.boot.TestEvents;
import pracrepair.values.Renderer;

/** Gives each test a recording, whichever thread its code runs on. */
public final class Session implements TestEvents.Listener, Runnable {
  private static final long SAVE_MILLISECONDS = 250;

  static volatile Recording current;
  static int headEvents;
  private static volatile Thread idleSaver;

  private final File folder;
  private final String wantedCase;
  private final List<Recording> open = new ArrayList<>();
  private final Set<String> seen = new HashSet<>();
  private final Set<String> seenToFail = new HashSet<>();
  private int recordings;
  private Thread saver;
  private Thread atExit;

  private Session(File folder, String wantedCase) {
    this.folder = folder;
    this.wantedCase = wantedCase;
  }

  public static void start(Properties settings, Instrumentation instrumentation, File folder) {
    headEvents = Integer.parseInt(settings.getProperty("events"));
    Renderer.configure(settings, instrumentation);
    // A class that is first initialised with the stack nearly full would be broken for good.
    Renderer.render(new Object[] {new StackOverflowError(), new ArrayList<>(), 0.5}, false);

    final Session session = new Session(folder, settings.getProperty("case"));
    session.started("", "");
    TestEvents.listen(session);
    // In the topmost group, where tests that count their threads do not look.
    ThreadGroup group = Thread.currentThread().getThreadGroup().getParent();
    session.saver = new Thread(group, session, "pracrepair-trace");
    session.saver.setDaemon(true);
    idleSaver = session.saver;
    session.atExit = new Thread(group, session::saveTails, "pracrepair-trace-exit");
    Runtime.getRuntime().addShutdownHook(session.atExit);
  }

  /** Called once a head file is full: most runs never need the thread. */
  static void startSaving() {
    if (idleSaver != null) {
      synchronized (Session.class) {
        Thread saver = idleSaver;
        idleSaver = null;
        if (saver != null) {
          saver.start();
        }
      }
    }
  }

  @Override
  public synchronized void started(String id, String label) {
    try {
      current = new Recording(folder, recordings++, id, label == null ? "" : label);
      open.add(current);
    } catch (IOException unwritable) {
      throw new UncheckedIOException(unwritable);
    }
  }

  @Override
  public synchronized void finished(String id, String label, Throwable failure) {
    int index = open.size() - 1;
    while (index > 0 && !open.get(index).id.equals(id)) {
      index--;
    }
    if (index == 0) {
      return;
    }
    Recording recording = open.remove(index);
    current = open.get(open.size() - 1);
    // Of a parameterized test's cases: the first, the first to fail and the one asked for.
    boolean first = seen.add(id);
    boolean firstFailure = failure != null && seenToFail.add(id);
    boolean wanted = !wantedCase.isEmpty() && wantedCase.equals(recording.label);
    try {
      recording.close(failure != null, first || firstFailure || wanted);
    } catch (IOException unwritable) {
      throw new UncheckedIOException(unwritable);
    }
  }

  @Override
  public synchronized void runEnded() {
    current = null;
    idleSaver = null;
    saver.interrupt();
    Runtime.getRuntime().removeShutdownHook(atExit);
    try {
      for (Recording recording : open) {
        recording.close(false, true);
      }
    } catch (IOException unwritable) {
      throw new UncheckedIOException(unwritable);
    }
    open.clear();
  }

  @Override
  public void run() {
    try {
      while (true) {
        Thread.sleep(SAVE_MILLISECONDS);
        saveTails();
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void saveTails() {
    try {
      for (Recording recording : open) {
        recording.saveTail();
      }
    } catch (IOException unwritable) {
      throw new UncheckedIOException(unwritable);
    }
  }
}
