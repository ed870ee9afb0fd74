package pracrepair.tracing;

/** How much of a method is recorded. One that grows too large falls to the next level. */
enum Level {
  VALUES,
  STATEMENTS,
  CALLS,
  NOTHING
}
