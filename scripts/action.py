"""The GitHub Action's step: repair PROJECT, and leave the patch, the report and a summary.

It does not fail when no patch is found: the build before it has failed already.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from pracrepair.report.page import render_page
from pracrepair.report.summary import render_summary
from pracrepair.runs import Run


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


def main() -> None:
    folder = Path(os.environ["RUNNER_TEMP"], "pracrepair")
    folder.mkdir(exist_ok=True)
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
