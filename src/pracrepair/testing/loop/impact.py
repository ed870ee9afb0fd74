"""What an edit can affect. Only for an edit to the bodies of methods does the reach of tests narrow that down."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pracrepair.project.copy.snapshot import Edits
from pracrepair.project.project import Project
from pracrepair.project.unread_files import OF_EDITORS
from pracrepair.source.layout import Module
from pracrepair.source.sources import qualified_name
from pracrepair.testing.expectations import outer_class_of
from pracrepair.testing.jvm.reach import ANY_CODE, OUTSIDE, class_hash, hash_of, sees_into_libraries
from pracrepair.testing.loop.edit_kinds import SortedEdits
from pracrepair.testing.loop.ledger import Ledger
from pracrepair.testing.loop.recompiling import Recompiled

_SHARES_A_CONTAINER = re.compile(
    r"org\.springframework\.(?:boot\.)?[\w.]*test|io\.quarkus\.test|io\.micronaut\.test|archunit|io\.cucumber|arquillian"
)
_DECLARED_IN_A_METHOD = re.compile(r"\$\d")


@dataclass
class Impact:
    everything: bool = False
    reached: set[int] = field(default_factory=set)
    """A test is affected if it reached one of these."""
    test_classes: set[str] = field(default_factory=set)
    """These are affected as a whole, whatever they reached."""
    new_classes: set[str] = field(default_factory=set)


def impact_of(project: Project, ledger: Ledger, edits: Edits, kinds: SortedEdits, made: Recompiled) -> Impact | None:
    """Returns None if the edits are to files that no test uses. Ask before the project takes them."""
    # A library may keep what it read for one test, so a file that any test uses can affect all.
    everything = bool(kinds.resources) or ledger.has_reached(set(_file_hashes(project, edits, kinds)))
    everything = everything or _is_named(project, edits.files.keys() - kinds.java.keys())
    if not everything and not kinds.java:
        return None
    redeclared = {*made.gone, *(name for output in made.outputs for name in output.redeclared)}
    impact = Impact(everything or not ledger.unprobed().isdisjoint(map(outer_class_of, made.names)))
    impact.reached = {ANY_CODE, OUTSIDE, *map(class_hash, redeclared)}.union(*(o.altered for o in made.outputs))
    impact.new_classes = set(map(outer_class_of, redeclared)) - {qualified_name(file) for file in project.sources}
    unseen = (module for module in made.layout.modules if not sees_into_libraries(module))
    impact.test_classes = _in_containers(project) | _tests_of(_loading(made, unseen))
    if not all(map(_DECLARED_IN_A_METHOD.search, redeclared)):
        # Reflection and inheritance make declarations matter to tests that run none of the class's code.
        unplaced = set(ledger.classes()) - _tests_of(made.layout.modules)
        impact.test_classes |= _tests_of(_loading(made, made.layout.modules)) | unplaced
    return impact


def _file_hashes(project: Project, edits: Edits, kinds: SortedEdits) -> Iterator[int]:
    """Yields the edited files that are not Java, and the listings of the folders in which an entry came or went."""
    existing = project.digests()
    for root in {project.root, project.root.resolve()}:
        for path in (*edits.files, *edits.folders):
            if path not in kinds.java:
                yield hash_of(str(root / path))
            if path not in existing or edits.files.get(path) is None:
                yield hash_of(f"{(root / path).parent}/*")


def _is_named(project: Project, paths: set[str]) -> bool:
    """Whether a source spells such a file's name or top folder. The tests may not have been recorded yet."""
    files = (PurePosixPath(path) for path in paths if not OF_EDITORS.match_file(path))
    names = {name for path in files for name in (f'{path.name}"', f'"{path.parts[0]}')}
    return bool(names) and any(name in file.text for file in project.sources for name in names)


def _loading(made: Recompiled, modules: Iterable[Module]) -> list[Module]:
    """Returns the modules whose tests can load a changed class."""
    folders = {folder for file in made.files for folder in file.parents}
    return [module for module in modules if not folders.isdisjoint(module.tests.class_path)]


def _tests_of(modules: Iterable[Module]) -> set[str]:
    return {outer_class_of(name) for module in modules for name in module.tests.classes}


def _in_containers(project: Project) -> set[str]:
    """The test classes that share what a framework keeps for them, as Spring's do. No probe sees into that."""
    tests = {qualified_name(file): file.text for file in project.sources if file.role == "test"}
    found: set[str] = set()
    latest = {name for name, text in tests.items() if _names_a_container(text)}
    while latest:
        found |= latest
        # Others may have it from a base class, an interface or an annotation.
        pattern = re.compile(rf"\b(?:{'|'.join(re.escape(name.rpartition('.')[2]) for name in latest)})\b")
        latest = {name for name in tests.keys() - found if pattern.search(tests[name])}
    return found


@functools.lru_cache(4096)
def _names_a_container(text: str) -> bool:
    return bool(_SHARES_A_CONTAINER.search(text))
