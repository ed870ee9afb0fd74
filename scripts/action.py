"""The GitHub Action's step: repair PROJECT, and leave the patch, the report and a summary.

It does not fail when no patch is found: the build before it has failed already.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from pracrepair import process
from pracrepair.errors import UsageError
from pracrepair.llm.providers import OPENAI, Provider, route_of
from pracrepair.report.page import render_page
from pracrepair.report.summary import render_summary
from pracrepair.runs import Run
from pracrepair.settings import Settings, existing_folder, load_settings

DEFAULT_LIMITS = {"max_cost": 1, "max_time": 900}
CONSTRAINTS = Path(__file__).parent.parent / "constraints.txt"


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


def set_default_limits(settings: Settings) -> None:
    """Where the workflow gives no limit, ours holds, unless the project's file has a lower one."""
    for name, default in DEFAULT_LIMITS.items():
        variable, in_file = f"PRACREPAIR_{name.upper()}", getattr(settings, name)
        if not os.environ.get(variable, "").strip():
            os.environ[variable] = str(default if in_file is None else min(default, in_file))


def prepare_provider(provider: Provider) -> None:
    """Give the input api-key, which arrives as OpenAI's, to the model's provider, and install that one's client."""
    if provider is not OPENAI and provider.keys and os.environ.get("OPENAI_API_KEY"):
        os.environ[provider.keys[0]] = os.environ.pop("OPENAI_API_KEY")
    if not find_spec(provider.module):
        command = [sys.executable, "-m", "pip", "install", "--quiet", "-c", CONSTRAINTS, provider.package]
        print(process.run(command, timeout=900).output, file=sys.stderr)


def main() -> None:
    folder = Path(os.environ["RUNNER_TEMP"], "pracrepair")
    folder.mkdir(exist_ok=True)
    with contextlib.suppress(UsageError):  # `fix` meets the same mistake, and reports it.
        settings = load_settings(existing_folder(os.environ["PROJECT"]))
        set_default_limits(settings)
        prepare_provider(route_of(settings).provider)
    command = [sys.executable, "-m", "pracrepair", "fix", "--json", "--", os.environ["PROJECT"]]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    (folder / "result.json").write_bytes(printed)
    result = json.loads(printed)
    summary = "## PracRepair: no patch\n\n" + "".join(f"    {line}\n" for line in result["reason"].splitlines())
    if result.get("run"):
        run = Run(result["run"])
        state = run.load()
        (folder / "report.html").write_text(render_page(run, state), encoding="utf-8")
        summary = summary if state.status == "unfinished" else render_summary(state)
        for diff in filter(Path.is_file, (run.diff_file, run.tests_diff_file)):
            shutil.copyfile(diff, folder / diff.name)
    (folder / "summary.md").write_text(summary, encoding="utf-8")
    append("GITHUB_STEP_SUMMARY", summary)
    append("GITHUB_OUTPUT", f"status={result['status']}\nfolder={folder}\n")


if __name__ == "__main__":
    main()
