package pracrepair.conditions;

import java.time.Instant;
import java.time.LocalDateTime;

/** The clock as the code under test reads it: set to another time, or with one pause in it. */
public final class Clock {
  private static final int NOTED_READINGS = 200;

  /** The calls that are not the project's own count too, or a chatty log would never stop us. */
  private static final int MOST_LOOKS = 20_000;

  private final Run run;
  private final Long start;
  private final int pausedReading;
  private final long pause;
  private final int lastOfInterest;
  private volatile int readings;
  private volatile int looks;
  private volatile long offset;
  private volatile long paused;

  Clock(Run run) {
    this.run = run;
    start = run.has("clock") ? millisOf(run.one("clock")) : null;
    String[] parts = (run.has("pause") ? run.one("pause") : "0:0ms").split(":|ms");
    pausedReading = Integer.parseInt(parts[0]);
    pause = Long.parseLong(parts[1]);
    int noted = run.inputs.watched ? NOTED_READINGS : 0;
    lastOfInterest = Math.max(Math.max(pausedReading, noted), start == null ? 0 : 1);
  }

  private Long millisOf(String local) {
    LocalDateTime time = LocalDateTime.parse(local);
    return time.atZone(run.defaults.zone.toZoneId()).toInstant().toEpochMilli();
  }

  public static long currentTimeMillis() {
    Run run = Run.current();
    long real = System.currentTimeMillis();
    return run == null ? real : real + run.clock.read(real, "System.currentTimeMillis");
  }

  public static long nanoTime() {
    Run run = Run.current();
    if (run == null) {
      return System.nanoTime();
    }
    run.clock.read(System.currentTimeMillis(), "System.nanoTime");
    return System.nanoTime() + run.clock.paused * 1_000_000;
  }

  public static Instant instant(Instant real) {
    Run run = Run.current();
    return run == null ? real : real.plusMillis(run.clock.read(real.toEpochMilli(), ""));
  }

  /** Counts a reading, and returns what is to be added to the real time. */
  private long read(long real, String api) {
    if (readings < lastOfInterest && looks < MOST_LOOKS && Run.enter()) {
      try {
        count(real, api, Caller.find());
      } finally {
        Run.leave();
      }
    }
    return offset;
  }

  private synchronized void count(long real, String api, Caller caller) {
    looks++;
    if (caller == null) {
      return;
    }
    if (readings == 0 && start != null) {
      offset = start - real;
    }
    if (readings + 1 == pausedReading) {
      paused = pause;
      offset += pause;
    }
    readings++;
    if (run.inputs.watched) {
      run.note("inputs", Inputs.entry("clock", caller, api));
    }
  }
}
