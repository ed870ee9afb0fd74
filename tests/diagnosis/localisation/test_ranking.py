import subprocess

import pytest

from pracrepair.diagnosis.localisation.causes import group_by_cause
from pracrepair.diagnosis.localisation.ranking import rank
from pracrepair.project.project import Project
from pracrepair.testing.coverage.measuring import measure_coverage
from tests.support.projects import maven_project
from tests.support.running import baseline_of, service_of

pytestmark = pytest.mark.jvm

MAIN = """\
package app;

class Prices {
  static final int DOZEN = 13; // constant

  static int total(int count) {
    int sum = plain(count);
    return count > 9 ? bulk(sum) : sum;
  }

  static int plain(int count) {
    return count * 10 + (count < 0 ? 1 : 0);
  }

  static int bulk(int sum) {
    int rebate = sum / 10;
    if (sum > 500) {
      rebate = sum
          / 50; // continued
    }
    return sum - rebate;
  }

  static int eggs(int boxes) {
    return boxes * DOZEN;
  }
}

class Parser {
  static char parse(String text) {
    try {
      return last(text.trim());
    } catch (RuntimeException error) {
      throw new IllegalArgumentException("Unreadable", error);
    }
  }

  static char last(String text) {
    return text.charAt(text.length()); // thrown
  }
}

class Box {
  int size = 2 + 2; // field
  int[] slots = new int[2];

  void label(int a) {
    slots[0] = a + 1;
  }

  void weigh(int b) {
    slots[1] = b + 1;
  }
}

class Outside {
  static void load() throws Exception {
    Class.forName("com.example.Driver");
  }
}
"""
BROKEN = "package app;\nclass Broken {\n  static int[] table = new int[1 - 2];\n  static void use() {}\n}"
TESTS = {
    "SuiteTest": """
      @Test public void small() { assertEquals(20, Prices.total(2)); }
      @Test public void middling() { assertEquals(90, Prices.total(10)); }
      @Test public void large() { assertEquals(800, Prices.total(100)); }
      @Test public void larger() { assertEquals(1600, Prices.total(200)); }
      @Test public void breakfast() { assertEquals(12, Prices.eggs(1)); }
      @Test public void wrapped() { Parser.parse("a"); }
      @Test public void direct() { Parser.last("abc"); }
      @Test public void fresh() { assertEquals(5, new Box().size); }
      @Test public void driver() throws Exception { Outside.load(); }
      @Test public void driverAgain() throws Exception { Outside.load(); }
      @Test public void driverOnceMore() throws Exception { Outside.load(); }
      @Test public void stepwise() {
        Box box = new Box();
        box.label(1);
        assertEquals(2, box.slots[0]);
        box.label(2);
        box.weigh(1);
        assertEquals(1, box.slots[1]);
      }
    """,
    "SetUpTest": "@BeforeClass public static void open() { Broken.use(); }\n@Test public void never() {}",
}
PATH = "src/main/java/app/Prices.java"


def line(marker):
    return next(n for n, text in enumerate(MAIN.splitlines(), 1) if text.endswith(f"// {marker}"))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    header = "package app;\nimport static org.junit.Assert.*;\nimport org.junit.*;\n"
    files = {
        f"src/test/java/app/{name}.java": f"{header}public class {name} {{{body}}}" for name, body in TESTS.items()
    }
    files["src/main/java/app/Broken.java"] = BROKEN
    origin = maven_project(tmp_path_factory.mktemp("ranking"), {PATH: MAIN.replace("b + 1", "b"), **files})
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *command], cwd=origin, check=True, capture_output=True)
    (origin / PATH).write_text(MAIN)
    with Project.open(origin, with_tests=True) as opened:
        yield opened


@pytest.fixture(scope="module")
def coverage(project):
    return measure_coverage(service_of(project))


@pytest.fixture(scope="module")
def groups(project, coverage):
    return group_by_cause(service_of(project), [failure.id for failure in baseline_of(project).failures], coverage)


@pytest.fixture
def ranked(project, coverage, groups):
    return lambda name, history=False: rank(service_of(project), [f"app.{name}"], coverage, history=history)


def test_code_that_only_the_failing_test_runs_comes_first_with_its_statement(ranked):
    suspects = ranked("SuiteTest#large")
    assert (suspects[0].owner, suspects[0].name, suspects[0].path) == ("app.Prices", "bulk", PATH)
    assert suspects[0].lines[0].line == line("continued") - 1
    assert "run by 1 failing and 0 passing tests" in suspects[0].reasons[0]
    assert {suspect.name for suspect in suspects} == {"bulk", "total", "plain"}
    assert sum(suspect.score for suspect in suspects) == pytest.approx(1)


def test_the_first_cause_of_an_exception_outranks_the_method_that_wrapped_it(ranked):
    suspects = ranked("SuiteTest#wrapped")
    assert [suspect.name for suspect in suspects] == ["last", "parse"]
    assert f"line {line('thrown')} threw the exception" in suspects[0].reasons


def test_with_no_passing_test_the_checks_that_held_clear_what_they_ran(ranked):
    first = ranked("SuiteTest#stepwise")[0]
    assert first.name == "weigh"
    assert "runs code that the test's earlier checks did not" in first.reasons


def test_a_field_initializer_is_a_suspect(ranked):
    [suspect] = ranked("SuiteTest#fresh")
    assert (suspect.owner, suspect.name, suspect.lines[0].line) == ("app.Box", "<init>", line("field"))


def test_an_inlined_constant_is_a_suspect_though_it_never_runs(ranked):
    user, constant = ranked("SuiteTest#breakfast")
    assert (user.name, constant.name, constant.lines[0].line) == ("eggs", "<clinit>", line("constant"))


def test_a_failure_outside_any_test_method_is_located(ranked):
    first = ranked("SetUpTest")[0]
    assert (first.owner, first.name, first.lines[0].line) == ("app.Broken", "<clinit>", 3)


def test_a_recent_change_raises_a_method(ranked):
    plain, informed = ranked("SuiteTest#stepwise")[0], ranked("SuiteTest#stepwise", history=True)[0]
    assert informed.score > plain.score
    assert any("changed recently" in reason for reason in informed.reasons)


def test_a_test_that_passes_has_no_suspects(ranked):
    assert ranked("SuiteTest#small") == []


def test_unrelated_failures_are_told_apart_and_a_missing_class_comes_last(groups):
    names = [[test.rpartition("#")[2] for test in group] for group in groups]
    assert names[-1] == ["driver", "driverAgain", "driverOnceMore"]
    assert sorted(names[:-1]) == [
        ["app.SetUpTest"],
        ["breakfast"],
        ["direct", "wrapped"],
        ["fresh"],
        ["large", "larger"],
        ["stepwise"],
    ]
