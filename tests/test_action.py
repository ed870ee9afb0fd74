"""The GitHub Action's steps, with the commands and variables that action.yml gives them."""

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
from pracrepair.llm.providers import route_of
from pracrepair.settings import load_settings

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


def run_step(step, folder, given, **environment):
    """Returns the step's outputs, and what it printed."""
    files = {"GITHUB_OUTPUT": folder / f"{step}.out", "GITHUB_STEP_SUMMARY": folder / "summary"}
    runner = {"RUNNER_TEMP": folder, "RUNNER_OS": "Linux", "GITHUB_ACTION_PATH": ROOT, **files, **environment}
    env = os.environ | runner | variables(step, given)
    done = subprocess.run(["bash", "-ec", STEPS[step]["run"]], env=env, capture_output=True, text=True, check=False)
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
        script["prepare_provider"](route_of(load_settings(tmp_path)).provider)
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
    settings = settings_for('model = "anthropic:claude"', given)
    assert (api_key(settings), "OPENAI_API_KEY" in os.environ) == ("the key", False)
    assert (settings.input_price, settings.cached_input_price, settings.output_price) == (1, 2, 3)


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
