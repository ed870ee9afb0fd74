import json
import threading

import psutil
import pytest

from pracrepair.eval.attempt import Attempt
from pracrepair.eval.datasets import open_benchmark
from pracrepair.eval.evaluation import claimed_folders
from pracrepair.eval.plans import Plan
from tests.support.command import pracrepair
from tests.support.endpoint import STALL, Endpoint
from tests.support.shop import debugger
from tests.support.shop_history import FIXERS_REMARK, listing, shop_repository

PRICES = {"PRACREPAIR_INPUT_PRICE": 1000, "PRACREPAIR_OUTPUT_PRICE": 0}


@pytest.fixture
def bugs(tmp_path):
    row = {"id": "shop/1", "project": shop_repository(tmp_path / "shop"), "commit": "HEAD"}
    return listing(tmp_path / "bugs.jsonl", row, {"id": "lost", "project": "nowhere"})


@pytest.mark.jvm
@pytest.mark.slow
def test_a_batch_survives_a_killed_repair_resumes_it_and_then_skips_it(bugs, tmp_path):
    def model(request):
        if len(endpoint.requests) != 2:
            return debugger(request)
        ours = psutil.Process().children(recursive=True)
        next(child for child in ours if "resume" in child.cmdline()).kill()
        return STALL

    def evaluate():
        flags = ("--model", "scripted", "--base-url", endpoint.url, "--variant", "feedback-only")
        arguments = ("eval", bugs, "--out", tmp_path / "out", "--location", "statements", *flags)
        ran = pracrepair(*arguments, env=PRICES | {"OPENAI_API_KEY": "made-up-key"})
        return ran, *json.loads((tmp_path / "out/results.json").read_text())["bugs"]

    with Endpoint(model) as endpoint:
        ran, lost, crashed = evaluate()
        assert (ran.code, lost["status"], crashed["status"]) == (3, "refused", "crashed"), ran.stderr
        assert crashed["usage"]["cost"] == pytest.approx(0.1)
        ran, _, shop = evaluate()
        assert (shop["status"], shop["run"], shop["identical"]) == ("plausible", crashed["run"], True), ran.stderr
        assert {"id", "diff", "hypothesis", "usage", "seconds"} <= shop.keys()
        ran, _, again = evaluate()
    assert again == shop
    assert "Skipping 1 of 2" in ran.stderr
    assert "| scripted feedback-only, location statements | all | 2 | 1 | 1 | 1 |" in ran.text
    assert len(endpoint.requests) == 3
    assert endpoint.headers[0]["Authorization"] == "Bearer made-up-key"
    assert not any(FIXERS_REMARK in prompt for prompt in endpoint.prompts)
    assert not any(b"made-up-key" in file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file())


def test_a_repair_that_does_not_end_in_time_or_is_interrupted_is_killed_and_left_unfinished(bugs, tmp_path):
    benchmark, stop = open_benchmark(str(bugs)), threading.Event()
    with claimed_folders(tmp_path / "out", benchmark, [Plan()]) as folders:
        attempt = Attempt(benchmark, benchmark.bugs()[0], Plan(), folders[Plan()], timeout=0.01)
        assert attempt.make(stop).status == "timeout"
        stop.set()
        assert attempt.make(stop).status == "stopped"
    assert not attempt.finished
    assert not any("resume" in child.cmdline() for child in psutil.Process().children() if child.status() != "zombie")


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        (["--variant", "best"], 2, "Bad value for variant"),
        (["--workers", "0"], 2, "invalid positive_number"),
        (["--model", "gpt-4o"], 3, "needs a key"),
        (["--model", "m", "--total-cost", "5"], 2, "needs --max-cost"),
        (["--ray", "local"], 2, "joins a cluster that is running"),
        (["--paper-tables"], 2, "needs --model"),
        (["--compare", "nowhere"], 2, "no readable plan.json"),
    ],
)
def test_a_mistake_stops_the_batch_before_anything_is_written(tmp_path, flags, code, message):
    ran = pracrepair("eval", "released", "--out", tmp_path / "out", *flags)
    assert ran.code == code
    assert message in ran.stderr
    assert not (tmp_path / "out").exists()


def test_patterns_get_one_run_beside_a_models_variants(tmp_path):
    bugs = listing(tmp_path / "bugs.jsonl", {"id": "lost", "project": "nowhere"})
    with Endpoint(["never asked"]) as endpoint:
        flags = ("--model", "none", "m", "--base-url", endpoint.url, "--variant", "paper", "react")
        ran = pracrepair("eval", bugs, "--out", tmp_path / "out", *flags)
    runs = [line.split(",")[0] for line in ran.text.splitlines() if "location none" in line]
    assert runs == ["| patterns", "| m paper", "| m react"], ran.stderr


@pytest.mark.jvm
@pytest.mark.slow
def test_a_released_bug_is_repaired_without_a_key_and_scored(tmp_path):
    ran = pracrepair("eval", "released", "--bugs", "Lang-51", "--out", tmp_path, "--model", "none")
    (bug,) = json.loads((tmp_path / "results.json").read_text())["bugs"]
    assert (ran.code, bug["status"], bug["scenario"], bug["rank"]) == (0, "plausible", "SL", 1), ran.stderr
    assert bug["passes_further_tests"] is not None
    assert b"+                return false;" in (tmp_path / "bugs/Lang-51/developers.diff").read_bytes()


@pytest.mark.jvm
def test_a_bug_whose_time_is_up_before_any_edit_is_left_unfinished_and_begins_anew(bugs, tmp_path):
    benchmark, plan = open_benchmark(str(bugs)), Plan(max_time=0.001)
    with claimed_folders(tmp_path / "out", benchmark, [plan]) as folders:
        attempt = Attempt(benchmark, benchmark.bugs()[0], plan, folders[plan])
        first, second = attempt.make(), attempt.make()
    assert (first.status, attempt.finished) == ("unrepaired", False)
    assert first.run != second.run
