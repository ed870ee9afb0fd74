package pracrepair.coverage;

import java.util.ArrayList;
import java.util.List;

/**
 * One thread's calls. An exception's exits are not reported: the next probe of an outer method
 * shows that they happened.
 */
final class Calls {
  /** The methods that have run, in the order of their first calls. */
  static final List<Code> RAN = new ArrayList<>();

  /** The running invocation, or null. */
  Frame top;

  Frame push(Code code, int now) {
    if (code.frames == null) {
      code.prepare();
      RAN.add(code);
    }
    return top = new Frame(code, top, now);
  }

  void pop(int now) {
    Frame ended = top;
    top = top.caller;
    ended.end(now);
  }

  /** Returns the innermost invocation of the method, after ending those inside it. */
  Frame returnTo(Code code, int now) {
    while (top != null && top.code != code) {
      pop(now);
    }
    return top == null ? push(code, now) : top;
  }

  void clear(int now) {
    while (top != null) {
      pop(now);
    }
  }
}
