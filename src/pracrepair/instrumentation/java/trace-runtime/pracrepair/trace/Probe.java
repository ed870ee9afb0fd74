package pracrepair.trace;

/**
 * What instrumented code calls. The frame is null for an invocation that is not recorded. A probe
 * that runs out of stack or memory loses its event, so that the error strikes in the program.
 */
public final class Probe {
  private static final int IF_EQUAL = 0;
  private static final int IF_UNEQUAL = 1;
  private static final int IF_LESS = 2;
  private static final int IF_NOT_LESS = 3;
  private static final int IF_GREATER = 4;

  private Probe() {}

  public static Object enter(String names, Object[] values, String method, int scope) {
    try {
      Recording recording = Session.current;
      ThreadState thread = ThreadState.get();
      if (recording == null || thread.observing) {
        return null;
      }
      Frame frame = recording.open(method, scope, thread);
      thread.top = frame;
      recording.add(frame, 'E', 0, names, values);
      return frame;
    } catch (VirtualMachineError exhausted) {
      return null;
    }
  }

  public static void step(String names, Object[] values, Object frame, int site) {
    add(frame, 'S', site, names, values);
  }

  /** The end of a statement after which a variable goes out of scope. */
  public static void leave(String names, Object[] values, Object frame, int site) {
    add(frame, 'L', site, names, values);
  }

  /**
   * The comparison is the jump's opcode less IFEQ; the condition is negative if a jump means false.
   */
  public static void branch(int left, int right, int comparison, Object frame, int condition) {
    boolean holds = jumps(left, right, comparison) == condition > 0;
    add(frame, holds ? 'Y' : 'N', Math.abs(condition), "", null);
  }

  public static void branch(
      Object left, Object right, int comparison, Object frame, int condition) {
    branch(left == right ? 0 : 1, 0, comparison, frame, condition);
  }

  public static void caught(Throwable thrown, Object handle) {
    Frame frame = (Frame) handle;
    // One exception passes every finally block on its way out.
    if (frame != null && frame.thrown != thrown) {
      frame.thrown = thrown;
      add(frame, 'X', 0, "throw", new Object[] {thrown});
    }
  }

  /** A result comes last among the values, under the name "return". */
  public static void returned(String names, Object[] values, Object frame) {
    add(frame, 'R', 0, names, values);
    close((Frame) frame);
  }

  /** The exception comes last among the values, under the name "throw". */
  public static void threw(String names, Object[] values, Object frame) {
    caught((Throwable) values[values.length - 1], frame);
    add(frame, 'T', 0, names, values);
    close((Frame) frame);
  }

  private static void close(Frame frame) {
    if (frame != null) {
      frame.thread.top = frame.parent;
      frame.thrown = null;
    }
  }

  private static void add(Object handle, char kind, int number, String names, Object[] values) {
    Frame frame = (Frame) handle;
    if (frame == null) {
      return;
    }
    // A callee whose super() threw has had no chance to take itself off.
    frame.thread.top = frame;
    try {
      frame.recording.add(frame, kind, number, names, values);
    } catch (VirtualMachineError exhausted) {
      frame.recording.lost++;
    }
  }

  private static boolean jumps(int left, int right, int comparison) {
    switch (comparison) {
      case IF_EQUAL:
        return left == right;
      case IF_UNEQUAL:
        return left != right;
      case IF_LESS:
        return left < right;
      case IF_NOT_LESS:
        return left >= right;
      case IF_GREATER:
        return left > right;
      default:
        return left <= right;
    }
  }
}
