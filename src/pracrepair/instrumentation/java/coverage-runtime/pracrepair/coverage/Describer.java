package pracrepair.coverage;

import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import pracrepair.json.Json;
import pracrepair.values.Fields;
import pracrepair.values.Renderer;
import pracrepair.values.Secrets;

/**
 * The thread that writes the values of invocations, once the test is over and cannot be disturbed.
 * It calls the project's own {@code toString} methods, and watches them through their probes. A
 * text is dropped if it draws on a secret, on an excluded class, or on a field that was written
 * after the invocation.
 */
final class Describer extends Thread implements Renderer.Hindsight {
  /** Stands for a value that is null, since an empty place stands for no value. */
  static final Object NULL = new Object();

  /** The classes whose {@code toString} has probes. */
  static final Set<String> DESCRIBED = ConcurrentHashMap.newKeySet();

  private static final long MILLIS = 1000;
  private static final int MOST_SITES = 20_000;

  private static final class Text {
    String text;
    int written;
  }

  /** Ends a {@code toString} that takes too long. */
  private static final class Enough extends Error {
    private static final long serialVersionUID = 1;

    Enough() {
      super(null, null, false, false);
    }
  }

  private final List<Frame> frames;
  private final Heap heap;
  private final Map<Object, Text> texts = new IdentityHashMap<>();
  private final Collection<String> rows = new ConcurrentLinkedQueue<>();
  private volatile boolean isOver;
  private Frame frame;
  private int written;
  private int sites;
  private int initializers;

  private Describer(List<Frame> frames, Heap heap) {
    super("pracrepair-describer");
    this.frames = frames;
    this.heap = heap;
    setDaemon(true);
  }

  /** Returns a JSON list with the values of as many of the first invocations as time allows. */
  static String valuesOf(List<Frame> frames, Heap heap) {
    Describer describer = new Describer(frames, heap);
    describer.start();
    try {
      describer.join(MILLIS);
      describer.isOver = true;
      describer.join(MILLIS / 4);
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
    return describer.rows.toString();
  }

  /** Returns the describer if it is the running thread, whose probes record nothing. */
  static Describer current() {
    Thread thread = Thread.currentThread();
    return thread instanceof Describer ? (Describer) thread : null;
  }

  @Override
  public void run() {
    for (int i = 0; i < frames.size() && !isOver; i++) {
      frame = frames.get(i);
      Code code = frame.code;
      List<String> pairs = new ArrayList<>();
      for (int v = 0; frame.values != null && v < frame.values.length; v++) {
        Object value = frame.values[v];
        if (value != null && !Fields.isOpaque(code.owner)) {
          StringBuilder pair = Json.quote(code.variables.get(v), new StringBuilder("["));
          pair.append(',').append(v < code.parameters).append(',');
          pair.append(Renderer.render(value == NULL ? null : value, code.secrets.get(v), this));
          pairs.add(pair.append(']').toString());
        }
      }
      rows.add(pairs.toString());
    }
  }

  @Override
  public boolean hasChanged(Object value) {
    return !(value instanceof String) && heap.lastWrite(value, null) > frame.ended;
  }

  @Override
  public String textOf(Object value) {
    Text known = texts.computeIfAbsent(value, this::describe);
    return known.written > frame.ended ? null : known.text;
  }

  void entered(Code code) {
    initializers += code.isInitializer() ? 1 : 0;
    if (Fields.isOpaque(code.owner)) {
      written = Integer.MAX_VALUE;
    }
  }

  void exited(Code code) {
    initializers -= code.isInitializer() ? 1 : 0;
  }

  void reachedSite() {
    // A class whose initializer throws is broken for good.
    if (initializers == 0 && ++sites % MOST_SITES == 0) {
      throw new Enough();
    }
  }

  void read(Object holder, String field) {
    boolean isWithheld =
        Secrets.isSecret(field.substring(field.indexOf(' ') + 1))
            || (holder != null && Fields.isOpaque(holder.getClass().getName()));
    written = isWithheld ? Integer.MAX_VALUE : Math.max(written, heap.lastWrite(holder, field));
  }

  private Text describe(Object value) {
    Text result = new Text();
    written = sites = initializers = 0;
    try {
      Class<?> declarer = value.getClass().getMethod("toString").getDeclaringClass();
      if (DESCRIBED.contains(declarer.getName())) {
        String text = value.toString();
        result.text = sites < MOST_SITES && written < Integer.MAX_VALUE ? text : null;
        result.written = written;
      }
    } catch (Throwable thrown) { // It is the project's code.
      return result;
    }
    return result;
  }
}
