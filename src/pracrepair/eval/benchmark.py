"""A benchmark only produces ordinary projects. The repair never learns where one came from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field

from pracrepair.values.records import Changes, Record

Scenario = Literal["SL", "SH", "SF", "MF"]
"""The narrowest that fits a fix: a single line, a single hunk, a single function, or more than that."""


class Bug(Record):
    id: str
    group: str = ""
    """The library or application, for tables by project."""
    split: str = ""
    """The part of the benchmark that published figures count it in."""


class Case(Record):
    """A bug's project, and what the evaluation knows about it."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    project: Path
    tests: tuple[str, ...] = ()
    build_args: tuple[str, ...] = ()
    fix: dict[str, bytes] = Field(default_factory=dict)
    """The developers' changes to the project, where they are known."""
    at: tuple[str, ...] = ()
    """The fault's places, for a bug whose fix is not known."""
    methods: tuple[str, ...] = ()
    """The faulty methods as `pkg.Class#method(types)`, where `fix` changes others too."""
    scenario: Scenario | None = None
    """Derived from `fix` when the benchmark does not say."""

    def originals(self, paths: Iterable[str]) -> Changes:
        """The project's own version of those files that it has."""
        files = {path: self.project / path for path in paths}
        return {path: file.read_bytes() for path, file in files.items() if file.is_file()}


class Benchmark(ABC):
    name: str
    lacks_triggering_tests = False
    """Whether they have to be found by running the tests with and without the developers' fix."""

    @abstractmethod
    def bugs(self) -> list[Bug]: ...

    @abstractmethod
    def produce(self, bug: Bug, folder: Path) -> Case:
        """Make the bug's project. It may use `folder`, which is empty."""

    def objection(self, bug: Bug, changes: Changes) -> str | None:
        """Why the benchmark's own judge rejects a plausible patch. None if it agrees, or if there is no such judge."""
        return None

    def passes_further_tests(self, bug: Bug, changes: Changes) -> bool | None:
        """Tells whether a patch passes the further tests, or None when the benchmark has no such tests."""
        return None
