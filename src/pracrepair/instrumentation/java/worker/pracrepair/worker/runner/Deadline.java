package pracrepair.worker.runner;

/** Called from the project's loops, so that an endless one unwinds and this JVM lives on. */
public final class Deadline {
  static volatile boolean passed;

  private Deadline() {}

  public static void check() {
    if (passed) {
      throw new Error("The time limit has passed");
    }
  }
}
