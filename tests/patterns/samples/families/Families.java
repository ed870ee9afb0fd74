import java.util.List;

// A comment "family: code" says that the family has an edit for this line whose result holds that code.
// Runs of white space count as one space.
class Families {
    static final int MODE_READ = 1;
    static final int MODE_WRITE = 2;

    enum Colour { RED, BLUE }

    private int mode;
    private int count;
    private String name;
    private List<String> items;

    int variables(int width, int height) {
        int area = width * width; // variable: int area = width * height;
        Colour colour = Colour.RED; // variable: colour = Colour.BLUE;
        return divide(height, area); // variable: return divide(area, height);
    }

    int divide(int a, int b) {
        return a / b; // range check: if (b == 0) { return 0; } return a / b;
    }

    boolean conditions(String text, boolean strict) {
        if (text != null && strict) { // condition: if (strict) {
            count++; // deletion: strict) { } if (mode
        }
        if (mode == MODE_READ) { // condition: if (mode == MODE_READ || mode == MODE_WRITE) {
            return strict; // condition: return !strict;
        }
        return text != null; // condition: return text != null && !text.isEmpty();
    }

    int operators(int a, int b, String text) {
        if (a < b) { // operator: if (a <= b) {
            count = a; // operator: count += a;
        }
        if (text == name) { // operator: if (text.equals(name)) {
            return a - b + count; // operator: return a - (b + count);
        }
        return (a + b) * 2; // operator: return a + b + 2;
    }

    String literals(String text, int end) {
        boolean open = false; // literal: boolean open = true;
        long mask = 0xffL; // literal: long mask = 0x100L;
        if (end > 0) {
            return text.substring(0, end); // bound: return text.substring(0, end - 1);
        }
        return text.trim(); // null check: if (text == null) { return null; } return text.trim();
    }

    int checks(int[] values, int index, Object any) {
        if (values[index] > 0) { // range check: if (index < values.length && values[index] > 0) {
            return ((String) any).length(); // type check: if (!(any instanceof String)) { return 0; }
        }
        for (String item : items) {
            count += item.length(); // guard: if (item.isEmpty()) { continue; } count +=
        }
        return name.indexOf('.'); // method: return name.lastIndexOf('.');
    }

    int overloads(String text, int from) {
        return text.indexOf(","); // method: return text.indexOf(",", from);
    }

    double numbers(int a, int b, byte octet) {
        long product = a * b; // cast: long product = (long) a * b;
        int unsigned = octet; // cast: int unsigned = octet & 0xff;
        return a / b; // cast: return (double) a / b;
    }

    void add(String item) {
        items.add(item);
        count++;
    }

    void addTwice(String item) {
        items.add(item); // insertion: String item) { items.add(item); count++; switch
        switch (mode) {
            case MODE_READ:
                name = item; // insertion: name = item; break; case MODE_WRITE
            case MODE_WRITE:
                name = null;
        }
    }

    void order(boolean ready) {
        if (ready) {
            name = "ready";
            mode = count; // move: name = "ready"; } mode = count; }
        }
    }

    void tidy(String item) {
        add(item);
        items.clear(); // move: try { add(item); } finally { items.clear(); }
    }

    void limit(int size) {
        if (size < 1) {
            throw new IllegalArgumentException("Too small"); // rejection: new IllegalStateException("Too small");
        }
    }

    void resize(int size) {
        count = size; // rejection: if (size < 1) { throw new IllegalStateException("Too small"); } count = size;
        mode = size; // rejection: if (count < 0) { throw new IllegalStateException("Required: count >= 0"); } mode
    }

    List<String> copies(List<String> names, int[] sizes) {
        items = names; // copy: import java.util.ArrayList; import java.util.List;
        items = names; // copy: items = names == null ? null : new ArrayList<>(names);
        sizes[0] = 1; // copy: int[] sizesCopy = sizes.clone(); sizesCopy[0] = 1; count += sizesCopy.length;
        count += sizes.length; // cast: count = (int) Math.min((long) count + sizes.length, Integer.MAX_VALUE);
        return items; // copy: return new ArrayList<>(items);
    }

    boolean has(String item) {
        return name.equals(item); // method: return Objects.equals(name, item);
    }

    void drop(String item) {
        items.remove(item); // guard: if (!has(item)) { return; } items.remove(item);
    }

    int arms(int size, int limit) {
        return switch (mode) {
            case 1 -> size + 1; // operator: case 1 -> size - 1;
            case 2 -> size; // variable: case 2 -> limit;
            default -> 0; // literal: default -> 1;
        };
    }

    String expressions(String text) {
        name = text; // expression: name = text.trim();
        return text.toLowerCase(); // expression: return text; }
    }
}
