"""Which change is named, in real repositories of a small project in plain folders."""

import pytest

from pracrepair.settings import load_settings
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.workspace.investigation import investigating
from tests.support.command import pracrepair
from tests.support.projects import junit_class, main_class, price, price_test, write_files
from tests.support.shop_history import commit, git

pytestmark = pytest.mark.jvm

PRICE = next(iter(price(2)))
FROM_A_RESOURCE = price('Integer.parseInt(java.util.ResourceBundle.getBundle("price").getString("amount"))')
FROM_A_FILE = price('(int) new java.io.File("data/price.csv").length()')


@pytest.fixture
def shop(tmp_path):
    """Its one commit is green."""
    jars = [str(jar) for jar in fetch_jars(["junit:junit:4.13.2"])]
    roots = "source_roots = ['src/main/java']\ntest_roots = ['src/test/java']\nresource_roots = ['src/main/resources']"
    settings = {"pracrepair.toml": f"[[module]]\n{roots}\nclass_path = {jars}\n"}
    commit(tmp_path / "shop", "Start", price(2) | price_test() | settings | {"src/main/resources/empty": ""})
    return tmp_path / "shop"


def blame(project):
    with investigating(project, load_settings(project, {})) as investigation:
        return investigation.breaking_change(seconds=600)


def later_work(project, count=4):
    for number in range(count):
        commit(project, "Later", main_class("Other", f"int number = {number};"))


@pytest.mark.parametrize(
    ("reading", "path", "good", "bad"),
    [
        (FROM_A_RESOURCE, "src/main/resources/price.properties", "amount=2\n", "amount=20\n"),
        pytest.param(FROM_A_FILE, "data/price.csv", "a\n", "ab\n", marks=pytest.mark.slow),
    ],
    ids=["resource", "data"],
)
def test_a_green_commit_is_not_named_although_its_undoing_mends_the_tests(shop, reading, path, good, bad):
    commit(shop, "Read the price", reading | {path: good})
    typo = commit(shop, "Typo", {path: bad})
    later_work(shop)
    change = blame(shop).change
    assert (change.commit, change.paths) == (typo, (path,))


@pytest.mark.slow
def test_a_badly_resolved_merge_is_named_and_neither_of_its_green_sides(shop):
    git(shop, "checkout", "-b", "side")
    commit(shop, "Side", price("1 + 1"))
    git(shop, "checkout", "-")
    commit(shop, "Main", price("3 - 1"))
    git(shop, "merge", "--no-commit", "--strategy=ours", "side")
    merge = commit(shop, "Merge", price("3 + 1"))
    later_work(shop)
    assert blame(shop).change.commit == merge


@pytest.mark.slow
def test_an_old_change_of_the_test_is_named_and_not_later_code(shop):
    [(path, text)] = price_test().items()
    wrong = commit(shop, "Expect three", {path: text.replace("(2,", "(3,")})
    commit(shop, "Spell it out", price("1 + 1"))
    later_work(shop)
    change = blame(shop).change
    assert (change.commit, change.lies_in, change.undoing) == (wrong, "tests", ())


@pytest.mark.slow
def test_a_commit_that_only_adds_a_class_is_named(shop):
    finding = 'try { Class.forName("shop." + "Sur" + "charge"); } catch (ClassNotFoundException e) { } return amount;'
    commit(shop, "Plugins", main_class("Price", f"static int amount = 2; public static int amount() {{ {finding} }}"))
    added = commit(shop, "Add a plugin", main_class("Surcharge", "static {\n    Price.amount++;\n  }"))
    assert blame(shop).change.commit == added


@pytest.mark.slow
def test_no_commit_is_named_if_the_one_in_question_does_not_compile(shop):
    first = commit(shop, "Half done", price("missing()"))
    second = commit(shop, "Done", price(3))
    change, reason = blame(shop)
    assert change is None
    assert f'pass before commit {first[:10]} ("Half done") and fail with commit {second[:10]}' in reason


@pytest.mark.slow
def test_a_new_test_of_an_old_fault_names_nothing_and_says_so(shop):
    write_files(shop, junit_class("NewTest", "@Test public void isThree() { assertEquals(3, Price.amount()); }"))
    result = pracrepair("why", shop, "--json").json
    assert result["broken_by"] is None
    assert "back to the uncommitted edits. --since REF" in result["broken_by_reason"]


@pytest.mark.slow
def test_a_change_inside_a_submodule_is_found_in_the_commit_that_took_it_in(shop, tmp_path):
    library, inside = tmp_path / "library", shop / "src/main/java"
    commit(library, "Price", {"shop/Price.java": price(2)[PRICE]})
    git(shop, "rm", "-r", "src/main/java")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "src/main/java")
    commit(shop, "Share the code")
    commit(inside, "Raise", {"shop/Price.java": price(3)[PRICE]})
    taken = commit(shop, "Update the library")
    change = blame(shop).change
    assert (change.commit, change.paths, len(change.undoing)) == (taken, (PRICE,), 1)


@pytest.mark.slow
def test_a_partial_clone_tells_how_to_get_its_history_and_that_works(shop, tmp_path):
    commit(shop, "Notes", {"old.md": "a line\n" * 20})
    git(shop, "mv", "old.md", "new.md")
    commit(shop, "Rename", {"new.md": "a line\n" * 21})
    bad = commit(shop, "Raise", price(3))
    git(shop, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", shop.as_uri(), "partial")
    change, reason = blame(tmp_path / "partial")
    assert change is None
    assert "`git fetch --refetch --no-filter`" in reason
    git(tmp_path / "partial", "fetch", "--refetch", "--no-filter")
    assert blame(tmp_path / "partial").change.commit == bad


@pytest.mark.slow
def test_a_repository_of_another_owner_is_named_as_the_reason(shop):
    commit(shop, "Raise", price(3))
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": 1, "GIT_CONFIG_NOSYSTEM": 1, "GIT_CONFIG_GLOBAL": shop / "none"}
    result = pracrepair("fix", shop, "--json", env=env).json
    assert result["broken_by"] is None
    assert "safe.directory" in result["broken_by_reason"]


def test_a_slip_in_an_uncommitted_feature_is_mended_and_the_feature_kept(shop):
    def fee(body):
        return main_class("Fee", f"public static int of(int items) {{\n    {body}\n  }}")

    test = junit_class("FeeTest", "@Test public void ten() { assertEquals(4, Fee.of(10)); }")
    commit(shop, "Fees", fee("return 4;") | test)
    write_files(shop, fee("if (items < 10) {\n      return 4;\n    }\n    return 5 + items / 3;"))
    result = pracrepair("fix", shop, "--json").json
    changed = [line for line in result["lead"].splitlines()[3:] if line.startswith(("-", "+"))]
    assert changed == ["-    if (items < 10) {", "+    if (items <= 10) {"]
    assert (result["broken_by"], result["broken_by_reason"]) == ("uncommitted", None)
