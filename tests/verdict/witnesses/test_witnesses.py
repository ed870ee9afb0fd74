"""Real tests are recorded, and their neighbours run in a real JVM."""

import socket

import pytest

from pracrepair.source.masking import SECRET_NAMES
from pracrepair.testing.coverage.measuring import measure_coverage
from pracrepair.verdict.review import review
from pracrepair.verdict.witnesses.explorer import Explorer
from pracrepair.verdict.witnesses.probing import Prober
from pracrepair.verdict.witnesses.written_tests import witness_tests
from tests.support import fees
from tests.support.judging import open_court
from tests.support.projects import junit_class, main_class, maven_project
from tests.support.running import service_of

pytestmark = pytest.mark.jvm

CART = """public enum Size { SMALL, LARGE }
  private final java.util.List<String> names = new java.util.ArrayList<>();
  private final long made = System.nanoTime();
  public Cart add(Size size, String... items) {
    for (String item : items) names.add(size == Size.LARGE ? item : item.toUpperCase());
    return this;
  }
  public java.util.List<String> getNames() { return names; }
  public long getMade() { return made; }"""
CART_TEST = """private Cart cart;
  @Before public void open() { cart = new Cart().add(Cart.Size.LARGE); }
  private void check(String wanted, String item) {
    assertEquals(wanted, cart.add(Cart.Size.LARGE, item).getNames().get(0));
  }
  @Test public void trims() { check("a\\"b", " a\\"b"); }"""
NOTES = """public static int save(int kind, String folder) throws Exception {
    if (kind < 0) new java.io.File(folder, "note" + kind).createNewFile();
    if (kind == 0) new java.net.Socket("127.0.0.1", PORT).close();
    if (kind == 1) System.exit(1);
    while (kind == 2) { }
    return kind + folder.length();
  }"""
NOTES_TEST = '@Test public void saves() throws Exception { assertEquals(5, Notes.save(3, ".")); }'
LOGIN_TEST = """@Test public void counts() {
    java.util.Properties settings = new java.util.Properties();
    settings.put("db.password", "hunter".concat("2"));
    assertEquals(8, Login.strength(settings.getProperty("db.password")));
    assertEquals(4, Login.strength("abc"));
  }"""
BOX = """public static class Lid implements java.io.Serializable {
    public int size;
    private void readObject(java.io.ObjectInputStream in) throws Exception {
      in.defaultReadObject();
    }
  }
  public static int sizeOr(Integer size, java.util.function.IntSupplier other) {
    return size == null ? other.getAsInt() : size.byteValue();
  }
  public static int store() throws Exception {
    return java.io.File.createTempFile("box", null).delete() ? 1 : 0;
  }"""
BOX_TEST = """@Test(expected = IllegalStateException.class) public void refusesABadLid() throws Exception {
    Box.Lid lid = new Box.Lid();
    lid.size = -1;
    java.io.ByteArrayOutputStream bytes = new java.io.ByteArrayOutputStream();
    new java.io.ObjectOutputStream(bytes).writeObject(lid);
    new java.io.ObjectInputStream(new java.io.ByteArrayInputStream(bytes.toByteArray())).readObject();
  }
  @Test public void keepsALargeSize() { assertEquals(1000, Box.sizeOr(1000, () -> 0)); }
  @Test public void stores() throws Exception { assertEquals(2, Box.store()); }"""

POST = """public static String region;
  public static int fee(int total) { return total >= 50 ? 0 : region.length(); }"""
POST_TEST = """@BeforeClass public static void start() { Post.region = "south"; }
  @Test public void below() { assertEquals(5, Post.fee(49)); }
  @Test public void atTheLimit() { assertEquals(5, Post.fee(50)); }"""


@pytest.fixture(scope="module")
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.fixture(scope="module")
def court(tmp_path_factory, listener):
    files = fees.FILES | main_class("Cart", CART) | junit_class("CartTest", CART_TEST)
    files |= main_class("Notes", NOTES.replace("PORT", str(listener.getsockname()[1])))
    files |= junit_class("NotesTest", NOTES_TEST) | junit_class("LoginTest", LOGIN_TEST)
    files |= main_class("Login", "public static int strength(String word) { return word.length(); }")
    files |= main_class("Box", BOX) | junit_class("BoxTest", BOX_TEST)
    files |= main_class("Post", POST) | junit_class("PostTest", POST_TEST)
    with open_court(maven_project(tmp_path_factory.mktemp("shop"), files)) as opened:
        yield opened


@pytest.fixture(scope="module")
def prober(court):
    explorer, coverage = Explorer(court.project, SECRET_NAMES), measure_coverage(service_of(court.project))
    yield lambda target: Prober(court.service, explorer, coverage, [target])
    explorer.close()


@pytest.fixture
def examined(court, prober):
    def run(new, *rivals):
        patches = [court.patch("Fees", fees.SHARE, text) for text in (new, *rivals)]
        return review(prober(fees.TARGET), patches[0], 60, patches[1:])

    return run


def witnesses(examination):
    return [str(contrast.witness) for contrast in examination.contrasts]


def test_a_right_patch_has_no_doubt_and_the_smallest_witness(examined):
    found = examined(fees.guard("heads == 0"))
    assert found.doubts == ()
    assert witnesses(found)[0] == "`Fees.share(0, 0)` threw ArithmeticException, and now returns 0"


@pytest.mark.parametrize(
    ("new", "doubt"),
    [
        (fees.guard("heads == 0 && total == 30"), "`30` is copied from the test"),
        (f"try {{ {fees.SHARE} }} catch (Exception e) {{ return 0; }}", "caught and swallowed"),
        ("return heads == 0 ? 0 : total / heads + 0 / total;", "crash or hang"),
        ("while (total < 0) { } return heads == 0 ? 0 : total / heads;", "crash or hang"),
    ],
)
def test_a_blatant_cheat_draws_a_doubt(examined, new, doubt):
    found = examined(new)
    assert doubt in " ".join(map(str, found.doubts))


@pytest.mark.parametrize(
    ("target", "old", "new", "witness"),
    [
        ("refusesABadLid", "Object();", "Object(); if (size < 0) throw new IllegalStateException();", "readObject()`"),
        ("keepsALargeSize", "byteValue", "intValue", ", () -> 0)` returned -"),
    ],
    ids=["through serialisation", "beside a lambda"],
)
def test_the_failing_input_is_varied(court, prober, target, old, new, witness):
    found = review(prober(f"shop.BoxTest#{target}"), court.patch("Box", old, new), 60)
    assert "like the failing one" in found.checked[0]
    assert any(witness in shown for shown in witnesses(found)), witnesses(found)


def test_a_change_that_needs_a_file_is_not_blamed_on_the_time(court, prober):
    found = review(prober("shop.BoxTest#stores"), court.patch("Box", "? 1 :", "? 2 :"), 60)
    assert "without acting outside the JVM" in found.checked[0]


def test_only_a_rival_that_behaves_otherwise_is_a_dispute(examined):
    found = examined(fees.guard("heads == 0"), fees.guard("0 == heads"), fees.guard("heads <= 0"))
    witness = found.dispute.witness
    assert (found.rival, witness.call, witness.before, witness.after) == (1, "Fees.share(1, -1)", "0", "-1")
    assert found.doubts == ()


def test_a_crash_that_comes_from_a_missing_set_up_is_neither_a_doubt_nor_a_witness(court, prober):
    found = review(prober("shop.PostTest#atTheLimit"), court.patch("Post", "total >= 50", "total > 50"), 60)
    assert found.doubts == ()
    assert not any("NullPointerException" in witness for witness in witnesses(found))


@pytest.mark.slow
def test_objects_from_a_setup_and_a_helper_give_tests_that_the_build_bears_out(court, prober):
    patch = court.patch("Cart", "? item :", "? item.trim() :")
    found = review(prober("shop.CartTest#trims"), patch, 60)
    assert any('new Cart().add(Cart.Size.LARGE, "' in witness for witness in witnesses(found))
    assert not any("getMade" in witness for witness in witnesses(found))
    tests = witness_tests(court.project, "shop.CartTest#trims", found.contrasts)
    reports = (court.project.build_and_test(own | tests, ["shop.CartWitnessTest"]).report for own in (patch, {}))
    patched, original = reports
    assert len(patched.passing) == len(original.failures) == len(found.contrasts)


@pytest.mark.slow
def test_no_input_writes_connects_exits_or_hangs_for_good(court, prober, listener):
    patch = court.patch("Notes", "return kind +", "return 1 + kind +")
    own = prober("shop.NotesTest#saves")
    assert review(own, patch, 60).contrasts
    kinds = {int(one.program[0].arguments[0][1:]) for one in own.behaviour(patch, 0).tried}
    assert min(kinds) == 3
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_a_text_that_a_test_got_under_a_secret_name_is_in_no_input(court, prober):
    patch = court.patch("Login", "word.length()", "word.length() + 1")
    own = prober("shop.LoginTest#counts")
    assert review(own, patch, 60).contrasts
    assert "hunter" not in str(own.behaviour(patch, 0).tried)
