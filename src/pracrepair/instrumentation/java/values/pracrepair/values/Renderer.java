package pracrepair.values;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Properties;
import java.util.Vector;
import pracrepair.json.Json;

/**
 * Writes a value as JSON, and itself calls none of the user's code. An int, a boolean and null are
 * plain JSON. Anything else is an object with a kind {@code k}, a type {@code t}, and as far as
 * they apply a text {@code v}, a size {@code n} and parts {@code p}: labels and values in turn.
 */
public final class Renderer {
  /** What is known of objects that are written some time after they mattered. */
  public interface Hindsight {
    /** Whether the object has changed since then, so that only its type is still true. */
    boolean hasChanged(Object value);

    /** The text that the object's own class gives it, or null. */
    String textOf(Object value);
  }

  private static final int TEXT_WIDTH = 200;
  private static final int INNER_TEXT_WIDTH = 80;
  private static final int ELEMENTS = 32;
  private static final int INNER_ELEMENTS = 16;
  private static final int FIELDS = 40;
  private static final int CHARACTERS = 4000;

  /** Walking further than this to reach a collection's last elements costs too much. */
  private static final int LONGEST_WALK = 1000;

  private static int depth;

  private final StringBuilder out = new StringBuilder();

  /** Compared with ==, because asking for identity hashes would change those the program gets. */
  private final Object[] path = new Object[depth + 1];

  private final Hindsight hindsight;

  private Renderer(Hindsight hindsight) {
    this.hindsight = hindsight;
  }

  /** Reads the settings {@code masked}, {@code opaque} and {@code depth}. */
  public static void configure(Properties settings, Instrumentation instrumentation) {
    Secrets.configure(settings.getProperty("masked"));
    Fields.configure(instrumentation, settings.getProperty("opaque"));
    depth = Integer.parseInt(settings.getProperty("depth"));
  }

  public static String render(Object value, boolean secret) {
    return render(value, secret, null);
  }

  public static String render(Object value, boolean secret, Hindsight hindsight) {
    if (value instanceof Integer && !secret) {
      return value.toString();
    }
    Renderer renderer = new Renderer(hindsight);
    renderer.value(value, secret, 0);
    return renderer.out.toString();
  }

  public static String primitiveType(Object value) {
    if (value instanceof Integer) {
      return "int";
    } else if (value instanceof Long) {
      return "long";
    } else if (value instanceof Boolean) {
      return "boolean";
    } else if (value instanceof Double) {
      return "double";
    } else if (value instanceof Character) {
      return "char";
    } else if (value instanceof Byte) {
      return "byte";
    } else if (value instanceof Float) {
      return "float";
    }
    return value instanceof Short ? "short" : null;
  }

  private void value(Object value, boolean secret, int level) {
    if (value == null || value instanceof Boolean || value instanceof Integer && !secret) {
      out.append(value);
      return;
    }
    if (secret) {
      Secrets.remember(value);
      out.append("{\"k\":\"masked\"}");
      return;
    }
    int start = out.length();
    try {
      describe(value, level);
    } catch (IllegalAccessException | RuntimeException changedMeanwhile) {
      out.setLength(start);
      begin("object", value);
    }
    out.append('}');
  }

  private void describe(Object value, int level) throws IllegalAccessException {
    String primitive = primitiveType(value);
    Class<?> type = value.getClass();
    if (primitive != null) {
      out.append("{\"k\":\"primitive\",\"t\":\"").append(primitive).append("\",\"v\":");
      Json.quote(value.toString(), out);
    } else if (hindsight != null && !(value instanceof Enum) && hindsight.hasChanged(value)) {
      begin("object", value);
    } else if (type == String.class || type == StringBuilder.class || type == StringBuffer.class) {
      begin("string", value).append(",\"n\":").append(((CharSequence) value).length());
      text((CharSequence) value, level);
    } else if (value instanceof Enum) {
      beginTyped("enum", ((Enum<?>) value).getDeclaringClass().getName());
      text(((Enum<?>) value).name(), level);
    } else if (value instanceof Throwable) {
      throwable((Throwable) value, level);
    } else if (type.isArray()) {
      array(value, level);
    } else if (Fields.isOfJdk(type)) {
      ofJdk(JdkValues.unwrapped(value), level);
    } else {
      fields(value, level);
    }
  }

  private void ofJdk(Object value, int level) throws IllegalAccessException {
    boolean stillOfJdk = Fields.isOfJdk(value.getClass());
    String text = stillOfJdk ? JdkValues.text(value) : null;
    if (text != null) {
      begin("text", value);
      text(text, 0);
    } else if (stillOfJdk && value instanceof Vector) {
      collection(value, JdkValues.elements((Vector<?>) value), level);
    } else if (!JdkValues.isSelfContained(value)) {
      fields(value, level);
    } else if (value instanceof Map) {
      map((Map<?, ?>) value, level);
    } else {
      collection(value, (Collection<?>) value, level);
    }
  }

  private void throwable(Throwable thrown, int level) throws IllegalAccessException {
    // The JVM works out the message of its own NullPointerException only when asked.
    Object message =
        thrown.getClass() == NullPointerException.class
            ? thrown.getMessage()
            : Fields.read(thrown, Throwable.class, "detailMessage");
    begin("exception", thrown);
    if (message != null) {
      text((String) message, level);
    }
  }

  private void array(Object array, int level) {
    int size = Array.getLength(array);
    beginTyped("list", array.getClass().getTypeName()).append(",\"n\":").append(size);
    if (opens(array, level)) {
      int width =
          level == 0 || array.getClass().getComponentType().isPrimitive()
              ? ELEMENTS
              : INNER_ELEMENTS;
      for (int i = 0; i < size; i++) {
        if (size > width && i == width * 3 / 4) {
          i = size - width / 4;
        }
        part(Integer.toString(i), Array.get(array, i), false, level);
      }
      out.append(']');
    }
  }

  private void collection(Object holder, Collection<?> elements, int level) {
    int size = elements.size();
    begin("list", holder).append(",\"n\":").append(size);
    if (opens(holder, level)) {
      int width = level == 0 ? ELEMENTS : INNER_ELEMENTS;
      int walk = size > LONGEST_WALK ? width * 3 / 4 : size;
      Iterator<?> iterator = elements.iterator();
      for (int i = 0; i < walk && iterator.hasNext(); i++) {
        Object element = iterator.next();
        if (i < width * 3 / 4 || i >= size - width / 4) {
          part(Integer.toString(i), element, false, level);
        }
      }
      out.append(']');
    }
  }

  /** Keys take the place of labels. */
  private void map(Map<?, ?> map, int level) {
    begin("map", map).append(",\"n\":").append(map.size());
    if (opens(map, level)) {
      int room = level == 0 ? ELEMENTS : INNER_ELEMENTS;
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        if (room-- == 0) {
          break;
        }
        Object key = entry.getKey();
        separate();
        value(key, false, Math.max(level + 1, depth - 1));
        out.append(',');
        value(entry.getValue(), key instanceof String && Secrets.isSecret((String) key), level + 1);
      }
      out.append(']');
    }
  }

  private void fields(Object value, int level) throws IllegalAccessException {
    String text = hindsight == null ? null : hindsight.textOf(value);
    if (text != null) {
      begin("described", value);
      text(text, level);
      return;
    }
    Fields shown = Fields.of(value.getClass());
    begin("object", value).append(",\"n\":").append(shown.fields.size());
    if (opens(value, level)) {
      for (int i = 0; i < Math.min(FIELDS, shown.fields.size()); i++) {
        Field field = shown.fields.get(i);
        part(field.getName(), field.get(value), shown.secret.get(i), level);
      }
      out.append(']');
    }
  }

  /** Begins the list of parts, unless the value is too deep, contains itself or comes too late. */
  private boolean opens(Object value, int level) {
    for (int outer = 0; outer < level && level < depth; outer++) {
      if (path[outer] == value) {
        return false;
      }
    }
    if (level >= depth || out.length() > CHARACTERS * (level == 1 ? 2 : 1)) {
      return false;
    }
    path[level] = value;
    out.append(",\"p\":[");
    return true;
  }

  private void part(String label, Object value, boolean secret, int level) {
    separate();
    Json.quote(label, out).append(',');
    value(value, secret, level + 1);
  }

  private void separate() {
    if (out.charAt(out.length() - 1) != '[') {
      out.append(',');
    }
  }

  private void text(CharSequence text, int level) {
    out.append(",\"v\":");
    Json.quote(Secrets.excerpt(text, level == 0 ? TEXT_WIDTH : INNER_TEXT_WIDTH), out);
  }

  private StringBuilder begin(String kind, Object value) {
    return beginTyped(kind, value.getClass().getName());
  }

  private StringBuilder beginTyped(String kind, String type) {
    // The names of lambdas and mocks end in numbers that differ from run to run.
    int made = Math.max(type.indexOf("$$Lambda"), type.indexOf("$MockitoMock"));
    String stable = type;
    if (made >= 0) {
      stable = type.contains("$$Lambda") ? "lambda" : type.substring(0, made) + "$Mock";
    }
    return Json.quote(stable, out.append("{\"k\":\"").append(kind).append("\",\"t\":"));
  }
}
