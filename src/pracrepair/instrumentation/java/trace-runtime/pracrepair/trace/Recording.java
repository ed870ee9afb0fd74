package pracrepair.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import pracrepair.json.Json;

/**
 * The events of one execution of one test. The first ones go straight to the head file, so that a
 * halt or a kill loses none. Of the rest only the last are kept, and saved to the tail file often.
 */
final class Recording {
  private static final int TAIL_EVENTS = 1000;
  private static final int HEAD_CHARACTERS = 8 << 20;
  private static final int CALLERS = 200;

  /** Reading objects is what makes tracing slow, so a long run stops doing it. */
  private static final long RENDERED_EVENTS = 100_000;

  private static final long RENDERED_CHARACTERS = 48 << 20;
  private static final int LATE_EXCEPTIONS = 200;

  final String id;
  final String label;
  int lost;

  private final File headFile;
  private final File tailFile;
  private final OutputStream head;
  private final EventWriter writer = new EventWriter();
  private final Map<String, long[]> invocations = new HashMap<>();
  private final ArrayDeque<Event> tail = new ArrayDeque<>();
  private final Object saving = new Object();
  private long frames;
  private long events;
  private long headCharacters;
  private long renderedCharacters;
  private int lateExceptions;
  private long dropped;
  private long savedAt;
  private boolean lineLost;
  private boolean closed;

  Recording(File folder, int index, String id, String label) throws IOException {
    this.id = id;
    this.label = label;
    headFile = new File(folder, index + ".head");
    tailFile = new File(folder, index + ".tail");
    head = new FileOutputStream(headFile);
    StringBuilder line = Json.quote(id, new StringBuilder()).append('\t');
    head.write(Json.quote(label, line).append('\n').toString().getBytes(UTF_8));
  }

  Frame open(String key, int scope, ThreadState thread) {
    // A lambda is no invocation of its method. It takes the number of the latest one.
    boolean isLambda = key.startsWith("+");
    String method = isLambda ? key.substring(1) : key;
    Frame frame = new Frame(this, thread, method, scope);
    synchronized (this) {
      long[] count = invocations.get(method);
      if (count == null) {
        count = new long[1];
        invocations.put(method, count);
      }
      frame.number = isLambda ? Math.max(1, count[0]) : ++count[0];
      frame.id = ++frames;
    }
    if (scope >= 0 && !isLambda && frame.number <= CALLERS) {
      frame.findCaller();
    }
    return frame;
  }

  void add(Frame frame, char kind, int number, String names, Object[] values) {
    int characters = 0;
    if (values != null && !mayRender(kind)) {
      Variables.keepScalars(values);
    } else if (values != null) {
      frame.thread.observing = true;
      try {
        characters = Variables.named(names).render(values);
      } finally {
        frame.thread.observing = false;
      }
    }
    store(new Event(frame, kind, number, names, values), characters);
  }

  /** Unsynchronized: the limits need not be exact. */
  private boolean mayRender(char kind) {
    return events < RENDERED_EVENTS && renderedCharacters < RENDERED_CHARACTERS
        || (kind == 'X' || kind == 'T') && lateExceptions++ < LATE_EXCEPTIONS;
  }

  private synchronized void store(Event event, int characters) {
    if (closed) {
      return;
    }
    renderedCharacters += characters;
    if (++events <= Session.headEvents && headCharacters < HEAD_CHARACTERS) {
      if (lineLost) {
        writer.forget();
      }
      lineLost = true;
      write(writer.line(event));
      lineLost = false;
      return;
    }
    if (tail.size() == TAIL_EVENTS) {
      tail.removeFirst();
      dropped++;
    }
    tail.addLast(event);
    Session.startSaving();
  }

  private void write(String text) {
    try {
      head.write(text.getBytes(UTF_8));
      headCharacters += text.length();
    } catch (IOException diskFull) {
      // The reader misses the closing line, and reports it.
      closed = true;
    }
  }

  void saveTail() throws IOException {
    synchronized (saving) {
      Event[] last;
      StringBuilder text = new StringBuilder();
      synchronized (this) {
        if (tail.isEmpty() || savedAt == events) {
          return;
        }
        savedAt = events;
        last = tail.toArray(new Event[0]);
        text.append("D\t0\t").append(dropped).append('\n');
      }
      EventWriter afresh = new EventWriter();
      for (Event event : last) {
        text.append(afresh.line(event));
      }
      File partial = new File(tailFile + ".partial");
      try (OutputStream out = new FileOutputStream(partial)) {
        out.write(text.toString().getBytes(UTF_8));
      }
      Files.move(partial.toPath(), tailFile.toPath(), StandardCopyOption.ATOMIC_MOVE);
    }
  }

  void close(boolean failed, boolean keep) throws IOException {
    saveTail();
    synchronized (this) {
      if (!closed) {
        write("Z\t" + (failed ? 1 : 0) + "\t" + lost + "\n");
      }
      closed = true;
      tail.clear();
      head.close();
    }
    if (!keep) {
      Files.deleteIfExists(headFile.toPath());
      Files.deleteIfExists(tailFile.toPath());
    }
  }
}
