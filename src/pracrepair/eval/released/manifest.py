"""What manifest.toml says about each bug, and the jars that it names, checked against their checksums."""

import functools
import hashlib
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.eval.benchmark import Scenario
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.values.records import Record

SAMPLES = Path(__file__).with_name("samples")
JUNIT = "junit:junit:4.13.2"
JVM_ARGS = ("-Duser.timezone=America/Los_Angeles", "-Duser.language=en", "-Duser.country=US", "-Dfile.encoding=UTF-8")
"""The time zone is the one that Defects4J runs these bugs in."""


class _Entry(Record):
    model_config = ConfigDict(extra="forbid")


class Release(_Entry):
    """How one release's sources are built. Every field is empty for most releases."""

    encoding: str = "UTF-8"
    dependencies: tuple[str, ...] = ()
    test_dependencies: tuple[str, ...] = ()
    has_suite: bool = False
    """Whether its test sources are published."""
    includes: tuple[str, ...] = ()
    """Surefire's patterns, from the release's own POM."""
    excludes: tuple[str, ...] = ()
    omitted_files: tuple[str, ...] = ()
    """Patterns of jar entries."""
    omitted_tests: tuple[str, ...] = ()
    java_release: int = 8
    jvm_args: tuple[str, ...] = ()
    """Arguments for the release's test JVM, besides `JVM_ARGS`."""


class BorrowedTests(_Entry):
    """What the project takes from the fixed release's test sources."""

    files: tuple[str, ...] = ()
    """Jar entries, taken whole except for the members in `without`."""
    without: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    """Moved into the buggy release's own version of their class."""


class ReleasedBug(_Entry):
    id: str
    artifact: str
    buggy: str
    fixed: str
    scenario: Scenario
    report: str
    triggering_tests: tuple[str, ...]
    failure: str
    """The failure of the first triggering test, as its stack trace begins."""
    faulty_methods: tuple[str, ...] = ()
    """`pkg.Class#method(types)`, for methods that the buggy release has."""
    also_changed: tuple[str, ...] = ()
    """The methods that the fix adds, and the fields that it changes."""
    rewritten: bool = False
    """The fixed release no longer has the faulty method, so its whole file stands for the fix."""
    borrowed: BorrowedTests = BorrowedTests()
    release: Release

    @property
    def has_suite(self) -> bool:
        return self.release.has_suite

    @property
    def further_tests(self) -> Path:
        return SAMPLES / self.id / "FurtherTest.java"

    def jar(self, version: str, classifier: str = "") -> Path:
        coordinate = f"{self.artifact}:{version}:{classifier}".removesuffix(":")
        (jar,) = fetch_jars([coordinate], ["*:*"])
        verify(jar, _manifest()["sha256"][coordinate])
        return jar


def verify(jar: Path, sha256: str) -> None:
    if hashlib.sha256(jar.read_bytes()).hexdigest() != sha256:
        raise EnvironmentFault(f"{jar} does not have the expected checksum. Delete it and check your Maven mirror.")


@functools.cache
def _manifest() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("manifest.toml").read_text(encoding="utf-8"))


def released_bugs() -> list[ReleasedBug]:
    releases = _manifest()["releases"]
    return [
        ReleasedBug(id=name, release=releases.get(f"{entry['artifact']}:{entry['buggy']}", {}), **entry)
        for name, entry in _manifest()["bugs"].items()
    ]


def released_bug(name: str) -> ReleasedBug:
    bugs = released_bugs()
    for bug in bugs:
        if bug.id.lower() == name.lower():
            return bug
    raise UsageError(f"There is no released bug {name}. Choose from {', '.join(bug.id for bug in bugs)}.")
