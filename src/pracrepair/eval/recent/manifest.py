"""What a file of mined bugs holds, and to which half of the benchmark each bug belongs."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from pracrepair.errors import UsageError
from pracrepair.eval.released.manifest import Release
from pracrepair.system.home import write_whole
from pracrepair.values.records import Record

Half = Literal["development", "locked"]
HALVES: tuple[Half, ...] = ("development", "locked")

Reason = Literal["slow", "host", "failed"]


class Build(Release):
    """How a release and its suite are built, from its own POM and from one run of the suite."""

    left_out: dict[str, Reason] = Field(default_factory=dict)
    """The test classes and methods that its projects do not run."""
    suite_tests: int = 0
    suite_seconds: float = 0
    """What the other test methods compute and wait, without the build tool's own time."""

    @property
    def jupiter(self) -> str:
        """JUnit Jupiter's version, if the tests use it."""
        listed = (*self.dependencies, *self.test_dependencies)
        return next((one.rpartition(":")[2] for one in listed if one.startswith("org.junit.jupiter:")), "")


class RecentBug(Record):
    model_config = ConfigDict(extra="forbid")

    id: str
    artifact: str
    buggy: str
    fixed: str
    triggering_tests: tuple[str, ...] = Field(min_length=1)
    failure: str
    """The class of what the first triggering test throws."""
    fix: tuple[str, ...] = Field(min_length=1)
    """The members that the fix takes from the fixed release, or removes."""
    further_tests: tuple[str, ...] = ()

    @property
    def half(self) -> Half:
        """The half that the bug belongs to.

        One locked class locks the bug, so that no development bug shows a locked class.
        """
        return "locked" if any(map(_is_locked, outer_classes(self.fix))) else "development"


class Manifest(Record):
    model_config = ConfigDict(extra="forbid")

    bugs: tuple[RecentBug, ...] = ()
    builds: dict[str, Build] = Field(default_factory=dict)
    """The builds, by the coordinate of each buggy release."""
    sha256: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len({bug.id for bug in self.bugs}) < len(self.bugs):
            raise ValueError("two bugs have the same id")
        for bug in self.bugs:
            if f"{bug.artifact}:{bug.buggy}" not in self.builds:
                raise ValueError(f"the build of {bug.id} is missing")
        return self

    def bug(self, name: str) -> RecentBug:
        for bug in self.bugs:
            if bug.id.lower() == name.lower():
                return bug
        raise UsageError(f"There is no mined bug {name}. Choose from {', '.join(bug.id for bug in self.bugs)}.")

    def build(self, bug: RecentBug) -> Build:
        return self.builds[f"{bug.artifact}:{bug.buggy}"]

    def only(self, half: Half) -> "Manifest":
        return self.model_copy(update={"bugs": tuple(bug for bug in self.bugs if bug.half == half)})

    def capped(self, most: int) -> "Manifest":
        """The first bugs of each library. The miner lists a release's bugs by a hash, so nobody chooses among them."""
        counts: Counter[str] = Counter()
        kept = []
        for bug in self.bugs:
            counts[bug.artifact] += 1
            if counts[bug.artifact] <= most:
                kept.append(bug)
        return self.model_copy(update={"bugs": tuple(kept)})

    def joined(self, other: "Manifest") -> "Manifest":
        bugs = (*self.bugs, *other.bugs)
        return Manifest(bugs=bugs, builds=self.builds | other.builds, sha256=self.sha256 | other.sha256)

    def next_id(self, artifact: str) -> str:
        """Returns a name for the next bug, such as `Lang-r3` for the third of commons-lang3."""
        name = re.sub(r"^commons-|\d+$", "", artifact.partition(":")[2]).capitalize()
        numbers = [int(found[1]) for bug in self.bugs if (found := re.fullmatch(rf"{re.escape(name)}-r(\d+)", bug.id))]
        return f"{name}-r{max(numbers, default=0) + 1}"

    def write(self, file: Path) -> None:
        write_whole(file, self.model_dump_json(indent=1, exclude_defaults=True) + "\n", mode=0o644)


def read_manifest(file: Path) -> Manifest:
    try:
        return Manifest.model_validate_json(file.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}. Give a file that the miner wrote.") from None
    except ValidationError as error:
        first = error.errors()[0]
        cause = " ".join((*map(str, first["loc"]), first["msg"]))
        raise UsageError(f"{file} is no file of mined bugs ({cause}). Give one that the miner wrote.") from None


def packaged_manifest() -> Manifest:
    development, locked = (read_manifest(Path(__file__).with_name(f"{half}.json")) for half in HALVES)
    return development.joined(locked)


def outer_classes(members: Iterable[str]) -> set[str]:
    return {re.split(r"[#$]", member)[0] for member in members}


def _is_locked(name: str) -> bool:
    return hashlib.sha256(name.encode()).digest()[0] % 2 == 1
