package pracrepair.trace;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import pracrepair.values.Renderer;
import pracrepair.values.Secrets;

/** The variables that one probe passes. An exclamation mark before a name asks for masking. */
final class Variables {
  private static final Map<String, Variables> PARSED = new ConcurrentHashMap<>();
  private static final Rendered UNRECORDED = new Rendered("{\"k\":\"unrecorded\"}");

  final String[] names;
  private final boolean[] secret;

  private static final class Rendered {
    final String json;

    Rendered(String json) {
      this.json = json;
    }
  }

  private Variables(String listed) {
    names = listed.isEmpty() ? new String[0] : listed.split(" ");
    secret = new boolean[names.length];
    for (int i = 0; i < names.length; i++) {
      secret[i] = names[i].startsWith("!") || Secrets.isSecret(names[i]);
      names[i] = names[i].replace("!", "");
    }
  }

  static Variables named(String listed) {
    Variables variables = PARSED.get(listed);
    if (variables == null) {
      variables = new Variables(listed);
      PARSED.put(listed, variables);
    }
    return variables;
  }

  /** Replaces each object by its rendering, and returns how many characters that took. */
  int render(Object[] values) {
    int characters = 0;
    for (int i = 0; i < values.length; i++) {
      if (secret[i]) {
        Secrets.remember(values[i]);
      }
    }
    for (int i = 0; i < values.length; i++) {
      String json = json(i, values[i]);
      values[i] = new Rendered(json);
      characters += json.length();
    }
    return characters;
  }

  /** Keeps only what is immutable and small, to be rendered if the event is ever written. */
  static void keepScalars(Object[] values) {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      boolean shortText = value instanceof String && ((String) value).length() <= 1000;
      if (value != null && !shortText && Renderer.primitiveType(value) == null) {
        values[i] = UNRECORDED;
      }
    }
  }

  String json(int index, Object value) {
    return value instanceof Rendered
        ? ((Rendered) value).json
        : Renderer.render(value, secret[index]);
  }
}
