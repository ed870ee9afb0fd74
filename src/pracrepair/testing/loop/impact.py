"""What an edit can affect, in the terms in which the reach of tests is recorded."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pracrepair.project.project import Project
from pracrepair.source.sources import SourceFile, qualified_name
from pracrepair.testing.jvm.reach import class_hash
from pracrepair.testing.loop.edit_kinds import SortedEdits
from pracrepair.testing.loop.recompiling import Recompiled

_SHARES_A_CONTAINER = re.compile(
    r"org\.springframework\.(?:boot\.)?[\w.]*test|io\.quarkus\.test|io\.micronaut\.test|archunit|io\.cucumber|arquillian"
)
_LOOKS_THROUGH_FOLDERS = re.compile(r"Files\.(?:walk|list|find|newDirectoryStream)|listFiles|getResources|classpath\*")


@dataclass
class Impact:
    everything: bool = False
    reached: set[int] = field(default_factory=set)
    """A test is affected if it reached one of these methods and classes."""
    feeding: set[int] = field(default_factory=set)
    """A class's static state is affected if one of these ran while it was filled."""
    recompiled: set[str] = field(default_factory=set)
    """Top-level classes. Their lines may have moved, even if they do the same."""
    test_classes: set[str] = field(default_factory=set)
    """Affected as a whole, whatever they reached."""
    new_classes: set[str] = field(default_factory=set)
    in_containers: set[str] = field(default_factory=set)
    """Test classes that share what one of them sets up, as Spring's do."""

    @property
    def is_none(self) -> bool:
        return not (self.everything or self.reached or self.recompiled or self.test_classes)


def impact_of(project: Project, edits: SortedEdits, made: Recompiled) -> Impact:
    """Ask before the project takes the edits."""
    impact = Impact(recompiled={_outer(name) for name in made.names})
    altered = {method for output in made.outputs for method in output.altered}
    named = (*made.gone, *(name for output in made.outputs for name in output.redeclared))
    # An anonymous class is reached only through the method that holds it, which differs too if it came or went.
    redeclared = {_outer(name) for name in named if not re.search(r"\$\d", name) or name not in made.gone}
    impact.feeding = altered | set(map(class_hash, redeclared))
    impact.reached = set(impact.feeding)
    impact.test_classes = set(redeclared)
    if edits.java:
        impact.new_classes = redeclared - {qualified_name(file) for file in project.sources}
    if redeclared:
        # Reflection reads declarations and runs no method, so whoever names such a class may be affected.
        names = "|".join(re.escape(name.rpartition(".")[2]) for name in redeclared)
        _add(impact, _matching(project, re.compile(rf"\b(?:{names})\b")))
    for path in edits.resources:
        readers = list(_naming(project, path))
        impact.everything |= not readers
        _add(impact, (*readers, *_matching(project, _LOOKS_THROUGH_FOLDERS)))
    for path in edits.others:
        _add(impact, _naming(project, path))
    if not impact.is_none:
        impact.in_containers = _in_containers(project)
    production = {qualified_name(file) for file in project.sources if file.role != "test"}
    if edits.resources or impact.new_classes or redeclared & production:  # A container may find these by itself.
        impact.test_classes |= impact.in_containers
    return impact


def _outer(name: str) -> str:
    return name.partition("$")[0]


def _add(impact: Impact, files: Iterable[SourceFile]) -> None:
    for file in files:
        name = qualified_name(file)
        impact.reached.add(class_hash(name))
        impact.feeding.add(class_hash(name))
        if file.role == "test":
            impact.test_classes.add(name)


def _matching(project: Project, pattern: re.Pattern[str]) -> Iterator[SourceFile]:
    return (file for file in project.sources if pattern.search(file.text))


def _naming(project: Project, path: str) -> Iterator[SourceFile]:
    """The sources with a string that ends in the file's name."""
    ending = f'{PurePosixPath(path).name}"'
    return (file for file in project.sources if ending in file.text)


def _in_containers(project: Project) -> set[str]:
    tests = [file for file in project.sources if file.role == "test"]
    direct = {qualified_name(file) for file in tests if _SHARES_A_CONTAINER.search(file.text)}
    if not direct:
        return direct
    # Others may have it from a base class or an annotation.
    inherits = re.compile(rf"(?:extends\s+|@)(?:{'|'.join(re.escape(name.rpartition('.')[2]) for name in direct)})\b")
    return direct | {qualified_name(file) for file in tests if inherits.search(file.text)}
