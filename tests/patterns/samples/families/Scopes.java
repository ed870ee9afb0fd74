import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;

// Places where a careless edit does not compile.
class Scopes<T extends Comparable<T>> {
    record Point(int x, int y) {}

    enum Size {
        SMALL(1);

        Size(int width) {}
    }

    private static int made = 1;
    private final int size;
    private final List<T> items = new ArrayList<>();

    Scopes() {
        this(made + 1);
    }

    Scopes(int size) {
        this.size = size;
        made++;
    }

    static int blank(int a) {
        int late, other = 2;
        if (a > other) {
            late = a;
        } else if (a < 0)
            late = -a;
        else {
            throw new IllegalStateException("zero");
        }
        return late;
    }

    int captured(int step) {
        int changing = step;
        changing++;
        IntSupplier next = () -> {
            int sum = step + size;
            return sum;
        };
        return new Object() {
            int get() {
                return step * 2;
            }
        }.get() + next.getAsInt() + changing;
    }

    int read() throws IOException {
        throw new IOException();
    }

    int patterns(Object any, Map<String, ? extends T> known) {
        if (any instanceof Point point && point.x() > 0) {
            return point.y();
        }
        rows:
        for (T item : items) {
            for (int i = 0; i < size; i++) {
                if (item.compareTo(known.get("first")) > i) continue rows;
            }
        }
        return switch (size) {
            case 1 -> made;
            default -> {
                int twice = size * 2;
                yield twice;
            }
        };
    }
}
