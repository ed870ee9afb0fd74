"""The GitHub Action's step: repair or review PROJECT, and leave what was found with a summary.

It does not fail for what it finds. A workflow reads that from the outputs.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.llm.providers import PROVIDERS, route_of
from pracrepair.project.copy.build_top import build_top
from pracrepair.report import screen
from pracrepair.report.page import render_page
from pracrepair.report.reviews import review_screen
from pracrepair.report.summary import render_summary
from pracrepair.runs import Run
from pracrepair.settings import Settings, existing_folder, load_settings, settings_folder
from pracrepair.system import process
from pracrepair.system.plain_text import visible
from pracrepair.workspace.branch_review import BranchReview

DEFAULT_LIMITS = {"max_cost": 1, "max_time": 900}
SUMMARY_COLUMNS = 120
CONSTRAINTS = Path(__file__).parent.parent / "constraints.txt"
PYTHON = [sys.executable, "-P"]
"""Without -P, a module in the checkout would be imported in place of ours, and get the key."""


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


def set_default_limits(settings: Settings) -> None:
    """Where the workflow gives no limit, ours holds, unless the project's file has a lower one."""
    for name, default in DEFAULT_LIMITS.items():
        variable, in_file = f"PRACREPAIR_{name.upper()}", getattr(settings, name)
        if not os.environ.get(variable, "").strip():
            os.environ[variable] = str(default if in_file is None else min(default, in_file))


def prepare_provider(settings: Settings) -> None:
    """Give the input api-key, which arrives as OpenAI's, to the model's provider, and install that one's client."""
    route = route_of(settings)
    provider = route.provider
    if route.names_another_provider and os.environ.get("PRACREPAIR_BASE_URL"):  # The key was given for this address.
        os.environ["PRACREPAIR_MODEL"] = f"openai:{route.model}"
    elif route.names_another_provider:
        provider = PROVIDERS[route.model.partition(":")[0]]
    if key := os.environ.pop("OPENAI_API_KEY", ""):
        if not provider.keys:
            sys.exit(f"{provider.name} takes no key. Remove the input api-key, and sign in to it in an earlier step.")
        os.environ[provider.keys[0]] = key
    if not provider.is_installed:
        command = [*PYTHON, "-m", "pip", "install", "--quiet", "-c", CONSTRAINTS, provider.package]
        print(process.run(command, timeout=900).output, file=sys.stderr)


def run_command(folder: Path, *arguments: str) -> tuple[int, dict]:
    """Runs a command on PROJECT, keeps its JSON in the folder, and returns that with the exit code."""
    command = [*PYTHON, "-m", "pracrepair", *arguments, "--json", "--", os.environ["PROJECT"]]
    finished = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    (folder / "result.json").write_bytes(finished.stdout)
    return finished.returncode, json.loads(finished.stdout)


def as_block(text: str) -> str:
    """Makes text a block of code in Markdown, in which nothing becomes a link or HTML."""
    return textwrap.indent(visible(text.rstrip()), "    ") + "\n"


def review(folder: Path) -> tuple[str, dict[str, str]]:
    """Reviews the checkout, and returns the summary and the outputs."""
    os.environ.pop("OPENAI_API_KEY", None)
    base = os.environ.get("BASE") or os.environ.get("GITHUB_BASE_REF")
    _, result = run_command(folder, "review", *([f"--base={base}"] if base else []))
    if "reason" in result:
        return f"## PracRepair: no review\n\n{as_block(result['reason'])}", {"status": result["status"]}
    found = BranchReview.model_validate(result)
    rows = screen.rows(review_screen(found, verbose=True), SUMMARY_COLUMNS)
    summary = "## PracRepair: review\n\n" + as_block("\n".join("".join(text for text, _ in row) for row in rows))
    if found.tests_diff:
        (folder / "tests.diff").write_bytes(found.tests_diff.encode())
        summary += "\nThe artifact's `tests.diff` has the new results as tests.\n"
    return summary, {"status": "reviewed", "tests-harmed": json.dumps(found.has_harmed_tests)}


def fix(folder: Path) -> tuple[str, dict[str, str]]:
    """Looks for a patch, and returns the summary and the outputs."""
    with contextlib.suppress(UsageError):  # `fix` meets the same mistake, and reports it.
        named = existing_folder(os.environ["PROJECT"])
        settings = load_settings(settings_folder(named, build_top(named)))
        set_default_limits(settings)
        prepare_provider(settings)
    reports = filter(None, map(str.strip, os.environ.get("FROM", "").splitlines()))
    code, result = run_command(folder, "fix", *(f"--from={path}" for path in reports))
    summary = f"## PracRepair: no patch\n\n{as_block(result['reason'])}"
    if result.get("run"):
        run = Run(result["run"])
        state = run.load()
        (folder / "report.html").write_text(render_page(run, state), encoding="utf-8")
        summary = summary if state.status == "unfinished" else render_summary(state)
        if result["status"] == "lead":
            (folder / "lead.diff").write_bytes(result["lead"].encode())
        else:
            for diff in filter(Path.is_file, (run.diff_file, run.tests_diff_file)):
                shutil.copyfile(diff, folder / diff.name)
    return summary, {"mended": json.dumps(code == 0), "status": result["status"]}


def main() -> None:
    command = {"fix": fix, "review": review}.get(os.environ["COMMAND"])
    if not command:
        sys.exit(f"The input command is {os.environ['COMMAND']!r}. Make it fix or review.")
    folder = Path(os.environ["RUNNER_TEMP"], "pracrepair")
    shutil.rmtree(folder, ignore_errors=True)  # An earlier use in this job may have left a patch.
    folder.mkdir()
    summary, outputs = command(folder)
    (folder / "summary.md").write_text(summary, encoding="utf-8")
    append("GITHUB_STEP_SUMMARY", summary)
    append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in {**outputs, "folder": folder}.items()))


if __name__ == "__main__":
    main()
