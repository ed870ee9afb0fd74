"""Finding out whether our protection, and not a patch, is what makes tests fail."""

from collections.abc import Callable, Collection, Mapping, Sequence

from pracrepair.errors import CannotProtect
from pracrepair.project.project import Project
from pracrepair.source.frames import read_frame
from pracrepair.testing.expectations import outer_class_of, results_of
from pracrepair.values.records import TestReport


def require_fit(
    project: Project, protected: Callable[[], Mapping[str, str]], unprotected: Callable[[], Collection[str]]
) -> None:
    """Raises CannotProtect if unpatched tests run as usual only without protection.

    Both functions run unpatched code and name the tests that differ from the baseline, the first with their messages.
    """
    if not project.protection or project.options.confine:
        return
    messages = protected()
    hindered = set(messages)
    if hindered:
        hindered &= set(protected())  # A flaky test must not stop the run.
    if hindered:
        hindered -= set(unprotected())
    if hindered:
        test = min(hindered)
        raise CannotProtect(
            f"Even unpatched, {test} does not run as usual when it is kept from changing files outside the project: "
            f"{messages[test].strip()[:500]}\n",
            "Most often a program that it starts, or native code, writes there. List that place under `writable` in "
            "pracrepair.toml, if changed code may write there too, and start again. --no-confine turns protection off.",
        )


def failing_elsewhere(targets: Sequence[str], report: TestReport, baseline: TestReport) -> dict[str, str]:
    """The targets that do not pass, and stop at another line of their class than in the baseline, with messages."""
    return {
        target: next((r.message or r.exception for r in results_of(target, report) if r.broken), "it does not run")
        for target in targets
        if target not in report.passing and _failing_lines(target, report) != _failing_lines(target, baseline)
    }


def _failing_lines(target: str, report: TestReport) -> set[int | None]:
    lines: set[int | None] = set()
    for result in results_of(target, report):
        if result.status in ("failed", "error"):
            frames = filter(None, map(read_frame, result.stack.splitlines()))
            own = (frame.line for frame in frames if outer_class_of(frame.owner) == outer_class_of(target))
            lines.add(next(own, None))
    return lines
