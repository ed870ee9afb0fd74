package pracrepair.trace;

import java.util.HashMap;
import java.util.Map;
import pracrepair.json.Json;

/**
 * Turns events into lines of tab-separated fields: kind, invocation, number, then each variable as
 * {@code name=JSON}, or as its name alone if it is unchanged. A line of kind C introduces an
 * invocation.
 */
final class EventWriter {
  private final Map<Long, Map<String, String>> written = new HashMap<>();

  String line(Event event) {
    Frame frame = event.frame;
    StringBuilder line = new StringBuilder();
    // Put back only at the end: if this call fails half way, the next line is complete by itself.
    Map<String, String> known = written.remove(frame.id);
    if (known == null) {
      known = new HashMap<>();
      line.append("C\t").append(frame.id).append('\t').append(frame.number);
      line.append('\t').append(frame.scope);
      line.append('\t').append(frame.parent == null ? 0 : frame.parent.id).append('\t');
      Json.quote(frame.method, line).append('\t');
      Json.quote(frame.threadName, line).append('\t');
      Json.quote(frame.caller, line).append('\n');
    }
    line.append(event.kind).append('\t').append(frame.id).append('\t').append(event.number);
    Variables variables = Variables.named(event.names);
    for (int i = 0; event.values != null && i < event.values.length; i++) {
      String value = variables.json(i, event.values[i]);
      line.append('\t').append(variables.names[i]);
      if (!value.equals(known.put(variables.names[i], value))) {
        line.append('=').append(value);
      }
    }
    String text = line.append('\n').toString();
    if (event.kind != 'R' && event.kind != 'T') {
      written.put(frame.id, known);
    }
    return text;
  }

  /** Forgets what was written before, for when a line never reached the file. */
  void forget() {
    written.clear();
  }
}
