import threading

import pytest

from pracrepair.errors import UsageError
from pracrepair.eval.attempt import Attempt
from pracrepair.eval.batch import run_batch
from pracrepair.eval.benchmark import Bug
from pracrepair.eval.datasets import open_benchmark
from pracrepair.eval.evaluation import choose_bugs, claimed_folders
from pracrepair.eval.plans import Plan, paper_needs, paper_plans
from pracrepair.eval.results import Result
from pracrepair.llm.messages import Usage

RELEASED = open_benchmark("released")
PLAN = Plan(model="some-model", max_cost=1)


@pytest.fixture
def attempts(tmp_path):
    with claimed_folders(tmp_path, RELEASED, [PLAN]) as folders:
        yield [Attempt(RELEASED, bug, PLAN, folders[PLAN]) for bug in RELEASED.bugs()[:8]]


def costing(usage, made):
    def worker(attempt, _):
        made.append(attempt.bug.id)
        result = Result(**dict(attempt.bug), status="unrepaired", usage=usage)
        attempt.results.store(result)
        return result

    return worker


@pytest.mark.parametrize("workers", [1, 4])
@pytest.mark.parametrize("usage", [Usage(cost=0.75), Usage(cost=None, output_tokens=10_000)])
def test_no_bug_starts_that_could_pass_the_total_cost_and_a_higher_one_goes_on(attempts, workers, usage):
    made = []
    assert run_batch(attempts, workers=workers, total_cost=3.5, worker=costing(usage, made)) == 4
    assert run_batch(attempts, workers=workers, total_cost=3.5, worker=costing(usage, made)) == 4
    assert run_batch(attempts, workers=workers, total_cost=10, worker=costing(usage, made)) == 0
    assert sorted(made) == sorted(attempt.bug.id for attempt in attempts)


def test_workers_run_at_the_same_time(attempts):
    together = threading.Barrier(4, timeout=60)

    def worker(attempt, stop):
        together.wait()
        return costing(Usage(), [])(attempt, stop)

    assert run_batch(attempts, workers=4, worker=worker) == 0


def test_a_fault_of_ours_costs_one_bug_and_keeps_its_traceback(attempts):
    def worker(attempt, stop):
        return {}["missing"] if attempt is attempts[0] else costing(Usage(), [])(attempt, stop)

    assert run_batch(attempts, worker=worker) == 1
    result = attempts[0].results.result(attempts[0].bug)
    assert result.status == "crashed"
    assert "KeyError: 'missing'" in result.reason


def test_a_folder_takes_one_batch_at_a_time_and_one_plan(tmp_path):
    with claimed_folders(tmp_path, RELEASED, [PLAN]), pytest.raises(UsageError, match="Another batch"):
        claimed_folders(tmp_path, RELEASED, [PLAN]).__enter__()
    with pytest.raises(UsageError, match="holds results with model some-model"):
        claimed_folders(tmp_path, RELEASED, [Plan(model="other", max_cost=1)]).__enter__()


def test_a_result_does_not_pass_for_the_same_id_in_another_split(attempts):
    folder = attempts[0].results
    folder.store(Result(id="Cli-1", split="1.0", status="plausible"))
    folder.require_same_split(Bug(id="Cli-1", split="1.0"))
    with pytest.raises(UsageError, match=r"holds Cli-1 of split 1\.0"):
        folder.require_same_split(Bug(id="Cli-1", split="2.0"))


def test_the_papers_runs_get_a_folder_each(tmp_path):
    with claimed_folders(tmp_path, RELEASED, paper_plans(PLAN, ["a/b:1", "c"])) as folders:
        assert len({folder.path for folder in folders.values() if folder.path.parent == tmp_path}) == 12


@pytest.mark.parametrize(
    ("benchmark", "split", "runs"),
    [("defects4j", "1.2", 12), ("defects4j", "2.0", 2), ("rwb", "1.0", 2), ("own", "", 12)],
)
def test_no_money_goes_to_an_ablation_that_the_paper_has_no_figure_for(benchmark, split, runs):
    assert sum(paper_needs(plan, benchmark, Bug(id="a", split=split)) for plan in paper_plans(PLAN, ["a", "b"])) == runs


def test_bugs_are_chosen_by_patterns():
    assert [bug.id for bug in choose_bugs(RELEASED, ["Time-3", "csv-*"])] == ["Csv-13", "Csv-15", "Time-3"]
    with pytest.raises(UsageError, match="No bug matches Chart-1"):
        choose_bugs(RELEASED, ["Chart-1"])


@pytest.mark.parametrize(
    ("name", "first", "later"),
    [("attempts", "1", "2"), ("temperature", "", "0.2"), ("trust", "false", ""), ("build_args", "-Dkey=hunter2", "-X")],
)
def test_a_batch_goes_on_only_with_the_variables_that_it_began_with(tmp_path, monkeypatch, name, first, later):
    def claim(value):
        monkeypatch.setenv(f"PRACREPAIR_{name.upper()}", value)
        with claimed_folders(tmp_path, RELEASED, [Plan()]):
            pass

    claim(first)
    with pytest.raises(UsageError, match=f"holds results with {name} "):
        claim(later)
    monkeypatch.setenv("PRACREPAIR_RETRIES", "9")
    claim(first)
    assert "hunter2" not in (tmp_path / "plan.json").read_text()


def test_a_batch_that_recorded_no_variables_goes_on(tmp_path, monkeypatch):
    (tmp_path / "plan.json").write_text('{"benchmark": "released", "plan": {"model": "none"}}')
    monkeypatch.setenv("PRACREPAIR_ATTEMPTS", "1")
    with claimed_folders(tmp_path, RELEASED, [Plan()]) as folders:
        assert folders[Plan()].heading().plan.model == "none"


@pytest.mark.parametrize(
    ("reason", "finished"),
    [
        ("the time was up before any edit was tried; raise --max-time, which counts the build too", False),
        ("none of 0 edits from fix patterns passes; a model or --at may get further", False),
        ("the time was up, and none of 10 edits from fix patterns passes", True),
    ],
)
def test_a_bug_with_no_edit_tried_is_not_finished(attempts, reason, finished):
    attempts[0].results.store(Result(**dict(attempts[0].bug), status="unrepaired", reason=reason))
    assert attempts[0].finished == finished
