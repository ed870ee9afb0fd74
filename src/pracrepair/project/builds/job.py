"""One run of a build tool: what is asked of it, and how its processes start and stop."""

import contextlib
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from pracrepair.source.layout import Layout
from pracrepair.system.process import Child, Command, Finished
from pracrepair.system.stopping import Stop
from pracrepair.values.records import TestResult

_LONGEST_LOG = 64 << 20


@dataclass(frozen=True)
class Job:
    root: Path
    folder: Path
    """For what we tell the build and what it tells us. It lies outside the project, where licence checks look."""
    deadline: float
    """On the clock of `time.monotonic`."""
    cancelled: threading.Event
    compile: bool = True
    """False if the classes are there already, and may be in use."""
    compiled: Sequence[Path] = ()
    """Folders whose classes are there already, from the user's own build."""
    test: bool = True
    style: bool = False
    """Whether to run the build's Checkstyle and Spotless before the tests, wherever they are bound."""
    only: Sequence[str] = ()
    """The top-level test classes to run; all if empty."""
    without: Sequence[str] = ()
    jvm_args: Sequence[str] = ()
    """Added to those of the test JVM."""
    sandbox: Sequence[str] = ()
    """Put before each command."""
    offline: bool = False
    stop: Stop = field(default_factory=Stop)
    """Its cancel ends the job, as `cancelled` does. Its deadline does not: a build under way is finished."""
    subjects: Sequence[Path] = ()
    """Files whose modules are tested. If there are any, other modules are built only if these need them."""
    changed: Sequence[Path] = ()
    """Files whose modules are tested too, with all that depend on them."""
    unbuildable: Sequence[str] = ()
    """Modules to leave out, with those that need them, by the tool's names for them."""
    lenient: bool = False
    """Whether to go on past the compiler's errors, for the sake of the layout."""
    for_layout: bool = False
    """Whether our own JVMs will be started from its layout, which must then hold every setting of the tests."""

    @property
    def log(self) -> Path:
        return self.folder / "build.log"

    @property
    def described(self) -> Path:
        """A file that appears once all is compiled and the layout can be read, before the tests end."""
        return self.folder / "described"

    def halted(self) -> list[Path]:
        """A file for each test JVM that ended without running its shutdown hooks."""
        return list(self.folder.glob("running-*"))

    def left_out(self, how: Literal["unbuilt", "untested"]) -> tuple[Path, ...]:
        """The folders of the modules that the build passed over, or only compiled."""
        file = self.folder / "left-out.txt"
        rows = (line.split("\t") for line in file.read_text("utf-8").splitlines()) if file.is_file() else ()
        return tuple(Path(folder) for kind, folder in rows if kind == how)

    def execute(self, command: Command, env: Mapping[str, str] | None = None, cwd: Path | None = None) -> Finished:
        env = {**(env or {}), "PRACREPAIR_BUILD": str(self.folder)}
        with self.log.open("ab", buffering=0) as log:

            def write(chunk: bytes) -> None:
                with contextlib.suppress(
                    OSError, ValueError
                ):  # The output must be drained whatever becomes of the log.
                    if log.tell() < _LONGEST_LOG:
                        log.write(chunk)

            with Child([*self.sandbox, *command], cwd=cwd or self.root, env=env, on_output=write) as child:
                status = None
                while status is None and time.monotonic() < self.deadline and not self.cancelled.is_set():
                    self.stop.check_cancelled()
                    status = child.wait(0.02)
        return Finished(status, child.output)


class BuildTool(Protocol):
    name: str

    @property
    def state_folders(self) -> Sequence[Path]:
        """Outside the project, where the tool cannot run without writing."""

    def run(self, job: Job) -> Finished:
        """Failing tests do not make the status other than 0."""

    def layout(self, job: Job) -> Layout: ...

    def results(self, job: Job) -> list[TestResult]: ...

    def failed_modules(self, finished: Finished) -> set[str]:
        """The modules in which the build stopped, by the tool's names for them."""

    def unfinished(self, job: Job, finished: Finished) -> list[str]:
        """The test classes that were running when their JVM was lost."""
