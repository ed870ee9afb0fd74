"""The GitHub Action's step: repair PROJECT, and leave the patch or the lead, the report and a summary.

It does not fail when no patch is found: the build before it has failed already.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.llm.providers import PROVIDERS, route_of
from pracrepair.project.copy.build_top import build_top
from pracrepair.report.page import render_page
from pracrepair.report.summary import render_summary
from pracrepair.runs import Run
from pracrepair.settings import Settings, existing_folder, load_settings, settings_folder
from pracrepair.system import process

DEFAULT_LIMITS = {"max_cost": 1, "max_time": 900}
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


def main() -> None:
    folder = Path(os.environ["RUNNER_TEMP"], "pracrepair")
    shutil.rmtree(folder, ignore_errors=True)  # An earlier use in this job may have left a patch.
    folder.mkdir()
    with contextlib.suppress(UsageError):  # `fix` meets the same mistake, and reports it.
        named = existing_folder(os.environ["PROJECT"])
        settings = load_settings(settings_folder(named, build_top(named)))
        set_default_limits(settings)
        prepare_provider(settings)
    command = [*PYTHON, "-m", "pracrepair", "fix", "--json", "--", os.environ["PROJECT"]]
    finished = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    (folder / "result.json").write_bytes(finished.stdout)
    result = json.loads(finished.stdout)
    summary = "## PracRepair: no patch\n\n" + "".join(f"    {line}\n" for line in result["reason"].splitlines())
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
    (folder / "summary.md").write_text(summary, encoding="utf-8")
    append("GITHUB_STEP_SUMMARY", summary)
    mended = json.dumps(finished.returncode == 0)
    append("GITHUB_OUTPUT", f"mended={mended}\nstatus={result['status']}\nfolder={folder}\n")


if __name__ == "__main__":
    main()
