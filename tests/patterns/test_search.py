from pathlib import Path

import pytest

from pracrepair.diagnosis.localisation.ranking import rank
from pracrepair.patterns.evidence import weigh
from pracrepair.patterns.generator import list_candidates
from pracrepair.patterns.search import search
from pracrepair.patterns.watching import Watcher
from pracrepair.project.project import Project
from pracrepair.source.diffs import unified_diff
from pracrepair.source.patching import changes_of
from pracrepair.testing.coverage.measuring import measure_coverage
from pracrepair.values.records import Suspect, SuspectLine, TestReport
from pracrepair.verdict.validation.validator import Validator
from tests.support.projects import maven_project
from tests.support.running import baseline_of, service_of

pytestmark = pytest.mark.jvm

SAMPLES = Path(__file__).parent / "samples" / "bugs"
SHOP = "src/main/java/Shop.java"
MANY = range(1, 26)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {f"src/{file.parent.name}/java/{file.name}": file.read_text() for file in SAMPLES.glob("*/*.java")}
    files["src/main/java/Many.java"] = "class Many {\n  static int twice(int n) {\n    return n * 3;\n  }\n}\n"
    tests = (f"@Test public void of{n}() {{ assertEquals({2 * n}, Many.twice({n})); }}\n" for n in MANY)
    imports = "import static org.junit.Assert.*;\nimport org.junit.Test;\n"
    files["src/test/java/ManyTest.java"] = f"{imports}public class ManyTest {{\n{''.join(tests)}}}\n"
    with Project.open(maven_project(tmp_path_factory.mktemp("bugs"), files), with_tests=True) as opened:
        yield opened


@pytest.fixture(scope="module")
def service(project):
    with service_of(project) as started:
        yield started


@pytest.fixture(scope="module")
def repair(project, service):
    coverage = measure_coverage(service_of(project))

    def run(test, suspects=None, seconds=300):
        targets = [f"ShopTest#{test}"] if isinstance(test, str) else test
        validator = Validator(service, targets, coverage)
        suspects = suspects or rank(service_of(project), targets, coverage)
        return search(service, validator, coverage, suspects, targets, seconds=seconds)

    return run


def added_lines(project, result):
    diff = unified_diff(project.sources, changes_of(project.sources, result.plausible[0].edits)).decode()
    return [line[1:].strip() for line in diff.splitlines() if line.startswith("+ ")]


def test_the_plainest_of_several_plausible_patches_comes_first_and_is_explained(project, repair):
    result = repair("tenItemsEarnADiscount")
    texts = [changes_of(project.sources, found.edits)[SHOP] for found in result.plausible]
    assert len(texts) == len(set(texts)) > 1
    assert added_lines(project, result) == ["if (items >= 10) {"]
    assert result.plausible[0].family == "operator"
    assert result.plausible[0].explanation == (
        "At Shop.java:5, change `items > 10` to `items >= 10`. "
        "That acts in the failing run and in none of the passing runs that were watched."
    )


def test_a_condition_is_made_that_separates_the_failing_run_from_the_passing_ones(project, repair):
    assert added_lines(project, repair("noTagsAreNotShown")) == ["if (tags != null && !tags.isEmpty()) {"]


def test_a_second_edit_builds_on_one_that_moves_the_failure_on(project, repair):
    assert added_lines(project, repair("stockIsDescribed")) == [
        'String text = stock >= 1 ? "available" : "sold out";',
        "if (stock >= 100) {",
    ]


def test_an_edit_is_repeated_at_a_like_place_that_the_failing_run_never_reached(project, repair):
    assert added_lines(project, repair("unitsDoNotOverflow")) == [
        'return scaled((long) amount * 1000, Units.class, "kilo");',
        'return scaled((long) amount * 1000000, Units.class, "kilo");',
    ]


def test_of_many_targets_a_few_are_watched_and_all_must_pass(project, repair, caplog):
    with caplog.at_level("DEBUG", "pracrepair.patterns"):
        assert added_lines(project, repair([f"ManyTest#of{n}" for n in MANY])) == ["return n * 2;"]
    assert "changed the failure" not in caplog.text


def test_a_method_named_without_lines_is_searched_whole(project, repair):
    method = Suspect(owner="Shop", name="span", path=SHOP, line=19, score=1)
    assert added_lines(project, repair("spanOfThree", [method])) == ["low = Math.min(low, value);"]


def test_a_search_at_one_line_stays_there_and_ends_when_its_edits_run_out(repair):
    line = Suspect(owner="Shop", name="greeting", path=SHOP, line=37, score=1, lines=(SuspectLine(line=38, score=1),))
    result = repair("greetsInFrench", [line])
    assert not result.plausible
    assert 0 < result.tried < 50


def test_nothing_is_tried_without_time(repair):
    assert repair("tenItemsEarnADiscount", seconds=0).tried == 0


def test_watching_tells_which_edits_act_in_which_runs(project, service):
    target = "ShopTest#noTagsAreNotShown"
    before = TestReport(results=tuple(result for result in baseline_of(project).results if result.id == target))
    candidates = list_candidates(project, {SHOP: [13]})
    seen = Watcher(service, [target], before).watch(
        {candidate.statement for candidate in candidates}, ["ShopTest#tagsAreShown", "ShopTest#tagsMayBeNull"]
    )
    weighed = {entry.candidate.summary.rpartition(" to ")[2]: entry for entry in weigh(candidates, seen)}
    assert weighed["`tags != null && name != null`"].idle
    assert weighed["`tags != null && !tags.isEmpty()`"].disturbs == 0
    assert weighed["`tags == null`"].disturbs == 1
