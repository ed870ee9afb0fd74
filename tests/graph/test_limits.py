"""A run that a limit ends goes on from there with a higher one."""

import json
import logging
import time

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from pracrepair import build_graph
from pracrepair.cli.main import main
from pracrepair.graph import checkpoints
from pracrepair.llm.messages import Prompt
from pracrepair.nodes import search_patterns
from pracrepair.nodes.session import Session
from pracrepair.runs import Run
from pracrepair.system import progress
from pracrepair.system.stopping import TimeUp
from pracrepair.values.decisions import Answer
from pracrepair.verdict.validation.validator import Validator
from pracrepair.workspace.investigation import Investigation
from tests.support.endpoint import Endpoint, completion, error
from tests.support.shop import FIXED, PACKER, WHOLE_PATCH, debugger, shop_project, task_of

THREAD = {"configurable": {"thread_id": "one"}}
REPLY = completion(json.dumps({"evidence": "e", "answer": "a", "implication": "i"}), usage=(10, 1000))


@pytest.fixture
def server(stand_ins):
    """Each of three answers takes two requests, so a limit can fall inside a node."""

    def answer(state, session):
        for part in (1, 2):
            session.model.decide(Prompt("answer", state.step, "Answer.", f"{len(state.asked)}.{part}"), Answer)
        return stand_ins.answer(state, session)

    stand_ins.replace("answer", answer)
    with Endpoint([REPLY]) as endpoint:
        stand_ins.given["options"] = {"base_url": endpoint.url, "questions": 3, "input_price": 0, "output_price": 1000}
        yield endpoint


@pytest.fixture
def command(capsys, monkeypatch):
    logger = logging.getLogger("pracrepair")
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments):
        code = main([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        return code, json.loads(printed.out), printed.err

    return run


def asked_once_each(server):
    return len(server.prompts) == len(set(server.prompts)) == 6


@pytest.mark.parametrize(("limit", "one_request"), [("max_tokens", 1010), ("max_cost", 1)])
def test_a_python_run_goes_on_as_often_as_its_limit_is_raised(stand_ins, server, limit, one_request):
    stand_ins.given["options"][limit] = one_request
    result = build_graph().invoke(stand_ins.given)
    assert (result["status"], len(server.requests)) == ("unrepaired", 1)
    assert checkpoints.resume(result["run"]) == result
    assert checkpoints.resume(result["run"], {limit: 3 * one_request})["usage"]["requests"] == 3
    assert checkpoints.resume(result["run"], {limit: 100 * one_request})["reason"] == "the stand-in has no patch"
    assert asked_once_each(server)


def test_a_run_goes_on_in_the_callers_own_checkpoints(stand_ins, server):
    stand_ins.given["options"]["max_cost"] = 3
    graph = build_graph(InMemorySaver())
    assert "cost limit of $3" in graph.invoke(stand_ins.given, THREAD)["reason"]
    graph.change_settings(THREAD, {"max_cost": 10})
    assert graph.invoke(None, THREAD)["reason"] == "the stand-in has no patch"
    assert asked_once_each(server)


def test_the_command_says_how_to_go_on_and_does_only_with_a_higher_limit(server, command, tmp_path):
    fix = ["fix", tmp_path, "--model", "m", "--base-url", server.url, "--questions", 3]
    code, result, said = command(*fix, "--max-tokens", 3000)
    assert (code, result["status"]) == (1, "unrepaired")
    assert f"pracrepair resume {result['run']} --max-tokens" in said
    code, again, said = command("resume", result["run"])
    assert (code, again, "no higher one is given" in said) == (1, result, True)
    assert command("resume", "--max-tokens", 50_000)[1]["reason"] == "the stand-in has no patch"
    assert asked_once_each(server)


def test_each_of_many_resumes_takes_its_own_flags(server, command, tmp_path):
    with Endpoint([error(401, "expired")]) as wrong:
        run = command("fix", tmp_path, "--model", "m", "--base-url", wrong.url, "--questions", 3)[1]["run"]
        assert [command("resume", run, "--base-url", f"{wrong.url}/{name}")[0] for name in "ab"] == [3, 3]
        assert command("resume", run)[0] == 3
    assert [path.split("/")[2] for path in wrong.paths[1:]] == ["a", "b", "b"]
    assert command("resume", run, "--base-url", server.url)[0] == 1
    assert asked_once_each(server)


@pytest.mark.parametrize("node", ["prepare", "locate", "ask", "hypothesize", "patch"])
def test_the_time_limit_ends_any_node_and_the_run_goes_on_in_that_node(stand_ins, node):
    def endless(state, session):
        if state.settings.max_time < 100:
            session.stop.wait_for(lambda: time.sleep(600))
        return getattr(stand_ins, node)(state, session)

    stand_ins.replace(node, endless)
    result = build_graph().invoke(stand_ins.given | {"options": {"max_time": 0.5, "questions": 1}})
    assert (result["status"], result["reason"][:41]) == ("unrepaired", "the time was up before any edit was tried")
    resumed = checkpoints.resume(result["run"], {"max_time": 600})
    assert (resumed["reason"], resumed["seconds"] >= result["seconds"]) == ("the stand-in has no patch", True)
    assert Run(result["run"]).load().step == 8, "no node may run twice"


@pytest.mark.jvm
@pytest.mark.slow
def test_a_search_has_its_default_time_to_itself_and_judges_no_edit_again_when_it_goes_on(tmp_path, monkeypatch):
    project = shop_project(tmp_path, {PACKER: FIXED.replace("free < 3", "free > 3")})
    judge, judged = Validator.judge, []

    def judge_until_the_time_is_up(validator, changes, **options):
        if changes and options.get("targets_only") and len(judged) == 1 and not resumed:
            validator._project.stop.deadline = 0
        verdict = judge(validator, changes, **options)
        if changes and options.get("targets_only"):
            judged.append(changes)
        return verdict

    search, allowed = search_patterns.search, []
    monkeypatch.setattr(Validator, "judge", judge_until_the_time_is_up)
    monkeypatch.setattr(search_patterns, "search", lambda *a, **k: allowed.append(k["seconds"]) or search(*a, **k))
    resumed = None
    result = build_graph().invoke({"project": str(project), "options": {"trust": False, "guess": True}})
    assert (allowed, result["status"], "raise --max-time" in result["reason"]) == ([300], "unrepaired", True)
    resumed = True
    assert checkpoints.resume(result["run"], {"max_time": 3000})["status"] == "plausible"
    assert judged.count(judged[0]) == 1


@pytest.mark.jvm
@pytest.mark.slow
def test_the_time_limit_ends_the_listing_of_edits_which_reports_meanwhile(tmp_path, monkeypatch, caplog):
    long = "\n".join(f"boxes += (items - items) * {number};" for number in range(2500))
    source = FIXED.replace("free < 3", "free > 3").replace("return boxes;", f"{long}\nreturn boxes;")
    monkeypatch.setattr(progress, "REPORT_SECONDS", 1)
    monkeypatch.setattr(search_patterns, "DEFAULT_SECONDS", 8)
    with caplog.at_level(logging.INFO, "pracrepair"):
        result = build_graph().invoke({"project": str(shop_project(tmp_path, {PACKER: source}))})
    assert result["reason"].startswith("the time was up")
    assert "Listing the edits at 50 places" in caplog.text


@pytest.mark.jvm
@pytest.mark.slow
def test_a_patch_found_just_in_time_is_confirmed_and_its_review_waits_for_a_higher_limit(shop, monkeypatch):
    judge = Validator.judge

    def judge_at_the_last_moment(validator, changes, **options):
        verdict = judge(validator, changes, **options)
        monkeypatch.setattr(Session, "seconds", 3000)
        validator._project.stop.deadline = time.monotonic()
        return verdict

    with Endpoint(lambda request: debugger(request, patch=WHOLE_PATCH)) as server:
        options = {"base_url": server.url, "questions": 0, "max_time": 3000}
        monkeypatch.setattr(Validator, "judge", judge_at_the_last_moment)
        result = build_graph().invoke({"project": str(shop), "model": "m", "options": options})
        assert result["status"] == "plausible"
        assert result["doubts"] == ["The run ended early: the time limit of 3000 s is reached."]
        monkeypatch.undo()
        resumed = checkpoints.resume(result["run"], {"max_time": 6000})
    assert (resumed["diff"], resumed["doubts"]) == (result["diff"], [])
    assert len(resumed["checked"]) > 1
    assert list(map(task_of, server.requests)) == ["hypothesize", "patch", "write_tests"]


@pytest.mark.jvm
@pytest.mark.slow
def test_a_keyless_patch_is_confirmed_and_reviewed_though_the_time_ends_during_the_build(tmp_path, monkeypatch):
    confirm = Validator.confirm

    def confirm_too_late(validator, changes, meanwhile):
        monkeypatch.setattr(Session, "seconds", 3000)
        assert validator._project.stop.deadline is None
        return confirm(validator, changes, meanwhile)

    monkeypatch.setattr(Validator, "confirm", confirm_too_late)
    project = shop_project(tmp_path, {PACKER: FIXED.replace("free < 3", "free > 3")})
    result = build_graph().invoke({"project": str(project), "options": {"max_time": 3000, "guess": True}})
    assert result["status"] == "plausible"
    assert any(line.startswith("The patch changes the outcome") for line in result["checked"])


@pytest.mark.jvm
@pytest.mark.slow
def test_a_patch_seen_at_a_glance_is_kept_when_the_time_ends_in_the_closer_search(tmp_path, monkeypatch):
    search = search_patterns._search

    def search_only_at_a_glance(state, session, suspects, seconds, most_tries, journal=None):
        if journal:
            monkeypatch.setattr(Session, "seconds", 3000)
            raise TimeUp
        return search(state, session, suspects, seconds, most_tries).model_copy(update={"convincing": False})

    monkeypatch.setattr(search_patterns, "_search", search_only_at_a_glance)
    monkeypatch.setattr(Investigation, "can_measure_more", lambda _: True)
    project = shop_project(tmp_path, {PACKER: FIXED.replace("free < 3", "free > 3")})
    result = build_graph().invoke({"project": str(project), "options": {"max_time": 3000, "guess": True}})
    assert (result["status"], Session.seconds) == ("plausible", 3000)
