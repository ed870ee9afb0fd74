package pracrepair.trace;

/** One probe's firing. Its values are rendered or immutable, so it keeps no user object alive. */
final class Event {
  final Frame frame;
  final char kind;
  final int number;
  final String names;
  final Object[] values;

  Event(Frame frame, char kind, int number, String names, Object[] values) {
    this.frame = frame;
    this.kind = kind;
    this.number = number;
    this.names = names;
    this.values = values;
  }
}
