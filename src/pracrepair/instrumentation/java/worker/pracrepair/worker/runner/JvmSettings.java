package pracrepair.worker.runner;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TimeZone;

/** The JVM's system properties, locale and time zone at one moment. */
final class JvmSettings {
  private final Map<Object, Object> values = new HashMap<>(System.getProperties());

  JvmSettings() {
    values.put(TimeZone.class, TimeZone.getDefault());
    values.put(Locale.class, Locale.getDefault());
    // A test that captures the output may look in it for what the application logs as it starts.
    values.put(System.class, JvmState.isCaptured() ? System.out : null);
  }

  Set<Object> differencesFrom(JvmSettings other) {
    Set<Object> keys = new HashSet<>(values.keySet());
    keys.addAll(other.values.keySet());
    keys.removeIf(key -> Objects.equals(values.get(key), other.values.get(key)));
    return keys;
  }

  /** Gives these settings the values that they had at that moment. */
  void impose(Set<Object> keys) {
    for (Object key : keys) {
      Object value = values.get(key);
      if (key == TimeZone.class) {
        TimeZone.setDefault((TimeZone) value);
      } else if (key == Locale.class) {
        Locale.setDefault((Locale) value);
      } else if (key != System.class) {
        System.getProperties().compute(key, (same, old) -> value);
      }
    }
  }
}
