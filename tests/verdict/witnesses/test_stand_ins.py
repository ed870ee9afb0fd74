"""Witnesses for code that tests reach only through mocks, injected objects, lambdas and files."""

import pytest

from pracrepair.source.masking import SECRET_NAMES
from pracrepair.testing.coverage.measuring import measure_coverage
from pracrepair.verdict.review import review
from pracrepair.verdict.witnesses.explorer import Explorer
from pracrepair.verdict.witnesses.probing import Prober
from pracrepair.verdict.witnesses.written_tests import witness_tests
from tests.support.judging import open_plain_court
from tests.support.projects import junit_class, main_class, plain_project

pytestmark = pytest.mark.jvm

TILL = """public interface Prices { int of(String item); java.util.Optional<Offer> offer(String item); }
  public interface Mailer { void send(String text, int cents); }
  public static class Offer {
    final int percent;
    public Offer(int percent) { this.percent = percent; }
  }
  private final Prices prices;
  public Till(Prices prices) { this.prices = prices; }
  public int total(String item) {
    int cents = prices.of(item);
    return cents > 500 ? cents - 50 : cents;
  }
  public int rebate(String item) {
    return prices.offer(item).map(offer -> Math.min(offer.percent, 30)).orElse(0);
  }"""
DESK = """private Till.Mailer mailer;
  private Stock stock;
  public static class Stock { public int left() { return 0; } }
  public void remind(int cents) {
    if (cents > 10 && stock.left() > 0) mailer.send("due", cents);
  }"""
TOOLS = """public static int retry(java.util.function.Supplier<String> source) {
    return source.get().length() > 3 ? 1 : 0;
  }
  public static void count(int to, java.util.function.IntConsumer listener) {
    for (int n = 1; n < to && n < 9; n++) listener.accept(n);
  }
  public static int rows(java.nio.file.Path file) throws Exception {
    return java.nio.file.Files.readAllLines(file).size();
  }"""
TEST = """@org.mockito.Mock Till.Mailer mailer;
  @org.mockito.Mock Desk.Stock stock;
  @org.mockito.InjectMocks Desk desk;
  @Rule public org.junit.rules.TemporaryFolder folder = new org.junit.rules.TemporaryFolder();
  Till.Prices prices = mock(Till.Prices.class);
  @Test public void total() {
    when(prices.of("tea")).thenReturn(500);
    assertEquals(450, new Till(prices).total("tea"));
  }
  @Test public void rebate() {
    when(prices.offer(any())).thenAnswer(call -> java.util.Optional.of(new Till.Offer(40)));
    assertEquals(40, new Till(prices).rebate("tea"));
  }
  @Test public void reminds() {
    org.mockito.MockitoAnnotations.openMocks(this);
    when(stock.left()).thenReturn(3);
    desk.remind(10);
    verify(mailer).send("due", 10);
  }
  @Test public void retries() { assertEquals(1, Tools.retry(() -> "abc")); }
  @Test public void counts() {
    int[] last = {0};
    Tools.count(3, n -> last[0] = n);
    assertEquals(3, last[0]);
  }
  @Test public void rows() throws Exception {
    java.nio.file.Path file = folder.newFile("rows.csv").toPath();
    java.nio.file.Files.write(file, "a\\n\\nb\\n".getBytes());
    assertEquals(2, Tools.rows(file));
  }"""
CHANGES = {
    "total": ("Till", "> 500", ">= 500"),
    "rebate": ("Till", "30", "50"),
    "reminds": ("Desk", "> 10", ">= 10"),
    "retries": ("Tools", "> 3", "> 2"),
    "counts": ("Tools", "n < to", "n <= to"),
    "rows": ("Tools", "(file).size()", "(file).stream().filter(row -> !row.isEmpty()).toArray().length"),
}


@pytest.fixture(scope="module")
def court(tmp_path_factory):
    files = main_class("Till", TILL) | main_class("Desk", DESK) | main_class("Tools", TOOLS)
    imported = "import static org.mockito.Mockito.*;\npublic class"
    files |= {path: text.replace("public class", imported) for path, text in junit_class("ShopTest", TEST).items()}
    with open_plain_court(
        plain_project(tmp_path_factory.mktemp("shop"), files, "org.mockito:mockito-core:5.14.2")
    ) as one:
        yield one


@pytest.fixture(scope="module")
def reviewed(court):
    explorer, coverage = Explorer(court.project, SECRET_NAMES), measure_coverage(court.service)
    yield lambda test: review(
        Prober(court.service, explorer, coverage, [f"shop.ShopTest#{test}"]), court.patch(*CHANGES[test]), 120
    )
    explorer.close()


@pytest.mark.parametrize(
    ("test", "witness"),
    [
        (
            "total",
            'doReturn(500).when(prices).of(any()); new Till(prices).total("")` returned 500, and now returns 450',
        ),
        ("rebate", "doReturn(Optional.ofNullable(new Till.Offer(31))).when(prices).offer(any());"),
        ("reminds", "desk.remind(10); callsTo(mailer)` returned [], and now returns [send[due, 10]]"),
        ("retries", '`Tools.retry(() -> "'),
        ("counts", "Tools.count(1, a -> list.add(a)); list` returned [], and now returns [1]"),
        ("rows", r"""`Tools.rows(file("rows.csv", "\n").toPath())` returned 1, and now returns 0"""),
    ],
)
def test_the_call_is_made_again_with_stand_ins(reviewed, test, witness):
    [shown] = reviewed(test).contrasts
    assert witness in str(shown.witness)


@pytest.mark.slow
@pytest.mark.parametrize("test", ["reminds", "rows"])
def test_the_build_bears_such_witnesses_out(court, reviewed, test):
    tests = witness_tests(court.project, "shop.ShopTest", reviewed(test).contrasts)
    builds = (
        court.project.build_and_test(own | tests, ["shop.ShopWitnessTest"]) for own in (court.patch(*CHANGES[test]), {})
    )
    patched, original = (built.report for built in builds)
    assert len(patched.passing) == len(original.failures) == 1
