package pracrepair.values;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.Vector;

/** Which JDK objects can be asked for their content with no chance of running the user's code. */
final class JdkValues {
  private static final int LONGEST_NUMBER_BITS = 4096;
  private static final int BITS_SHOWN = 64;

  /** Classes that hold their elements themselves, unlike views and wrappers. */
  private static final Set<String> SELF_CONTAINED =
      names(
          "java.util.",
          "ArrayList LinkedList ArrayDeque PriorityQueue HashSet LinkedHashSet HashMap"
              + " LinkedHashMap TreeMap IdentityHashMap EnumMap RegularEnumSet JumboEnumSet"
              + " Hashtable Properties Arrays$ArrayList ArrayList$SubList HashMap$KeySet"
              + " HashMap$Values LinkedHashMap$LinkedKeySet LinkedHashMap$LinkedValues"
              + " Collections$EmptyList Collections$EmptySet Collections$EmptyMap"
              + " Collections$SingletonList Collections$SingletonSet Collections$SingletonMap"
              + " Collections$CopiesList concurrent.ConcurrentHashMap"
              + " concurrent.ConcurrentHashMap$KeySetView concurrent.ConcurrentLinkedQueue"
              + " concurrent.ConcurrentLinkedDeque concurrent.ConcurrentSkipListMap"
              + " concurrent.CopyOnWriteArrayList concurrent.CopyOnWriteArraySet"
              + " concurrent.LinkedBlockingQueue concurrent.ArrayBlockingQueue");

  private static final Set<String> PRINTABLE =
      names(
          "",
          "java.io.File java.net.URI java.util.UUID java.util.Locale java.util.Currency"
              + " java.util.regex.Pattern java.math.MathContext sun.nio.fs.UnixPath"
              + " sun.nio.fs.WindowsPath");

  private JdkValues() {}

  private static Set<String> names(String prefix, String listed) {
    Set<String> names = new HashSet<>();
    for (String name : listed.split(" ")) {
      names.add(prefix + name);
    }
    return names;
  }

  /** What a wrapper such as an unmodifiable list wraps; any other object is itself. */
  static Object unwrapped(Object value) throws IllegalAccessException {
    String name = value.getClass().getName();
    if (name.startsWith("java.util.Collections$Unmodifiable")
        || name.startsWith("java.util.Collections$Synchronized")
        || name.startsWith("java.util.Collections$Checked")) {
      Object inner = Fields.read(value, value.getClass(), value instanceof Map ? "m" : "c");
      return inner == null ? value : unwrapped(inner);
    }
    return value;
  }

  static boolean isSelfContained(Object value) throws IllegalAccessException {
    Class<?> type = value.getClass();
    if (type == TreeSet.class) {
      // A subset asks the user's comparator where it ends.
      Object map = Fields.read(value, type, "m");
      return map != null && isSelfContained(map);
    }
    return (value instanceof Collection || value instanceof Map)
        && (SELF_CONTAINED.contains(type.getName())
            || type.getName().startsWith("java.util.ImmutableCollections$"));
  }

  /** The elements of a vector or stack, read without waiting for its lock. */
  static Collection<?> elements(Vector<?> vector) throws IllegalAccessException {
    Object[] data = (Object[]) Fields.read(vector, Vector.class, "elementData");
    int count = (Integer) Fields.read(vector, Vector.class, "elementCount");
    return Arrays.asList(data).subList(0, count);
  }

  /** The text that stands for an object of a JDK class, or null. */
  static String text(Object value) throws IllegalAccessException {
    String name = value.getClass().getName();
    if (value instanceof BigInteger || value instanceof BigDecimal) {
      int bits =
          (value instanceof BigInteger ? (BigInteger) value : ((BigDecimal) value).unscaledValue())
              .bitLength();
      return bits > LONGEST_NUMBER_BITS ? "<" + bits + " bits>" : value.toString();
    } else if (value instanceof BitSet) {
      return bits((BitSet) value);
    } else if (value instanceof Class) {
      return ((Class<?>) value).getName();
    } else if (value instanceof Charset) {
      return ((Charset) value).name();
    } else if (value instanceof TimeZone) {
      return ((TimeZone) value).getID();
    } else if (value instanceof Date) {
      // Printing a date or reading a calendar would complete its fields.
      return java.time.Instant.ofEpochMilli(((Date) ((Date) value).clone()).getTime()).toString();
    } else if (value instanceof Calendar) {
      return calendar((Calendar) value);
    }
    boolean time = name.startsWith("java.time.") && name.lastIndexOf('.') == "java.time".length();
    return PRINTABLE.contains(name) || time && !name.contains("$") ? value.toString() : null;
  }

  private static String calendar(Calendar original) throws IllegalAccessException {
    Object zone = Fields.read(original, Calendar.class, "zone");
    if (zone == null || !Fields.isOfJdk(zone.getClass())) {
      return null;
    }
    Calendar copy = (Calendar) original.clone();
    long local = copy.getTimeInMillis() + copy.getTimeZone().getOffset(copy.getTimeInMillis());
    return java.time.Instant.ofEpochMilli(local).toString().replace("Z", " ")
        + copy.getTimeZone().getID();
  }

  private static String bits(BitSet set) {
    StringBuilder text = new StringBuilder("{");
    int shown = 0;
    for (int bit = set.nextSetBit(0); bit >= 0; bit = set.nextSetBit(bit + 1)) {
      if (shown++ == BITS_SHOWN) {
        return text + ", ... " + set.cardinality() + " in all}";
      }
      text.append(shown > 1 ? ", " : "").append(bit);
    }
    return text + "}";
  }
}
