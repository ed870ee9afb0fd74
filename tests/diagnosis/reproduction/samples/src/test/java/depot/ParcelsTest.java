package depot;

import static org.junit.jupiter.api.Assertions.*;

import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import org.junit.jupiter.api.*;

class ParcelsTest {
  // hash: the order of a HashMap
  @Test void listsStops() { assertEquals("a>b>c 3", Parcels.route("a", "b", "c")); }

  // hash: the order of a Set.of
  @Test void listsSizes() { assertEquals("SMALL,LARGE", Parcels.sizes()); }

  // hash: the order of the members from Class.getDeclaredFields
  @Test void listsColumns() { assertEquals("street,town", Parcels.columns()); }

  // hash: the order of a HashSet
  @Test void keepsTheOrderOfTags() { assertEquals("[wet, glass, up, cold, heavy]", Parcels.tags("wet", "glass", "up", "cold", "heavy")); }

  // zone: the default time zone, used by Calendar.getInstance
  @Test void tellsTheHour() { assertEquals(0, Parcels.hourOf(0)); }

  // locale: the default locale, used by String.format
  @Test void printsTheWeight() { assertEquals("2.5", Parcels.weight(2.5)); }

  // locale: the default locale, used by String.toUpperCase
  @Test void makesACode() { assertEquals("LILLE", Parcels.code("lille")); }

  // clock: on the last day of January
  @Test void isDueOnTheSameDayNextMonth() { assertEquals(Parcels.due().getDayOfMonth(), LocalDate.now().getDayOfMonth()); }

  // clock: the readings of the clock
  @Test void isStampedAtOnce() {
    long stamp = Parcels.stamp();
    assertTrue(System.currentTimeMillis() - stamp < 40);
  }

  // clock: the readings of the clock
  @Test void isRoutedInAQuarterOfASecond() {
    long start = System.nanoTime();
    Parcels.route("a");
    assertTrue(System.nanoTime() - start < 250_000_000); // blamed by isRoutedInAQuarterOfASecond
  }

  // clock: the readings of the clock
  @Test void isStampedTwiceAfterManyOthers() {
    for (int other = 0; other < 20; other++) Parcels.stamp();
    long first = Parcels.stamp();
    assertTrue(Parcels.stamp() - first < 40);
  }

  // clock: the readings of the clock
  @Test void isPackedAndSentOnOneDay() {
    LocalDate packed = LocalDate.now(ZoneId.systemDefault());
    assertEquals(packed, LocalDate.now()); // blamed by isPackedAndSentOnOneDay
  }

  // clock: summer time
  @Test void arrivesAfter24Hours() {
    ZonedDateTime now = ZonedDateTime.now(); // blamed by arrivesAfter24Hours
    assertEquals(24, Duration.between(now, now.plusDays(1)).toHours());
  }

  // random: the random numbers
  @Test void avoidsTheFloor() { assertTrue(Parcels.shelf() > 0); }

  // random: the random numbers
  @Test void drawsTwoTickets() {
    assertNotEquals((int) (Math.random() * 20), ThreadLocalRandom.current().nextInt(20)); // blamed by drawsTwoTickets
  }

  // steady
  @Test void pairsKeysWithValues() {
    Map<Integer, Integer> squares = new HashMap<>(Map.of(1, 1, 2, 4, 3, 9, 4, 16));
    squares.keySet().removeIf(key -> key == 3);
    squares.replaceAll((key, square) -> square + 1);
    Iterator<Integer> values = squares.values().iterator();
    squares.keySet().forEach(key -> assertEquals(key * key + 1, values.next()));
    assertEquals(24, squares.values().stream().mapToInt(value -> value).sum());
  }

  // steady
  @Test void isQuick() {
    long start = System.nanoTime();
    assertEquals("1.5", String.format(Locale.ROOT, "%.1f", 1.5));
    assertTrue(System.nanoTime() - start < 5_000_000_000L);
  }

  // steady
  @Test void writesAFileJustNow() throws Exception {
    java.io.File file = java.io.File.createTempFile("parcel", null);
    long age = System.currentTimeMillis() - file.lastModified();
    file.delete();
    assertTrue(age < 60_000);
  }
}
