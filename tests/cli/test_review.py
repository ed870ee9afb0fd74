"""`review`, and `check` where no test fails, on real repositories."""

import pytest

from pracrepair.diagnosis.history.branch import merge_base
from pracrepair.errors import UsageError
from tests.support.command import pracrepair, snapshot
from tests.support.projects import junit_class, main_class, maven_project, plain_project, pom, write_files
from tests.support.shop_history import commit, git

PATIENT = {"PRACREPAIR_WITNESS_TIME": 120}

FARE = """public static int cents(int age, int zones) {
    if (zones < 1) {
      throw new IllegalArgumentException("no zone");
    }
    if (age >= 65) {
      return 0;
    }
    return 150 + 50 * zones;
  }
  public static String ticket(int zones) {
    return "Zone " + zones;
  }
  public static int refund(int cents) {
    return cents / 2;
  }"""
FARE_TEST = """@Test public void adult() { assertEquals(250, Fare.cents(30, 2)); }
  @Test public void senior() { assertEquals(0, Fare.cents(80, 2)); }
  @Test(expected = IllegalArgumentException.class) public void noZone() { Fare.cents(30, 0); }
  @Test public void ticket() { assertEquals("Zone 2", Fare.ticket(2)); }"""
FILES = main_class("Fare", FARE) | junit_class("FareTest", FARE_TEST)


def branch(folder, files):
    git(folder, "branch", "-M", "main")
    git(folder, "switch", "-c", "work")
    return write_files(folder, files)


@pytest.fixture(scope="module")
def fares(tmp_path_factory):
    folder = plain_project(tmp_path_factory.mktemp("fares"), FILES)
    commit(folder)
    return branch(folder, {})


@pytest.fixture
def edited(fares):
    yield lambda files: write_files(fares, files)
    git(fares, "checkout", ".")
    git(fares, "clean", "-fd")


@pytest.mark.jvm
def test_a_branch_is_told_by_its_results_its_tests_and_what_they_miss(edited):
    code = FARE.replace("age >= 65", "age > 65").replace('"Zone "', '"Zones "').replace("cents / 2", "cents >> 1")
    code = code.replace("zones < 1", "zones < 0")
    tests = FARE_TEST.replace("@Test(expected", "@Ignore @Test(expected").replace("void adult", "void grownUp")
    tests += "\n  @Test public void fresh() { assertEquals(1, Extra.one()); }"
    extra = main_class("Extra", "static int one() { return Fare.cents(65, 1) * 0 + 1; }")
    project = edited(main_class("Fare", code) | junit_class("FareTest", tests) | extra)
    before = snapshot(project)
    ran = pracrepair("review", project, "--json", env=PATIENT)
    found = ran.json
    assert [tuple(witness.values()) for witness in sorted(found["witnesses"], key=str)] == [
        ("Fare.cents(0, 0)", 'throws IllegalArgumentException("no zone")', "150", "Fare.cents"),
        ("Fare.cents(65, 1)", "0", "200", "Fare.cents"),
        ("Fare.refund(-1)", "0", "-1", "Fare.refund"),
        ("Fare.ticket(0)", '"Zone 0"', '"Zones 0"', "Fare.ticket"),
    ]
    assert (ran.code, found["newly_failing"]) == (1, ["shop.FareTest#ticket"])
    assert [test["test"] for test in found["weakened_tests"]] == ["shop.FareTest#noZone"]
    assert [(place["method"], place["lines"]) for place in found["unreached"]] == [("Fare.refund", [17])]
    assert "assertEquals(200, actual);" in found["tests_diff"]
    assert snapshot(project) == before


@pytest.mark.jvm
def test_a_pure_rewrite_draws_nothing_and_says_how_many_inputs_ran(edited):
    code = FARE.replace("150 + 50 * zones", "50 * (zones + 3)").replace("age >= 65", "64 < age")
    ran = pracrepair("review", edited(main_class("Fare", code)), env=PATIENT)
    heading, inputs, tests = ran.text.splitlines()
    tried = int(inputs.split()[1])
    assert (ran.code, heading.partition("): ")[2]) == (0, f"the same results on {tried} inputs")
    assert (tried > 300, tests.strip()) == (True, "The build ran 4 tests: 4 pass.")


@pytest.mark.jvm
def test_check_takes_a_diff_that_changes_tests_of_a_green_project(edited):
    code = main_class("Fare", FARE.replace("age >= 65", "age > 65"))
    project = edited(code | junit_class("FareTest", FARE_TEST.replace("assertEquals(0, ", "assertNotNull(")))
    diff = git(project, "diff")
    git(project, "checkout", ".")
    ran = pracrepair("check", project, "-", "--json", stdin=f"{diff}\n".encode(), env=PATIENT)
    [result] = ran.json["results"]
    assert (ran.code, result["verdict"]) == (1, "weakened")
    assert [test["test"] for test in result["weakened_tests"]] == ["shop.FareTest#senior"]
    assert [witness["call"] for witness in result["witnesses"]] == ["Fare.cents(65, 1)"]


@pytest.mark.jvm
@pytest.mark.slow
def test_a_test_that_failed_before_is_not_new_and_the_witnesses_can_be_kept(tmp_path):
    old = junit_class("OldTest", "@Test public void broken() { fail(); }")
    commit(plain_project(tmp_path, FILES | old))
    project = branch(tmp_path, main_class("Fare", FARE.replace("age >= 65", "age > 65")))
    ran = pracrepair("review", project, env=PATIENT)
    assert (ran.code, "1 failed at the merge base too" in ran.text) == (0, True)
    git(project, "apply", ran.text.partition("`git apply ")[2].partition("`")[0])
    assert pracrepair("test", project, "--test", "FareWitnessTest").code == 0


@pytest.mark.jvm
@pytest.mark.slow
@pytest.mark.parametrize("passes", ["run > 1", "run % 3 == 0 && run < 9"])
def test_a_test_that_fails_only_at_times_is_not_blamed_on_the_branch(tmp_path, passes):
    counter = f'new java.io.File("{tmp_path.as_posix()}/run" + run).createNewFile()'
    code = (
        f"@Test public void runs() throws Exception {{ int run = 1; while (!{counter}) run++; assertTrue({passes}); }}"
    )
    commit(plain_project(tmp_path / "shop", FILES))
    found = pracrepair("review", branch(tmp_path / "shop", junit_class("OftenTest", code)), "--json").json
    assert found["newly_failing"] == []
    assert "shop.OftenTest#runs failed, and passed when it ran again" in found["checked"][-1]


def with_library(version, surefire=""):
    return pom(dependencies=[f"org.apache.commons:commons-lang3:{version}"], surefire=surefire)


@pytest.mark.jvm
@pytest.mark.slow
def test_a_new_version_of_a_library_is_a_change_like_any_other(tmp_path):
    code = "public static boolean isAmount(String text) { return NumberUtils.isNumber(text.trim()); }"
    imported = "import org.apache.commons.lang3.math.NumberUtils;\npublic class"
    files = {path: text.replace("public class", imported) for path, text in main_class("Form", code).items()}
    files |= junit_class("FormTest", '@Test public void signed() { assertFalse(Form.isAmount(" +15")); }')
    files |= junit_class("SlowTest", "@Test public void runs() { }") | {".gitignore": "target"}
    commit(maven_project(tmp_path, files | {"pom.xml": with_library("3.4")}))
    excluding = "<excludes><exclude>**/Slow*</exclude></excludes>"
    project = branch(tmp_path, {"pom.xml": with_library("3.14.0", excluding)})
    found = pracrepair("review", project, "--json", env=PATIENT).json
    assert {(witness["method"], witness["after"]) for witness in found["witnesses"]} >= {("Form.isAmount", "true")}
    assert found["newly_failing"] == ["shop.FormTest#signed"]
    assert [test["test"] for test in found["weakened_tests"]] == ["shop.SlowTest#runs"]
    [cause] = pracrepair("why", project, "--json", env=PATIENT).json["causes"]
    assert [(call["call"], call["after"]) for call in cause["library_calls"]] == [
        ('NumberUtils.isNumber("+15")', "true")
    ]


def test_the_merge_base_is_that_with_the_main_branch_however_far_that_has_come(tmp_path):
    first = commit(tmp_path, files={"a": "1"})
    git(tmp_path, "branch", "-M", "master")
    commit(tmp_path, files={"a": "2"})
    git(tmp_path, "switch", "-c", "work", first)
    write_files(tmp_path, {"new": ""})
    assert merge_base(tmp_path) == (first, "master")


def test_a_branch_that_only_the_remote_has_is_found_by_its_short_name(tmp_path):
    first = commit(tmp_path / "theirs", files={"a": "1"})
    commit(branch(tmp_path / "theirs", {"a": "2"}))
    git(tmp_path, "clone", "theirs", "ours")
    assert merge_base(tmp_path / "ours") == merge_base(tmp_path / "ours", "main") == (first, "origin/main")


@pytest.mark.parametrize(
    ("folder", "ref", "message"),
    [
        ("plain", None, "in no Git repository"),
        ("theirs", "mian", "knows no branch, tag or commit mian"),
        ("theirs", "work", "Nothing to review"),
        ("single", None, "no branch main or master .* shallow. Run `git fetch --unshallow`"),
        ("shallow", "main", "no merge base of HEAD and origin/main. This shallow clone"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_the_cause(tmp_path, folder, ref, message):
    (tmp_path / "plain").mkdir()
    commit(tmp_path / "theirs", files={"a": "1"})
    commit(branch(tmp_path / "theirs", {"a": "2"}))
    for name, flag in (("single", "--single-branch"), ("shallow", "--no-single-branch")):
        git(tmp_path, "clone", "--depth=1", flag, (tmp_path / "theirs").as_uri(), name)
    with pytest.raises(UsageError, match=message):
        merge_base(tmp_path / folder, ref)
