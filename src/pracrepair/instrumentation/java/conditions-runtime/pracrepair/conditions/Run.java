package pracrepair.conditions;

/** One run of tests under conditions. */
public final class Run {
  private Run() {}
}
