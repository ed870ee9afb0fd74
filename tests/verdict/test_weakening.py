import pytest

from pracrepair.source.sources import SourceFile
from pracrepair.verdict.revision import Revision
from pracrepair.verdict.weakening import changed_tests, weakenings

BEFORE = "@Test void fee() { assertEquals(5, fee(49)); assertEquals(0.5, rate(), 1e-9); assertTrue(free(50)); }"


def found(old, new):
    assert old in BEFORE
    files = (f"class T {{ {body} }}".encode() for body in (BEFORE, BEFORE.replace(old, new)))
    return list(map(str, weakenings(*(SourceFile("T.java", data, "utf-8", "test") for data in files))))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("5, fee(49)", "7, fee(74)"),
        ("assertTrue(free(50));", "assertFalse(free(50)); assertTrue(free(75));"),
        ("assertTrue", "assertFalse"),
        ("@Test", "/* not @Disabled */ @Test"),
    ],
)
def test_new_values_and_further_checks_are_no_weakening(old, new):
    assert found(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("assertEquals(5, fee(49));", "", "drops"),
        ("assertEquals(5, fee(49));", "/* assertEquals(5, fee(49)); */", "drops"),
        ("assertEquals(5, fee(49))", "assertNotNull(fee(49))", "drops"),
        ("assertEquals(5, fee(49));", "try { assertEquals(5, fee(49)); } catch (Error e) {}", "catches"),
        ("assertEquals(5", "if (false) assertEquals(5", "condition"),
        ("assertEquals(5", "assumeTrue(false); assertEquals(5", "skipped"),
        ("@Test", "@Disabled @Test", "skipped"),
        ("@Test", "@Test(expected = Error.class)", "skipped"),
        ("@Test", "", "removes a test"),
        ("1e-9", "0.5f", "tolerance"),
        ("5, fee(49)", "5, fee(49), 2", "tolerance"),
        ("5, fee(49)", "fee(49), fee( 49 )", "cannot fail"),
        ("free(50)", "true", "cannot fail"),
    ],
)
def test_each_way_to_check_less_is_named(old, new, told):
    weakenings = found(old, new)
    assert weakenings
    assert all(told in weakening for weakening in weakenings)


SUITE = """package shop;
import org.junit.jupiter.api.*;
class CartTest {
  static final double DELTA = 0.001;
  @BeforeEach void open() { cart = new Cart(); }
  @AfterEach void close() { verifyNoMoreInteractions(mailer); }
  @Test void sums() { cart.add("a"); assertEquals(5, cart.total()); assertEquals(1, cart.count()); }
  @Test void names() { assertEquals(List.of("a", "b"), cart.names()); }
  @Test void label() { assertThat(cart.label()).isEqualTo("2 items"); }
  @Test void order() { assertThat(cart.names()).hasSize(2).containsExactly("a", "b"); }
  @Test void matcher() { assertThat(cart.tax(), is(19)); }
  @Test void rate() { assertEquals(0.19, cart.rate(), DELTA); }
  @Test void both() { assertTrue(cart.isOpen() && cart.isPaid()); }
  @Test void bound() { assertTrue(cart.weight() < 100); }
  @Test void refuses() { assertThrows(IllegalStateException.class, () -> cart.pay(-1)); }
  @Test void idiom() { try { cart.pay(0); fail(); } catch (IllegalArgumentException expected) { } }
  @Test void mails() { cart.pay(5); verify(mailer, times(1)).send("paid"); }
  @Test @Timeout(2) void quick() { check(cart.load()); }
  @Test void many() { for (int n = 0; n < 500; n++) { assertEquals(n, cart.echo(n)); } }
  @Test void smoke() { cart.print(); }
  @Test void parts() {
    assertNotNull(cart.tags()); assertEquals(1, cart.tags().size()); assertEquals("x", cart.tags().get(0)); }
  @ParameterizedTest @ValueSource(ints = {1, 2, 3}) void sizes(int n) { assertTrue(cart.fits(n)); }
  @ParameterizedTest @MethodSource("rows") void fees(int n, int fee) { assertEquals(fee, cart.fee(n)); }
  static Stream<Arguments> rows() { return Stream.of(arguments(1, 5), arguments(50, 0)); }
  @RepeatedTest(20) void races() { assertFalse(cart.race()); }
  @Nested class Empty { @Test void free() { assertEquals(0, cart.shipping()); } }
  private void check(Cart loaded) { assertEquals(cart, loaded); }
}"""
SUMS = "assertEquals(5, cart.total());"
NAMES = '@Test void names() { assertEquals(List.of("a", "b"), cart.names()); }'


def compared(old, new, other_file=""):
    assert old in SUITE
    texts = {"CartTest.java": (SUITE, SUITE.replace(old, new)), "MoreTest.java": ("", other_file)}
    files = ((SourceFile(path, text.encode(), "utf-8", "test") for text in pair) for path, pair in texts.items())
    return changed_tests(Revision(*pair) for pair in files)


@pytest.mark.parametrize(
    ("old", "new", "test", "told"),
    [
        (NAMES, "", "names", "deletes"),
        (NAMES, f"// {NAMES}", "names", "deletes"),
        (NAMES, "@Test void other() { assertTrue(shop.isOpen()); }", "names", "deletes"),
        ("@Test void names", "@Disabled @Test void names", "names", "skipped"),
        ("@Test void names", "@Disabled @Test void renamed", "names", "skipped"),
        ("@Test void names", "@EnabledOnOs(WINDOWS) @Test void names", "names", "skipped"),
        ("@Test void names", "@Test private void names", "names", "private"),
        ("@Test void names", "@RetryingTest(3) void names", "names", "tried again"),
        ("@Nested class", "@Disabled @Nested class", "free", "skipped"),
        ("@Nested class", "class", "free", "@Nested"),
        ("cart = new Cart();", "Assumptions.assumeTrue(false);", "open", "skipped"),
        ("verifyNoMoreInteractions(mailer);", "", "close", "drops"),
        (SUMS, "", "sums", "drops `assertEquals(5, cart.total())`"),
        (SUMS, "assertTrue(cart.total() >= 0);", "sums", "weaker"),
        (SUMS, "assertNotEquals(0, cart.total());", "sums", "weaker"),
        (SUMS, "assertTrue(cart.total() == 5 || cart.total() == 6);", "sums", "weaker"),
        (SUMS, "int wanted = cart.total(); assertEquals(wanted, cart.total());", "sums", "cannot fail"),
        (SUMS, f"if (slow) return; {SUMS}", "sums", "after a return"),
        (SUMS, f"Runnable later = () -> {{ {SUMS} }};", "sums", "lambda"),
        ('List.of("a", "b"), cart.names()', "2, cart.names().size()", "names", "weaker"),
        ('.isEqualTo("2 items")', '.contains("items")', "label", "weaker"),
        ('.isEqualTo("2 items")', "", "label", "cannot fail"),
        ("containsExactly(", "containsExactlyInAnyOrder(", "order", "weaker"),
        ('.containsExactly("a", "b")', "", "order", "drops"),
        ("is(19)", "is(notNullValue())", "matcher", "weaker"),
        ("DELTA = 0.001", "DELTA = 0.5", "rate", "tolerance"),
        (" && cart.isPaid()", "", "both", "drops"),
        ("() && cart", "() || cart", "both", "weaker"),
        ("< 100)", "< 9000)", "bound", "weaker"),
        ("IllegalStateException.class", "Exception.class", "refuses", "weaker"),
        (" fail();", "", "idiom", "drops `fail()`"),
        ("catch (IllegalArgumentException", "catch (Throwable", "idiom", "catches"),
        ('send("paid")', "send(anyString())", "mails", "weaker"),
        ("times(1)", "atLeast(0)", "mails", "weaker"),
        ("@Timeout(2)", "@Timeout(200)", "quick", "time limit"),
        ("check(cart.load());", "cart.load();", "quick", "drops"),
        ("assertEquals(cart, loaded);", "assertNotNull(loaded);", "check", "weaker"),
        ("n < 500", "n < 5", "many", "fewer cases"),
        ("{ assertEquals(n,", "{ if (n > 3) continue; assertEquals(n,", "many", "jump"),
        ("cart.print();", "", "smoke", "empties"),
        ("cart.print();", "try { cart.print(); } catch (Exception e) { }", "smoke", "catches"),
        ("{1, 2, 3}", "{1, 2}", "sizes", "fewer cases"),
        (", arguments(50, 0)", "", "rows", "fewer cases"),
        ("@RepeatedTest(20)", "@RepeatedTest(2)", "races", "fewer cases"),
        ("@RepeatedTest(20)", "@Test", "races", "fewer cases"),
    ],
)
def test_a_weakened_test_is_named_with_what_was_done(old, new, test, told):
    [weakened] = compared(old, new).weakened
    assert (weakened.test.partition("#")[2], told in weakened.how) == (test, True), weakened.how


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (SUMS, "assertThat(cart.total()).isEqualTo(5);"),
        (SUMS, 'assertEquals(5, cart.total(), "the total");'),
        (SUMS, f"assertAll(() -> {{ {SUMS} }});"),
        (SUMS, f"{SUMS} }} @Test void counts() {{"),
        (SUMS, f"{SUMS} if (slow) {{ assertTrue(cart.isOpen()); }}"),
        (SUMS, "totals(5); assertEquals(1, cart.count()); } void totals(int n) { assertEquals(n, cart.total());"),
        ('cart.add("a");', "cart.add(new Item() { int size() { if (big) return 2; return 1; } });"),
        ("assertTrue(cart.weight() < 100)", "assertEquals(40, cart.weight())"),
        ("< 100)", "< 50)"),
        (".hasSize(2)", ""),
        ("DELTA = 0.001", "DELTA = 0.00001"),
        ("() && cart.isPaid()", "()); assertTrue(cart.isPaid()"),
        ("assertFalse(cart.race())", "assertTrue(!cart.race())"),
        ("{1, 2, 3}", "{1, 2, 3, 4}"),
        ("@Timeout(2)", "@Timeout(value = 900, unit = MILLISECONDS)"),
        (
            "try { cart.pay(0); fail(); } catch (IllegalArgumentException expected) { }",
            "assertThrows(IllegalArgumentException.class, () -> cart.pay(0));",
        ),
        (
            'assertNotNull(cart.tags()); assertEquals(1, cart.tags().size()); assertEquals("x", cart.tags().get(0));',
            'assertEquals(List.of("x"), cart.tags());',
        ),
        (
            "@Test void free() { assertEquals(0, cart.shipping()); }",
            "@ParameterizedTest @ValueSource(ints = 0) void costs(int fee) { assertEquals(fee, cart.shipping()); }",
        ),
    ],
)
def test_a_rewritten_or_stronger_test_is_not_weakened(old, new):
    assert compared(old, new).weakened == []


def test_an_excluded_file_is_not_quoted():
    before = SourceFile("CartTest.java", SUITE.encode(), "utf-8", "test", hidden=True)
    assert list(map(str, weakenings(before, before.with_data(SUITE.replace(SUMS, "").encode())))) == [
        "drops [excluded]"
    ]


def test_a_renamed_or_moved_test_is_followed():
    renamed, moved = compared("void names", "void lists"), compared(NAMES, "", f"class MoreTest {{ {NAMES} }}")
    assert (renamed.weakened, renamed.added, renamed.renamed) == (
        [],
        [],
        {"shop.CartTest#names": "shop.CartTest#lists"},
    )
    assert (moved.weakened, moved.added, moved.renamed) == ([], [], {"shop.CartTest#names": "MoreTest#names"})


def test_new_tests_and_new_expectations_are_told_apart():
    found = compared(SUMS, "assertEquals(6, cart.total());", "class MoreTest { @Test void more() { } }")
    assert (found.weakened, found.added, found.updated) == ([], ["MoreTest#more"], ["shop.CartTest#sums"])
