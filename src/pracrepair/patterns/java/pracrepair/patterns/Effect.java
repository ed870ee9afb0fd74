package pracrepair.patterns;

/** What a call can do outside the memory of its JVM. */
enum Effect {
  /** Writes to a stream that is open already, and is not known to end in memory. */
  STREAM,
  /** Makes a folder. */
  FOLDER,
  /** Creates or overwrites a file, or changes its attributes. */
  WRITE,
  /** Deletes or moves a file. */
  DELETE,
  /** Starts or ends a process, this JVM included, or loads native code. */
  PROCESS,
  /** Speaks to a server, a database or the desktop. */
  SERVICE
}
