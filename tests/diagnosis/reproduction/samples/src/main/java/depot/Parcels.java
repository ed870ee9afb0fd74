package depot;

import java.lang.reflect.Field;
import java.time.*;
import java.util.*;
import java.util.stream.*;

public class Parcels {
  public enum Size { SMALL, LARGE }

  public static class Address {
    String street;
    String town;
  }

  public static String route(String... stops) {
    Map<String, Integer> lengths = new HashMap<>();
    for (String stop : stops) lengths.put(stop, stop.length());
    int total = 0;
    for (int length : lengths.values()) total += length;
    return String.join(">", lengths.keySet()) + " " + total; // blamed by listsStops
  }

  public static String sizes() {
    return Set.of(Size.SMALL, Size.LARGE).stream().map(Size::name).collect(Collectors.joining(",")); // blamed by listsSizes
  }

  public static String columns() {
    return Arrays.stream(Address.class.getDeclaredFields()).map(Field::getName).collect(Collectors.joining(",")); // blamed by listsColumns
  }

  public static String tags(String... tags) {
    return new ArrayList<>(new HashSet<>(Arrays.asList(tags))).toString(); // blamed by keepsTheOrderOfTags
  }

  public static int hourOf(long millis) {
    Calendar calendar = Calendar.getInstance(); // blamed by tellsTheHour
    calendar.setTimeInMillis(millis);
    return calendar.get(Calendar.HOUR_OF_DAY);
  }

  public static String weight(double kilos) {
    return String.format("%.1f", kilos); // blamed by printsTheWeight
  }

  public static String code(String town) {
    return town.toUpperCase(); // blamed by makesACode
  }

  public static LocalDate due() {
    return LocalDate.now().plusMonths(1); // blamed by isDueOnTheSameDayNextMonth
  }

  public static long stamp() {
    return System.currentTimeMillis(); // blamed by isStampedAtOnce, isStampedTwiceAfterManyOthers
  }

  public static int shelf() {
    return new Random().nextInt(25); // blamed by avoidsTheFloor
  }

  public static int boxes(int items) {
    int boxes = 0;
    while (items != 0) { // blamed by countsBoxes
      if (items >= 10) items -= 10;
      boxes++;
    }
    return boxes;
  }
}
