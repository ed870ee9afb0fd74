package shop;

public class Order {
    public static int postage(int items) {
        return 5 * new Packer().boxes(items);
    }
}
