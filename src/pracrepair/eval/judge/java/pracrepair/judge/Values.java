package pracrepair.judge;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.text.ParsePosition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Comparator;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import java.util.function.Function;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import pracrepair.judge.Program.Plain;

/** Values of the JDK's types, from jqwik and from the constants of the tests and the change. */
final class Values {
  private record Kind<T>(Class<?> type, Supplier<T> seed, Function<T, Object> made) {
    Plain next(Class<?> wanted) {
      return of(wanted, seed.get());
    }

    Plain of(Class<?> wanted, Object given) {
      @SuppressWarnings("unchecked")
      T value = (T) given;
      return new Plain(wanted, () -> made.apply(value), value);
    }
  }

  private final Random random;
  private final List<Kind<?>> kinds = new ArrayList<>();
  private final Map<Class<?>, List<Kind<?>>> fitting = new HashMap<>();
  private final Iterator<String> texts;
  private final Iterator<Long> wholeNumbers;
  private final Iterator<Character> characters;

  /** A text of which each new text is an edit, while it is set. */
  private String nearby;

  Values(List<Object> constants, Random random) {
    this.random = random;
    List<String> words = new ArrayList<>(List.of("", "a", "0", "1", " "));
    List<Long> numbers = new ArrayList<>(List.of(0L, 1L));
    List<Double> fractions = new ArrayList<>(List.of(Double.NaN, Double.POSITIVE_INFINITY, -0.0));
    for (Object constant : constants) {
      if (constant instanceof String word) {
        words.add(word);
      } else if (constant instanceof Number number) {
        numbers.add(number.longValue());
        fractions.add(number.doubleValue());
      }
    }
    Arbitrary<Character> character =
        Arbitraries.oneOf(
            Arbitraries.of(String.join("", words).toCharArray()),
            Arbitraries.of(numbers).map(number -> (char) number.intValue()),
            Arbitraries.chars().range(' ', '~'),
            Arbitraries.chars().range('0', '9'),
            Arbitraries.of("\n\r\t\"\\\0\u00e9\u0130\u2028\ud83d\ude00".toCharArray()));
    characters = stream(character);
    texts =
        stream(
            Arbitraries.oneOf(
                Arbitraries.of(words),
                Arbitraries.of(words),
                Arbitraries.of(words).list().ofMaxSize(3).map(parts -> String.join("", parts)),
                Arbitraries.strings().withChars(character.sample(), 'a', 'B').ofMaxLength(4),
                Arbitraries.strings().alpha().numeric().ofMaxLength(12)));
    Arbitrary<Long> known = Arbitraries.of(numbers);
    wholeNumbers =
        stream(
            Arbitraries.oneOf(
                known,
                known.flatMap(n -> Arbitraries.of(n - 1, n + 1, -n, 2 * n)),
                Arbitraries.longs().between(-1, 4),
                Arbitraries.longs().between(0, 20),
                Arbitraries.longs().between(-100, 1000),
                Arbitraries.oneOf(
                    Arbitraries.integers().map(Integer::longValue), Arbitraries.longs())));
    addKinds(stream(Arbitraries.oneOf(Arbitraries.of(fractions), Arbitraries.doubles())));
  }

  /** Returns a new value, or null if the type is none that we can make. */
  Plain next(Class<?> type) {
    Class<?> boxed = MethodType.methodType(type).wrap().returnType();
    if (type.isEnum() && !(type.getClassLoader() instanceof Version)) {
      Object constant = oneOf(type.getEnumConstants());
      return new Plain(type, () -> constant, constant);
    }
    List<Kind<?>> choices = fitting.computeIfAbsent(boxed, this::kindsOf);
    return choices.isEmpty() ? null : choices.get(random.nextInt(choices.size())).next(type);
  }

  /** Returns a value made of the constant, or null if it makes none of that type. */
  Plain madeOf(Class<?> type, Object constant) {
    Class<?> boxed = MethodType.methodType(type).wrap().returnType();
    for (Kind<?> kind : fitting.computeIfAbsent(boxed, this::kindsOf)) {
      Object seed = converted(constant, kind.seed.get());
      if (seed != null && (kind.type == seed.getClass() || isMadeOfAnyText(kind.type))) {
        return kind.of(type, seed);
      }
    }
    return null;
  }

  private static boolean isMadeOfAnyText(Class<?> type) {
    return type.isArray() || type.getSimpleName().matches("String.*|Byte\\w+|BufferedReader");
  }

  private static Object converted(Object constant, Object example) {
    if (constant instanceof Integer number) {
      List<Object> forms =
          List.of(
              number,
              number != 0,
              (char) number.intValue(),
              number.byteValue(),
              number.shortValue(),
              number.longValue(),
              number.doubleValue());
      return forms.stream().filter(example.getClass()::isInstance).findFirst().orElse(null);
    }
    return example.getClass().isInstance(constant) ? constant : null;
  }

  /** A value near the given one. */
  Plain varied(Plain old) {
    if (old.shown() instanceof String text && random.nextInt(4) > 0) {
      nearby = text;
    }
    if (old.shown() instanceof Integer number && random.nextInt(3) == 0) {
      Plain neighbour = madeOf(old.type(), number + oneOf(-2, -1, 1, 2));
      return neighbour == null ? old : neighbour;
    }
    Plain next = next(old.type());
    nearby = null;
    return next == null ? old : next;
  }

  private List<Kind<?>> kindsOf(Class<?> type) {
    List<Kind<?>> all = kinds.stream().filter(kind -> type.isAssignableFrom(kind.type)).toList();
    return type == Object.class ? all.subList(0, 3) : all;
  }

  private void addKinds(Iterator<Double> fractions) {
    add(String.class, this::text, text -> text);
    add(Integer.class, () -> wholeNumbers.next().intValue(), number -> number);
    add(Character.class, characters::next, character -> character);
    add(Long.class, wholeNumbers::next, number -> number);
    add(Short.class, () -> wholeNumbers.next().shortValue(), number -> number);
    add(Byte.class, () -> wholeNumbers.next().byteValue(), number -> number);
    add(Double.class, fractions::next, number -> number);
    add(Float.class, () -> fractions.next().floatValue(), number -> number);
    add(Boolean.class, random::nextBoolean, truth -> truth);
    add(BigInteger.class, wholeNumbers::next, BigInteger::valueOf);
    add(BigDecimal.class, wholeNumbers::next, number -> BigDecimal.valueOf(number, 2));
    add(StringBuilder.class, this::text, StringBuilder::new);
    add(StringBuffer.class, this::text, StringBuffer::new);
    add(char[].class, this::text, String::toCharArray);
    add(byte[].class, this::text, text -> text.getBytes(StandardCharsets.ISO_8859_1));
    add(ByteBuffer.class, this::text, text -> ByteBuffer.wrap(bytes(text)));
    add(ByteArrayInputStream.class, this::text, text -> new ByteArrayInputStream(bytes(text)));
    add(BufferedReader.class, this::text, text -> new BufferedReader(new StringReader(text)));
    add(StringWriter.class, () -> "", text -> new StringWriter());
    add(PrintWriter.class, () -> "", text -> new Snapshot.Printed(new StringWriter()));
    add(ByteArrayOutputStream.class, () -> "", text -> new ByteArrayOutputStream());
    add(ArrayList.class, this::texts, ArrayList::new);
    add(LinkedHashSet.class, this::texts, LinkedHashSet::new);
    add(Iterator.class, this::texts, list -> new ArrayList<>(list).iterator());
    add(LinkedHashMap.class, this::texts, Values::mapOf);
    add(Comparator.class, () -> "natural order", name -> Comparator.naturalOrder());
    add(Date.class, this::instant, Date::new);
    add(GregorianCalendar.class, this::instant, Values::calendarAt);
    add(Instant.class, this::instant, Instant::ofEpochMilli);
    add(Duration.class, wholeNumbers::next, Duration::ofMillis);
    add(ParsePosition.class, () -> random.nextInt(2), ParsePosition::new);
    add(Locale.class, () -> oneOf("en-US", "tr-TR", "de", "ja-JP"), Locale::forLanguageTag);
    add(TimeZone.class, () -> oneOf("UTC", "America/New_York"), TimeZone::getTimeZone);
    add(Charset.class, () -> oneOf("UTF-8", "UTF-16", "ISO-8859-1"), Charset::forName);
    add(Class.class, () -> oneOf(String.class, int.class, int[].class, List.class), type -> type);
    add(RuntimeException.class, this::text, RuntimeException::new);
  }

  private <T> void add(Class<?> type, Supplier<T> seed, Function<T, Object> made) {
    kinds.add(new Kind<>(type, seed, made));
  }

  private String text() {
    if (nearby != null) {
      return edited(nearby);
    }
    return random.nextBoolean() ? texts.next() : edited(texts.next());
  }

  private String edited(String text) {
    int start = random.nextInt(text.length() + 1);
    int end = Math.min(text.length(), start + random.nextInt(3));
    String inserted = oneOf("", characters.next().toString(), texts.next(), text.substring(start));
    return text.length() > 2000 ? text : text.substring(0, start) + inserted + text.substring(end);
  }

  private List<String> texts() {
    return random.ints(random.nextInt(5)).mapToObj(unused -> texts.next()).toList();
  }

  private long instant() {
    return oneOf(wholeNumbers.next(), random.nextInt() * 1000L);
  }

  @SafeVarargs
  private <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static <T> Iterator<T> stream(Arbitrary<T> arbitrary) {
    return arbitrary.sampleStream().iterator();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static Map<String, String> mapOf(List<String> keys) {
    Map<String, String> map = new LinkedHashMap<>();
    keys.forEach(key -> map.put(key, keys.get(map.size() / 2)));
    return map;
  }

  private static Calendar calendarAt(long instant) {
    Calendar calendar = new GregorianCalendar();
    calendar.setTimeInMillis(instant);
    return calendar;
  }
}
