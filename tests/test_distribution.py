"""The ways in which PracRepair reaches people: a wheel, a git URL and the GitHub Action."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from pracrepair.eval.released import make_project, released_bug
from tests.support.shop import FIXED, PACKER, shop_project

ROOT = Path(__file__).parent.parent
ACTIONLINT = shutil.which("actionlint", path=f"{ROOT}/.cache/test-tools/actionlint/bin{os.pathsep}{os.environ['PATH']}")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_source_template_and_java_file_and_no_jar(wheel):
    files = (file for file in (ROOT / "src").rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    packed = set(zipfile.ZipFile(wheel).namelist())
    assert {file.relative_to(ROOT / "src").as_posix() for file in files} - packed == set()
    assert [name for name in packed if name.endswith((".jar", ".class"))] == []
    assert any(name.endswith("licenses/LICENSE") for name in packed)


@pytest.mark.jvm
@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_outside_the_checkout_repairs_a_real_bug(wheel, tmp_path, source):
    run(sys.executable, "-m", "venv", tmp_path / "env")
    wanted = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(tmp_path / "env/bin/pip", "install", "--quiet", "--no-compile", "-c", ROOT / "constraints.txt", wanted)
    project = make_project(released_bug("Lang-51"), tmp_path / "project")
    assert "BooleanUtils.java" in run(tmp_path / "env/bin/pracrepair", "fix", "--guess", cwd=project)


@pytest.mark.jvm
@pytest.mark.slow
def test_the_actions_script_leaves_the_patch_the_report_and_a_summary(tmp_path):
    def action(project, **inputs):
        files = {"GITHUB_OUTPUT": tmp_path / "output", "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
        unset = dict.fromkeys(("PRACREPAIR_MODEL", "PRACREPAIR_BASE_URL", "OPENAI_API_KEY"), "")
        run(
            sys.executable,
            ROOT / "scripts/action.py",
            env=os.environ | files | unset | inputs | {"RUNNER_TEMP": tmp_path, "PROJECT": project, "COMMAND": "fix"},
        )
        return (tmp_path / "summary").read_text()

    assert "does not exist" in action(tmp_path / "nowhere")
    project = shop_project(tmp_path / "shop", {PACKER: FIXED.replace("free < 3", "free > 3")})
    left = tmp_path / "pracrepair"
    assert "a lead" in action(project).rpartition("## PracRepair:")[2].splitlines()[0]
    assert (tmp_path / "output").read_text().endswith(f"mended=false\nstatus=lead\nfolder={left}\n")
    assert "-        if (free > 3) {" in (left / "lead.diff").read_text()
    assert not (left / "patch.diff").exists()
    assert "## PracRepair: a plausible patch" in action(project, PRACREPAIR_GUESS="true")
    assert (tmp_path / "output").read_text().endswith(f"mended=true\nstatus=plausible\nfolder={left}\n")
    assert not (left / "lead.diff").exists()
    assert json.loads((left / "result.json").read_text())["diff"] == (left / "patch.diff").read_text()
    assert "<h1>shop: a plausible patch" in (left / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.skipif(not ACTIONLINT, reason="needs actionlint")
def test_actionlint_accepts_the_action_and_the_workflows(tmp_path):
    run("git", "init", "-q", tmp_path)
    shutil.copytree(ROOT / ".github/workflows", tmp_path / ".github/workflows")
    shutil.copy(ROOT / "examples/repair-on-failure.yml", tmp_path / ".github/workflows")
    (tmp_path / ".github/pracrepair").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path / ".github/pracrepair")
    assert run(ACTIONLINT, cwd=tmp_path) == ""
