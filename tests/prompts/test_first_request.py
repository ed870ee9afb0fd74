"""What a model reads before it has asked anything, and what the tools that read code add to it."""

import pytest

from pracrepair.nodes.locate import KEPT
from pracrepair.prompts.briefing import Briefing
from pracrepair.prompts.neighbour import beginning_of
from pracrepair.prompts.rendering import render
from pracrepair.settings import load_settings
from pracrepair.state import State
from pracrepair.testing.coverage.failing_runs import failing_runs
from pracrepair.tools.data_files import data_files
from pracrepair.tools.failing_path import failing_path
from pracrepair.tools.toolbox import Toolbox
from pracrepair.workspace.investigation import Investigation, investigating
from tests.support.projects import junit_class, main_class, plain_project

pytestmark = pytest.mark.jvm

LABELS = "|".join(f"label{number}" for number in range(40))
CLASSES = {
    "Money": """final int cents;
  Money(int cents) { this.cents = cents; }
  public String toString() { return cents / 100 + " euros"; }""",
    "Tab": """int sum;
  public String toString() { return "owes " + sum; }""",
    "Card": """String password = "open-sesame-1";
  public String toString() { return new StringBuilder(password).reverse().toString(); }""",
    "Vault": """public String toString() { return "combination 4711"; }""",
    "Rule": """interface Taxed { int tax(int cents); }
  int round(int cents) { return cents; }""",
    "Till": """static class Flat extends Rule implements Rule.Taxed { public int tax(int cents) { return 0; } }

  /**
   * Charges a price.
   */
  static int charge(Money price, Tab tab, Card card, Vault vault) {
    int total = price.cents + tab.sum + new Flat().tax(price.cents);
    String code = card.password;
    if (total < 0) {
      total = 0;
    }
    return total + code.length();
  }

  static int rebate(int cents) {
    return cents > 500 ? cents / 50 : 0;
  }

  static int sum(java.util.List<Integer> prices) {
    return prices.stream().mapToInt(price -> price + 1).sum();
  }""",
    "Menu": """static int depth(int levels) {
    return levels == 0 ? 0 : 1 + Math.max(0, below(levels));
  }
  public static int below(int levels) {
    return depth(levels);
  }""",
    "Mail": f"""static final java.util.regex.Pattern HOST = java.util.regex.Pattern.compile("({LABELS}|a\\\\.)*end");
  static boolean isHost(String text) {{
    return HOST.matcher(text).matches();
  }}""",
}
TESTS = """@org.junit.Rule public org.junit.rules.TestName name = new org.junit.rules.TestName();
  int unused;
  @Test public void charges() throws Exception {
    java.nio.file.Files.readAllBytes(java.nio.file.Paths.get("data", "prices.txt"));
    java.nio.file.Files.readAllBytes(java.nio.file.Paths.get(".env"));
    Tab tab = new Tab();
    int paid = Till.charge(new Money(300), tab, new Card(), new Vault());
    tab.sum = 99;
    assertEquals(1, paid);
  }
  @Test public void rebates() {
    Till.rebate(1);
    int rebate = Till.rebate(1000);
    for (int i = 0; i < 30; i++) Till.rebate(2);
    assertEquals(100, rebate);
  }
  @Test public void sums() { assertEquals(3, Till.sum(java.util.Arrays.asList(1, 2))); }
  @Test public void recurses() { Menu.depth(1); }
  @Test public void overflows() { Mail.isHost("a.".repeat(200000)); }"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    files = {"data/prices.txt": "tea=3\ndb.password=hunter2\n", ".env": "A=hunter2\n"} | junit_class("TillTest", TESTS)
    for name, body in CLASSES.items():
        files |= main_class(name, body)
    origin = plain_project(tmp_path_factory.mktemp("shop"), files)
    with investigating(origin, load_settings(origin, {"exclude": ["Vault.java"]})) as investigation:
        investigation.find_failing()
        yield investigation.workspace


def briefed(workspace, test):
    investigation = Investigation(workspace, [f"shop.TillTest#{test}"])
    [failure] = (one for one in workspace.service.results.known().failures if one.id.endswith(f"#{test}"))
    run = failing_runs(workspace.service, [failure], workspace.tracer.masking)[failure.id]
    suspects = investigation.rank_suspects()[:KEPT]
    parts = failing_path(run, workspace.tracer.sources(), suspects), *data_files(run.files, workspace.files)
    given = {"suspects": suspects, "failures": [failure], "failing_path": "\n".join(parts)}
    state = State(project=".", settings=workspace.settings, **given)
    return state, Briefing(state, workspace.project.sources)


def request(workspace, test):
    return render("conclude", *briefed(workspace, test), java=17).text


def tool(workspace, test, name, **arguments):
    investigation = Investigation(workspace, [f"shop.TillTest#{test}"])
    investigation.choose_targets()
    return Toolbox(investigation, None, lambda *_: None).call(name, arguments)


@pytest.fixture(scope="module")
def charges(workspace):
    return request(workspace, "charges")


def test_a_value_is_shown_as_its_class_describes_it(charges):
    assert "Till#charge(price=Money(3 euros), " in charges
    assert "with total=300" in charges


def test_an_object_that_changed_after_the_call_is_shown_by_its_type_alone(charges):
    assert "tab=Tab, " in charges
    assert "owes 99" not in charges


def test_no_description_shows_a_secret_or_an_excluded_class(charges):
    assert "card=Card{password=<masked>}, vault=Vault)" in charges
    assert 'code="<masked>"' in charges
    assert not any(word in charges for word in ("emases", "4711"))


def test_the_data_files_that_the_test_read_are_shown_unless_they_are_hidden(charges):
    assert "## data/prices.txt, which the test opened\n1| tea=3\n" in charges
    assert "hunter2" not in charges


def test_lines_that_did_not_run_are_marked(charges):
    assert [row.partition("|")[2].strip() for row in charges.splitlines() if row.startswith("~")] == ["total = 0;"]


def test_the_invocation_that_the_failure_depends_on_is_the_one_shown(workspace):
    assert "Till#rebate(cents=1000) returns 20 [#2 of 32" in request(workspace, "rebates")
    path = tool(workspace, "rebates", "get_execution_path", method="Till#rebate")
    assert "32 invocations; the one nearest the failure in full" in path
    assert path.endswith("returns 20")


def test_a_stack_that_a_library_fills_still_leads_to_the_method_and_its_whole_constant(workspace):
    text = request(workspace, "overflows")
    assert "java.util.regex.Pattern$" in text
    assert text.partition("# Suspects")[2].partition("## ")[2].startswith("Mail#isHost")
    assert 'label39|a\\\\.)*end"); [a literal of 319 characters]' in text


def test_both_halves_of_an_endless_recursion_are_shown(workspace):
    text = request(workspace, "recurses")
    assert "| public static int below(int levels) {" in " ".join(text.split())
    assert "| static int depth(int levels) {" in " ".join(text.split())


def test_a_flat_ranking_gives_the_map_and_no_code(workspace):
    state, _ = briefed(workspace, "rebates")
    state = state.model_copy(update={"suspects": [one.model_copy(update={"score": 0.01}) for one in state.suspects]})
    text = render("conclude", state, Briefing(state, workspace.project.sources), java=17).text
    assert "No method stands out" in text
    assert "Till#rebate(cents=1000)" in text
    assert "cents / 50" not in text


def test_further_tests_see_the_annotated_fields_of_their_neighbour(workspace):
    _, briefing = briefed(workspace, "rebates")
    rows = beginning_of(workspace.project.sources.file("TillTest.java"), briefing.tests)
    assert rows[-2:] == ["public class TillTest {", "  " + TESTS.splitlines()[0]]


def test_a_lambda_is_no_invocation_of_its_method(workspace):
    path = tool(workspace, "sums", "get_execution_path", method="Till#sum")
    assert path.splitlines()[0].endswith(": 1 invocation")
    assert path.count("A lambda in invocation 1") == 2


def test_one_call_finds_an_inherited_method_and_the_implementation_that_ran(workspace):
    assert "int round(int cents)" in tool(workspace, "charges", "get_code_of_method", method="Flat#round")
    assert "{ return 0; }" in tool(workspace, "charges", "get_code_of_method", method="Taxed#tax")


def test_a_java_file_is_read_without_its_header_and_javadoc(workspace):
    text = tool(workspace, "charges", "read_file", path="Till.java")
    assert text.splitlines()[1] == "3| public class Till {"
    assert "Charges a price" not in text
    assert text.endswith("}")
