package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PackerTest {
    @Test
    public void fullBoxesHoldThree() {
        assertEquals(15, Order.postage(9));
        assertEquals(20, Order.postage(10));
    }

    @Test
    public void nothingNeedsNoBox() {
        assertEquals(0, new Packer().boxes(0));
    }
}
