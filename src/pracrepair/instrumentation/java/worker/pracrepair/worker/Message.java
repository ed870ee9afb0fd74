package pracrepair.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Named lists of byte strings: all that passes between PracRepair and its JVMs. */
public final class Message {
  final Map<String, List<byte[]>> fields = new LinkedHashMap<>();

  public Message add(String name, byte[] value) {
    fields.computeIfAbsent(name, unused -> new ArrayList<>()).add(value);
    return this;
  }

  public Message add(String name, String value) {
    return add(name, value.getBytes(UTF_8));
  }

  public boolean has(String name) {
    return fields.containsKey(name);
  }

  public List<byte[]> values(String name) {
    return fields.getOrDefault(name, Collections.emptyList());
  }

  public List<String> texts(String name) {
    List<String> texts = new ArrayList<>();
    for (byte[] value : values(name)) {
      texts.add(new String(value, UTF_8));
    }
    return texts;
  }

  public String text(String name) {
    return texts(name).get(0);
  }

  /** Class files by binary name. */
  public Map<String, byte[]> classes() {
    Map<String, byte[]> classes = new LinkedHashMap<>();
    for (String name : texts("class")) {
      classes.put(name, values("bytecode").get(classes.size()));
    }
    return classes;
  }
}
