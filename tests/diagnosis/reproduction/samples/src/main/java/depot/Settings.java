package depot;

import java.util.*;

public class Settings {
  private static int discount = 0;
  private static final List<String> CARRIERS = new ArrayList<>();
  private static String warehouse;

  public static void discount(int percent) {
    discount = percent; // blamed by chargesFullPrice
  }

  public static int price(int cents) {
    return cents - cents * discount / 100;
  }

  public static void addCarrier(String name) {
    CARRIERS.add(name); // blamed by startsWithNoCarrier
  }

  public static int carriers() {
    return CARRIERS.size();
  }

  public static void open(String name) {
    warehouse = name; // blamed by namesItsWarehouse
  }

  public static String warehouse() {
    return warehouse;
  }

  public static String unit() {
    return System.getProperty("depot.unit", "kg");
  }
}
