import java.util.List;

class Shop {
    static int discount(int items) {
        if (items > 10) {
            return 5;
        }
        return 0;
    }

    static String label(String name, List<String> tags) {
        String label = name;
        if (tags != null) {
            label += " " + tags;
        }
        return label;
    }

    static int span(int[] values) {
        int low = values[0];
        int high = values[0];
        for (int value : values) {
            low = Math.max(low, value);
            high = Math.max(high, value);
        }
        return high - low;
    }

    static String describe(int stock) {
        String text = stock > 1 ? "available" : "sold out";
        if (stock > 100) {
            text = "plenty";
        }
        return text;
    }

    static String greeting() {
        return "Hello";
    }
}
