package pracrepair.coverage;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import pracrepair.boot.TestEvents;

/**
 * Per-test line coverage. A probe is one store into {@link #HITS}; the array is emptied whenever
 * the credit passes to another test, class or class initializer.
 *
 * <p>Each record is a line: kind, name, then {@code file:hexadecimal line mask} pairs. Records of
 * the same name add up.
 */
public final class Lines {
  /** Final, so that compiled probes need no load and no range check. */
  public static final byte[] HITS = new byte[Slots.productionEnd()];

  private static final ByteBuffer WORDS = ByteBuffer.wrap(HITS).order(ByteOrder.nativeOrder());
  private static final Deque<Initializer> INITIALIZERS = new ArrayDeque<>();
  private static final Map<Integer, BitSet> UNWRITTEN = new TreeMap<>();
  private static String classInSetUp;
  private static Writer out;

  private static final class Initializer {
    final int file;
    final Map<Integer, BitSet> lines = new TreeMap<>();

    Initializer(int file) {
      this.file = file;
    }
  }

  private Lines() {}

  public static synchronized void start(File folder) throws IOException {
    out = Files.newBufferedWriter(File.createTempFile("jvm", ".lines", folder).toPath());
    TestEvents.listen(
        new TestEvents.Listener() {
          @Override
          public void started(String id, String label) {
            begin(id);
          }

          @Override
          public void finished(String id, String label, Throwable failure) {
            end(id);
          }

          @Override
          public void runEnded() {
            try {
              out.close();
            } catch (IOException error) {
              throw new UncheckedIOException(error);
            }
          }
        });
  }

  public static synchronized void initializing(int file) {
    collect();
    INITIALIZERS.push(new Initializer(file));
  }

  public static synchronized void initialized(int file) {
    collect();
    // Those above it ended with an exception.
    for (Initializer top; (top = INITIALIZERS.poll()) != null; ) {
      write("initializer", String.valueOf(top.file), top.lines);
      if (top.file == file) {
        return;
      }
    }
  }

  public static synchronized void unmeasured(String what) {
    write("unmeasured", what, new TreeMap<>());
  }

  /**
   * What ran before a class's first test is its set-up. What ran between two tests is left for the
   * second, since most frameworks construct a test before they announce it.
   */
  private static synchronized void begin(String id) {
    if (classInSetUp != null) {
      end(classInSetUp);
    }
    classInSetUp = id.indexOf('#') < 0 ? id : null;
  }

  private static synchronized void end(String id) {
    initialized(-1);
    write("test", id, UNWRITTEN);
    classInSetUp = null;
  }

  private static void collect() {
    for (int word = 0; word < HITS.length; word += Long.BYTES) {
      if (WORDS.getLong(word) != 0) {
        collect(word);
      }
    }
  }

  private static void collect(int word) {
    int file = Slots.fileOf(word);
    int start = Slots.startOf(file);
    for (int slot = word; slot < word + Long.BYTES; slot++) {
      if (HITS[slot] != 0) {
        HITS[slot] = 0;
        mark(UNWRITTEN, file, slot - start);
        for (Initializer initializer : INITIALIZERS) {
          mark(initializer.lines, file, slot - start);
        }
      }
    }
  }

  private static void mark(Map<Integer, BitSet> lines, int file, int line) {
    lines.computeIfAbsent(file, absent -> new BitSet()).set(line);
  }

  private static void write(String kind, String name, Map<Integer, BitSet> lines) {
    StringBuilder record = new StringBuilder(kind).append('\t');
    record.append(name.replace('\t', ' ').replace('\n', ' ')).append('\t');
    for (Map.Entry<Integer, BitSet> file : lines.entrySet()) {
      record.append(file.getKey()).append(':');
      long[] words = file.getValue().toLongArray();
      for (int i = words.length - 1; i >= 0; i--) {
        String digits = Long.toHexString(words[i]);
        record.append("0000000000000000", digits.length(), 16).append(digits);
      }
      record.append(' ');
    }
    lines.clear();
    try {
      out.append(record).append('\n').flush();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
