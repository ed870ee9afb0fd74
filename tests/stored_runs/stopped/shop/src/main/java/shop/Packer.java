package shop;

public class Packer {
    /** The number of boxes that the items need, at three to a box. */
    public int boxes(int items) {
        int boxes = 0;
        int free = 3;
        for (int i = 0; i < items; i++) {
            free--;
            if (free == 1) {
                boxes++;
                free = 3;
            }
        }
        if (free < 2) {
            boxes++;
        }
        return boxes;
    }
}
