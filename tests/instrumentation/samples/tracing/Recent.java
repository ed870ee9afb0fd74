package demo;

/** The forms that JDK 17 does not have. */
public class Recent {
  sealed interface Shape permits Circle, Box {}

  record Circle(int radius) implements Shape {}

  record Box(int width, int height) implements Shape {}

  public static void main(String[] arguments) {
    area(new Circle(2));
    area(new Box(2, 2));
    area(new Box(2, 3));
    describe("long enough");
    describe(null);
    describe(new Box(1, 4));
    new Checked(-2);
  }

  static int area(Shape shape) {
    int area = switch (shape) { // stop
      case Circle circle -> // stop
        3 * circle.radius() * circle.radius();
      case Box(int width, int height) when width == height -> // stop
        width * width;
      case Box(int width, int height) -> // stop
        width * height; // stop
    };
    return area;
  }

  static int describe(Object thing) {
    int size = 0;
    switch (thing) {
      case null -> // stop
        size = -1;
      case String text when text.length() > 3 -> // stop
        size = text.length();
      default ->
        size = 1;
    }
    if (thing instanceof Box(int width, int height) && width < height) {
      size = height;
    }
    return size;
  }

  static class Base {
    Base(int size) {} // stop
  }

  static class Checked extends Base {
    Checked(int size) {
      int positive = Math.abs(size);
      super(positive);
      positive++;
    }
  }
}
