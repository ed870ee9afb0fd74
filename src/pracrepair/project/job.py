"""One run of a build tool: what is asked of it, and how its processes start and stop."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from pracrepair.process import Child, Command, Finished
from pracrepair.project.layout import Layout
from pracrepair.records import TestResult


@dataclass(frozen=True)
class Job:
    root: Path
    folder: Path
    """For what we tell the build and what it tells us. It lies outside the project, where licence checks look."""
    log: Path
    deadline: float
    """On the clock of `time.monotonic`."""
    compile: bool = True
    """False if the classes are there already, and may be in use."""
    test: bool = True
    only: Sequence[str] = ()
    """The test classes to run; all if empty."""
    without: Sequence[str] = ()
    jvm_args: Sequence[str] = ()
    """Added to those of the test JVM."""
    wrap: Callable[[Command], list[str]] = lambda command: list(map(str, command))
    cancelled: threading.Event = field(default_factory=threading.Event)

    @property
    def described(self) -> Path:
        """A file that appears once all is compiled and the layout can be read, before the tests end."""
        return self.folder / "described"

    def execute(self, command: Command, env: Mapping[str, str], cwd: Path | None = None) -> Finished:
        with Child(self.wrap(command), cwd=cwd or self.root, env=env) as child:
            status = None
            while status is None and time.monotonic() < self.deadline and not self.cancelled.is_set():
                status = child.wait(0.02)
        with self.log.open("a", encoding="utf-8", errors="replace") as log:
            log.write(child.output)
        return Finished(status, child.output)


class BuildTool(Protocol):
    name: str

    def run(self, job: Job) -> Finished:
        """Failing tests do not make the status other than 0."""

    def layout(self, job: Job) -> Layout: ...

    def results(self, job: Job) -> list[TestResult]: ...

    def unfinished(self, job: Job, output: str) -> list[str]:
        """The tests or test classes that began and never ended."""
