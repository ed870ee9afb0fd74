"""What goes into a run of tests, and what comes out."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from pracrepair.instrumentation.conditions import Watch
from pracrepair.testing.jvm.compilation import Compilation
from pracrepair.testing.jvm.reach import Reach
from pracrepair.testing.jvm.runner import Allowance, Limits
from pracrepair.toolchain.agent import Agent
from pracrepair.values.conditions import Under
from pracrepair.values.records import TestReport, TestResult


class Route(Enum):
    """Where our own runs take place, the cheapest first."""

    KEPT_APPLICATION = auto()
    """A running Spring application, with method bodies swapped in. WARM_JVM takes this route wherever it can."""
    WARM_JVM = auto()
    """A JVM that is already running, with a new class loader."""
    NEW_JVM = auto()
    """A JVM of the run's own, on the project's real class path."""


@dataclass(frozen=True)
class Version:
    """The code that runs."""

    compilation: Compilation | None = None
    """The classes that replace the build's."""
    protected: bool = True
    """Whether the code is kept from the user's files and servers, as all changed code must be."""


ORIGINAL = Version(protected=False)


@dataclass(frozen=True)
class Conditions:
    """How the tests run."""

    limits: Limits
    keep_going: bool = True
    """Whether the other tests still run after one has hung or ended the JVM."""
    decisive: Collection[str] = ()
    """The tests that decide the run: no further class starts once one of them has failed."""
    allowance: Allowance | None = None
    on_result: Callable[[TestResult], object] | None = None
    under: Under | None = None
    """What is imposed on the run, such as a time zone. With None each test gets what the service holds for it."""
    watch: Watch | None = None
    """What is noted of a run that has `under`."""


@dataclass(frozen=True)
class Probe:
    """An agent that records the run."""

    agent: Agent
    settings: Mapping[str, str]
    folder: Path
    """The folder for the agent's settings. It writes what it records into `output`."""
    from_the_start: bool = True
    """Whether the agent must also see its methods run while a class is initialized or a Spring context is made."""

    @property
    def output(self) -> Path:
        return self.folder / "output"


class RecordReach:
    """The probe that tells which methods each test reached. It needs a warm JVM."""


@dataclass(frozen=True)
class Observation:
    report: TestReport
    route: Route
    reaches: tuple[Reach, ...] = ()
