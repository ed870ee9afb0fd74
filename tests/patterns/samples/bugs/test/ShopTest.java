import static org.junit.Assert.assertEquals;

import java.util.List;
import org.junit.Test;

public class ShopTest {
    @Test public void tenItemsEarnADiscount() { assertEquals(5, Shop.discount(10)); }
    @Test public void nineItemsDoNot() { assertEquals(0, Shop.discount(9)); }
    @Test public void manyItemsDo() { assertEquals(5, Shop.discount(30)); }

    @Test public void noTagsAreNotShown() { assertEquals("tea", Shop.label("tea", List.of())); }
    @Test public void tagsAreShown() { assertEquals("tea [hot]", Shop.label("tea", List.of("hot"))); }
    @Test public void tagsMayBeNull() { assertEquals("tea", Shop.label("tea", null)); }

    @Test public void spanOfThree() { assertEquals(7, Shop.span(new int[] {4, 2, 9})); }
    @Test public void spanOfOne() { assertEquals(0, Shop.span(new int[] {4})); }

    @Test public void stockIsDescribed() {
        assertEquals("available", Shop.describe(1));
        assertEquals("plenty", Shop.describe(100));
    }
    @Test public void otherStockIsDescribed() {
        assertEquals("sold out", Shop.describe(0));
        assertEquals("available", Shop.describe(99));
        assertEquals("plenty", Shop.describe(500));
    }

    @Test public void unitsDoNotOverflow() {
        assertEquals(5000000000L, Units.fromKilo(5000000));
        assertEquals(5000000000L, Units.fromMega(5000));
    }

    @Test public void greetsInFrench() { assertEquals("Bonjour", Shop.greeting()); }
}
