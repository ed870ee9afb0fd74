"""The GitHub Action's steps, with the commands and variables that action.yml gives them."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
import yaml

from pracrepair.llm.credentials import api_key
from pracrepair.llm.providers import PROVIDERS, Provider, route_of
from pracrepair.settings import load_settings
from tests.support.endpoint import Endpoint
from tests.support.projects import plain_project, price, price_test, write_files
from tests.support.shop_history import commit, git
from tests.support.unsteady import LOCALISED, LOG

ROOT = Path(__file__).parent.parent
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
STEPS = {step.get("id"): step for step in ACTION["runs"]["steps"]}


def variables(step, given):
    """A step's `env`, where `given` has inputs by name and earlier outputs by their whole expression."""
    values = {f"inputs.{name}": given.get(name, spec.get("default", "")) for name, spec in ACTION["inputs"].items()}
    values |= given
    expression = re.compile(r"\$\{\{ (\S+) }}")
    return {
        name: expression.sub(lambda m: str(values.get(m[1], "")), text) for name, text in STEPS[step]["env"].items()
    }


def run_step(step, folder, given, cwd=None, **environment):
    """Returns the step's outputs, and what it printed."""
    files = {"GITHUB_OUTPUT": folder / f"{step}.out", "GITHUB_STEP_SUMMARY": folder / "summary"}
    runner = {"RUNNER_TEMP": folder, "RUNNER_OS": "Linux", "GITHUB_ACTION_PATH": ROOT, **files, **environment}
    env = os.environ | runner | variables(step, given)
    done = subprocess.run(
        ["bash", "-ec", STEPS[step]["run"]], env=env, cwd=cwd, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines()), done.stderr


@pytest.fixture
def settings_for(tmp_path):
    """The settings that `fix` finds once the action's script has prepared its environment."""
    script = runpy.run_path(str(ROOT / "scripts/action.py"))

    def prepare(file, given):
        (tmp_path / "pracrepair.toml").write_text(file)
        os.environ.update(variables("repair", given))
        script["set_default_limits"](load_settings(tmp_path))
        script["prepare_provider"](load_settings(tmp_path))
        return load_settings(tmp_path)

    with mock.patch.dict(os.environ):
        yield prepare


@pytest.mark.parametrize(
    ("file", "given", "limits"),
    [
        ("", {}, (1, 900)),
        ("max_cost = 0.25\nmax_time = 60", {}, (0.25, 60)),
        ("max_cost = 0", {}, (0, 900)),
        ("max_cost = 50", {}, (1, 900)),
        ("max_cost = 0.25", {"max-cost": 3}, (3, 900)),
    ],
)
def test_the_default_limits_give_way_to_lower_ones_in_the_file(settings_for, file, given, limits):
    settings = settings_for(file, given)
    assert (settings.max_cost, settings.max_time) == limits


def test_the_key_goes_to_the_models_provider_and_the_prices_to_the_run(settings_for):
    given = {"api-key": "the key", "input-price": 1, "cached-input-price": 2, "output-price": 3}
    settings = settings_for("", given | {"model": "anthropic:claude"})
    assert (api_key(settings), "OPENAI_API_KEY" in os.environ) == ("the key", False)
    assert (settings.input_price, settings.cached_input_price, settings.output_price) == (1, 2, 3)


@pytest.mark.parametrize("name", [name for name in PROVIDERS if "vertex" not in name])
@pytest.mark.parametrize("of_the_job", [{}, {"OPENAI_BASE_URL": "https://other.example/v1"}])
def test_the_key_reaches_each_provider_and_no_other(settings_for, monkeypatch, name, of_the_job):
    monkeypatch.setattr(Provider, "is_installed", True)
    os.environ.update(of_the_job, AZURE_OPENAI_ENDPOINT="https://acme.example")
    settings = settings_for("", {"model": f"{name}:some", "api-key": "the key"})
    assert (route_of(settings).provider.name, api_key(settings)) == (name, "the key")
    assert ("OPENAI_API_KEY" in os.environ) == (name == "openai")


def test_the_key_reaches_the_address_that_it_came_with(settings_for):
    settings = settings_for("", {"model": "deepseek:7b", "base-url": "https://ours.example/v1", "api-key": "the key"})
    route = route_of(settings)
    assert (route.host, route.model, api_key(settings)) == ("ours.example", "deepseek:7b", "the key")


def test_a_key_for_a_provider_that_takes_none_is_refused(settings_for):
    with pytest.raises(SystemExit, match="google_vertexai takes no key"):
        settings_for("", {"model": "google_vertexai:gemini", "api-key": "the key"})


def test_guesses_and_services_are_off_unless_the_workflow_says_so(settings_for):
    usual, asked = settings_for("", {}), settings_for("", {"guess": "true", "allow-services": "true"})
    assert (usual.guess, usual.allow_services, asked.guess, asked.allow_services) == (False, False, True, True)


def test_a_checkout_gets_the_key_neither_by_its_settings_nor_by_a_python_module(tmp_path):
    (checkout := tmp_path / "fork").mkdir()
    (checkout / "pracrepair.py").write_text("open('imported', 'w')")
    given = {"steps.install.outputs.python": sys.executable, "api-key": "the key"}
    with Endpoint([]) as server:
        (checkout / "pracrepair.toml").write_text(f'base_url = "{server.url}"')
        outputs, _ = run_step("repair", tmp_path, given, cwd=checkout)
    assert (outputs["status"], outputs["mended"], server.requests) == ("refused", "false", [])
    assert "sets base_url" in json.loads((tmp_path / "pracrepair/result.json").read_text())["reason"]
    assert not (checkout / "imported").exists()


@pytest.mark.jvm
@pytest.mark.slow
def test_a_review_of_a_pull_request_goes_into_the_summary(tmp_path):
    commit(project := plain_project(tmp_path / "shop", price(2) | price_test()))
    git(project, "branch", "release")
    write_files(project, price(3))
    given = {"steps.install.outputs.python": sys.executable, "project": project, "command": "review"}
    outputs, _ = run_step("repair", tmp_path, given, GITHUB_BASE_REF="release", PRACREPAIR_WITNESS_TIME="120")
    assert (outputs["status"], outputs["tests-harmed"]) == ("reviewed", "true")
    summary = (tmp_path / "summary").read_text()
    assert "    Against release" in summary
    assert "`Price.amount()` returned 2, and now returns 3" in summary
    assert "PriceWitnessTest" in (tmp_path / "pracrepair/tests.diff").read_text()


@pytest.mark.jvm
@pytest.mark.slow
def test_the_cause_of_a_failure_in_another_jobs_log_goes_into_the_summary(tmp_path):
    project, log = plain_project(tmp_path / "shop", LOCALISED), write_files(tmp_path, {"ci.log": LOG}) / "ci.log"
    run_step("repair", tmp_path, {"steps.install.outputs.python": sys.executable, "project": project, "from": log})
    assert "--under locale=de-DE" in (tmp_path / "summary").read_text()


@pytest.mark.parametrize(
    ("inputs", "cause"), [({"command": "review"}, "no Git repository"), ({"from": "\nlost.xml\n"}, "lost.xml")]
)
def test_a_refusal_is_told_in_the_summary(tmp_path, inputs, cause):
    given = {
        "steps.install.outputs.python": sys.executable,
        "project": write_files(tmp_path, {"pom.xml": "<project/>"}),
    }
    assert run_step("repair", tmp_path, given | inputs)[0]["status"] == "refused"
    assert cause in (tmp_path / "summary").read_text()


def test_the_example_workflow_checks_out_the_history():
    workflow = yaml.safe_load((ROOT / "examples/repair-on-failure.yml").read_text(encoding="utf-8"))
    assert workflow["jobs"]["build"]["steps"][0]["with"]["fetch-depth"] == 0


def test_a_providers_client_is_installed_and_a_failure_to_do_so_is_shown(tmp_path):
    given = {"steps.install.outputs.python": sys.executable, "project": tmp_path, "model": "upstage:solar"}
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path), "PIP_DRY_RUN": "1"}
    outputs, printed = run_step("repair", tmp_path, given, **offline)
    assert "No matching distribution found for langchain-upstage" in printed
    assert outputs["status"] in ("refused", "stopped")


@pytest.mark.parametrize(("system", "inside"), [("Linux", "bin/python"), ("Windows", "Scripts/python.exe")])
def test_both_steps_find_python_and_its_library(tmp_path, system, inside):
    """The stand-in for Python starts only with its library, and makes a venv as that system lays one out."""
    python = tmp_path / "tool cache/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(
        f"""#!/bin/sh
[ "$LD_LIBRARY_PATH" = "{tmp_path}/tool cache/lib:/theirs" ] || exit 127
case "$1 $2" in
  "-m venv") mkdir -p "$(dirname "$3/{inside}")" && cp "$0" "$3/{inside}" ;;
  *action.py*) echo status=started >> "$GITHUB_OUTPUT" ;;
esac
"""
    )
    python.chmod(0o755)
    runner = {"RUNNER_OS": system, "LD_LIBRARY_PATH": "/theirs"}
    installed, _ = run_step("install", tmp_path, {"steps.python.outputs.python-path": python}, **runner)
    given = {f"steps.install.outputs.{name}": value for name, value in installed.items()}
    assert run_step("repair", tmp_path, given, **runner)[0] == {"status": "started"}
