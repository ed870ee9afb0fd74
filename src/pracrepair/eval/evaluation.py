"""One evaluation: the chosen bugs of a benchmark, under each plan, into one folder."""

import fnmatch
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pracrepair.errors import UsageError
from pracrepair.eval.benchmark import Benchmark, Bug
from pracrepair.eval.plans import Plan
from pracrepair.eval.results import Heading, ResultsFolder


def choose_bugs(benchmark: Benchmark, patterns: Sequence[str]) -> list[Bug]:
    bugs = benchmark.bugs()
    if not bugs:
        raise UsageError(f"{benchmark.name} lists no bug. Add some, or choose another split.")
    chosen: set[Bug] = set()
    for pattern in patterns or ["*"]:
        matches = [bug for bug in bugs if bug.id == pattern or fnmatch.fnmatchcase(bug.id.lower(), pattern.lower())]
        if not matches:
            raise UsageError(f"No bug matches {pattern}. Ids look like {bugs[0].id}, and * stands for anything.")
        chosen.update(matches)
    return [bug for bug in bugs if bug in chosen]


@contextmanager
def claimed_folders(out: Path, benchmark: Benchmark, plans: Sequence[Plan]) -> Iterator[dict[Plan, ResultsFolder]]:
    """`out` itself for a single plan, and a folder in it for each of several. Other batches are kept out."""
    if out.is_file():
        raise UsageError(f"{out} is a file. Give --out a folder.")
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UsageError(f"Another batch is writing to {out}. Wait for it, or change --out.") from None
    try:
        nested = len(set(plans)) > 1 or any(out.glob("*/plan.json"))
        if nested and (out / "plan.json").is_file():
            raise UsageError(f"{out} holds the results of a single run. Change --out, and add --compare {out}.")
        folders = {plan: ResultsFolder(out / plan.folder_name if nested else out) for plan in plans}
        for plan, folder in folders.items():
            folder.claim(Heading(benchmark=benchmark.name, plan=plan))
        yield folders
    finally:
        lock.release()
