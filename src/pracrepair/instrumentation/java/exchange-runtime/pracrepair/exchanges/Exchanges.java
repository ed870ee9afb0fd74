package pracrepair.exchanges;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.WeakHashMap;
import pracrepair.boot.TestEvents;

/**
 * Records a test's requests, calls of repositories and SQL, and saves those of the first failure.
 */
public final class Exchanges implements TestEvents.Listener {
  private static final int KEPT = 200;

  private enum Kind {
    PREPARE,
    BIND,
    BIND_NULL,
    EXECUTE,
    RESULTS,
    NEXT,
    REPOSITORY,
    REQUEST
  }

  /** A probed method that is running. */
  private static final class Call {
    Kind kind;
    Object target;
    Object[] arguments;
    Call outer;

    /** Whether another probed method only passed its work on to this one. */
    boolean isPassedOn;

    Exchange exchange;
    int depth;
  }

  /** What is known of a JDBC statement. */
  private static final class Prepared {
    String sql = "";
    final Map<Integer, String> values = new TreeMap<>();
    Exchange last;
  }

  private static final ThreadLocal<Call> RUNNING = new ThreadLocal<>();
  private static final Map<Object, Prepared> STATEMENTS = new WeakHashMap<>();
  private static final Map<Object, Exchange> RESULT_SETS = new WeakHashMap<>();
  private static final Deque<Exchange> SEEN = new ArrayDeque<>();
  private static List<String> packages;

  private final File file;

  private Exchanges(File file) {
    this.file = file;
  }

  public static void start(File folder, String ofTheProject) {
    packages = Arrays.asList(ofTheProject.split(" "));
    TestEvents.listen(new Exchanges(new File(folder, "exchanges.jsonl")));
  }

  @Override
  public void started(String id, String label) {
    synchronized (Exchanges.class) {
      SEEN.clear();
    }
  }

  @Override
  public void finished(String id, String label, Throwable failure) {
    synchronized (Exchanges.class) {
      if (failure != null && !file.exists()) {
        StringBuilder lines = new StringBuilder();
        SEEN.forEach(exchange -> exchange.appendTo(lines));
        try {
          Files.write(file.toPath(), lines.toString().getBytes(UTF_8));
        } catch (IOException unwritable) {
          throw new UncheckedIOException(unwritable);
        }
      }
    }
  }

  public static synchronized void enter(String kind, Object target, Object[] arguments) {
    Call call = new Call();
    call.kind = Kind.valueOf(kind);
    call.target = target;
    call.arguments = arguments;
    call.outer = RUNNING.get();
    RUNNING.set(call);
    if (call.outer != null) {
      boolean isInDriver = call.outer.kind.compareTo(Kind.REPOSITORY) < 0;
      call.isPassedOn = isInDriver || call.kind == Kind.REQUEST && call.outer.kind == Kind.REQUEST;
      call.depth = call.outer.depth + (call.outer.exchange == null ? 0 : 1);
    }
    call.exchange = call.isPassedOn ? null : begin(call);
    if (call.exchange != null) {
      call.exchange.depth = call.depth;
      SEEN.add(call.exchange);
      if (SEEN.size() > KEPT) {
        SEEN.remove();
      }
    }
  }

  public static synchronized void returned(Object result) {
    Call call = leave();
    if (!call.isPassedOn) {
      end(call, result);
    }
  }

  public static synchronized void threw(Throwable thrown) {
    Call call = leave();
    if (call.exchange != null) {
      call.exchange.thrown = thrown.getClass().getSimpleName();
    }
  }

  private static Call leave() {
    Call call = RUNNING.get();
    if (call.outer == null) {
      RUNNING.remove();
    } else {
      RUNNING.set(call.outer);
    }
    return call;
  }

  private static Exchange begin(Call call) {
    Object[] arguments = call.arguments;
    switch (call.kind) {
      case BIND:
      case BIND_NULL:
        String value = Words.of(call.kind == Kind.BIND ? arguments[1] : null);
        prepared(call.target).values.put((Integer) arguments[0], value);
        return null;
      case EXECUTE:
        Prepared prepared = prepared(call.target);
        prepared.last =
            new Exchange("sql", arguments.length > 0 ? (String) arguments[0] : prepared.sql);
        prepared.last.values.addAll(prepared.values.values());
        return prepared.last.subject.isEmpty() ? null : prepared.last;
      case REPOSITORY:
        return ofRepository(arguments[0]);
      case REQUEST:
        return Http.request(arguments[0]);
      default:
        return null;
    }
  }

  private static void end(Call call, Object result) {
    switch (call.kind) {
      case PREPARE:
        prepared(result).sql = (String) call.arguments[0];
        break;
      case EXECUTE:
      case RESULTS:
        count(prepared(call.target).last, result);
        break;
      case NEXT:
        if (RESULT_SETS.containsKey(call.target) && (Boolean) result) {
          RESULT_SETS.get(call.target).rows++;
        }
        break;
      case REPOSITORY:
        call.exchange.result = Words.of(result);
        break;
      case REQUEST:
        Http.addResponse(call.exchange, call.arguments[0], call.arguments[1]);
        break;
      default:
        break;
    }
  }

  /** Takes the number of rows from an update's result, or begins to count those of a query. */
  private static void count(Exchange statement, Object result) {
    if (statement == null || result == null || result instanceof Boolean) {
      return;
    }
    if (result instanceof Number) {
      statement.rows = ((Number) result).longValue();
    } else if (result instanceof int[]) {
      statement.rows = Arrays.stream((int[]) result).sum();
    } else if (result instanceof long[]) {
      statement.rows = Arrays.stream((long[]) result).sum();
    } else if (RESULT_SETS.put(result, statement) == null) {
      statement.rows = 0;
    }
  }

  private static Prepared prepared(Object statement) {
    return STATEMENTS.computeIfAbsent(statement, absent -> new Prepared());
  }

  private static Exchange ofRepository(Object invocation) {
    Method method = (Method) Words.property(invocation, "getMethod");
    Exchange exchange = new Exchange("repository", method.getName());
    exchange.owner = method.getDeclaringClass().getName();
    for (Class<?> type : method.getParameterTypes()) {
      exchange.parameters.add(type.getSimpleName());
    }
    for (Object argument : (Object[]) Words.property(invocation, "getArguments")) {
      exchange.values.add(Words.of(argument));
    }
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String name = frame.getClassName();
      if (frame.getLineNumber() > 0
          && packages.contains(name.substring(0, Math.max(0, name.lastIndexOf('.'))))) {
        exchange.caller = name + "#" + frame.getMethodName();
        break;
      }
    }
    return exchange;
  }
}
