package pracrepair.trace;

/** One invocation of a traced method. */
final class Frame {
  final Recording recording;
  final ThreadState thread;
  final Frame parent;
  final String threadName = Thread.currentThread().getName();
  final String method;
  final int scope;
  long id;
  long number;
  String caller = "";
  Throwable thrown;

  Frame(Recording recording, ThreadState thread, String method, int scope) {
    this.recording = recording;
    this.thread = thread;
    this.parent = thread.top != null && thread.top.recording == recording ? thread.top : null;
    this.method = method;
    this.scope = scope;
  }

  /** Notes the class and line that called the traced method. */
  void findCaller() {
    boolean pastMethod = false;
    for (StackTraceElement element : new Throwable().getStackTrace()) {
      if (element.getClassName().startsWith("pracrepair.trace.")) {
        continue;
      }
      if (pastMethod && !element.getMethodName().startsWith("access$")) {
        caller = element.getClassName() + " " + element.getLineNumber();
        return;
      }
      pastMethod = true;
    }
  }
}
