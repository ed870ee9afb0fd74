"""Finding out whether the system's sandbox, and not a patch, is what makes tests fail."""

import logging
from collections.abc import Callable, Sequence

from pracrepair.project.copy.protection import Protection
from pracrepair.records import TestReport
from pracrepair.source.frames import read_frame
from pracrepair.validation.expectations import outer_class_of, results_of

log = logging.getLogger(__name__)


def leave_sandbox_if_in_the_way(protection: Protection | None, disturbed: Callable[[], set[str]]) -> bool:
    """Whether the sandbox was turned off. `disturbed` runs unpatched code, and names what differs from the baseline."""
    if not protection or not protection.uses_sandbox:
        return False
    inside = disturbed()
    if inside:
        inside &= disturbed()  # A flaky test must not cost the protection.
    if not inside:
        return False
    protection.uses_sandbox = False
    only_inside: set[str] = set()
    try:
        only_inside = inside - disturbed()
    finally:
        protection.uses_sandbox = not only_inside
    if not only_inside:
        return False
    log.warning(
        "Even unpatched, %s does not run as usual in the system's sandbox, so only the guard in the test JVM protects "
        "your files. To keep the sandbox, list what native code or other programs write under `writable`.",
        min(only_inside),
    )
    return True


def failing_elsewhere(targets: Sequence[str], report: TestReport, baseline: TestReport) -> set[str]:
    """The targets that fail at another line of their class than in the baseline, or not at all."""
    return {target for target in targets if _failing_lines(target, report) != _failing_lines(target, baseline)}


def _failing_lines(target: str, report: TestReport) -> set[int | None]:
    lines: set[int | None] = set()
    for result in results_of(target, report):
        if result.status in ("failed", "error"):
            frames = filter(None, map(read_frame, result.stack.splitlines()))
            own = (frame.line for frame in frames if outer_class_of(frame.owner) == outer_class_of(target))
            lines.add(next(own, None))
    return lines
