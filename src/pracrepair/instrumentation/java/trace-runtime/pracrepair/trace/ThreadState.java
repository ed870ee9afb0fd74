package pracrepair.trace;

/** What the probes know of one thread. */
final class ThreadState {
  private static final ThreadLocal<ThreadState> STATES = new ThreadLocal<>();

  Frame top;

  /** Reading a value may load a class, and the class loader may be traced code. */
  boolean observing;

  static ThreadState get() {
    ThreadState state = STATES.get();
    if (state == null) {
      state = new ThreadState();
      STATES.set(state);
    }
    return state;
  }
}
