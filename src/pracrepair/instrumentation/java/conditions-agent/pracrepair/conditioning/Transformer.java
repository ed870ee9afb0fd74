package pracrepair.conditioning;

import java.lang.instrument.Instrumentation;
import java.util.Properties;

/** Starts the agent. */
public final class Transformer {
  private Transformer() {}

  public static void start(Properties settings, Instrumentation instrumentation) {}
}
