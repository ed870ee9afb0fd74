"""Suspects for tests of which our own JVM saw nothing: the classes that their source names."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from pracrepair.project.project import Project
from pracrepair.source.test_ids import TestId
from pracrepair.values.records import Suspect

_MOST = 40
_LANGUAGES = (".java", ".groovy", ".kt", ".scala")


def named_suspects(project: Project, targets: Sequence[str]) -> list[Suspect]:
    """The methods that the tests name too come first. A suite names nothing, so its neighbours speak for it."""
    stems = {TestId.parse(test).outer_class.rpartition(".")[2] for test in targets}
    files = [PurePosixPath(path) for path in project.digests() if path.endswith(_LANGUAGES)]
    own = [file for file in files if file.stem in stems]
    neighbours = [file for file in files if any(file.parent == other.parent for other in own)]
    return _named_in(project, own) or _named_in(project, neighbours)


def _named_in(project: Project, tests: Sequence[PurePosixPath]) -> list[Suspect]:
    texts = ((project.pristine_root / test).read_text("latin-1") for test in tests)
    words = {word for text in texts for word in re.findall(r"\w+", text)}
    files = (file for file in project.sources if file.role == "main" and PurePosixPath(file.path).stem in words)
    methods = [method for file in files for method in file.outline.methods if method.node.child_by_field_name("body")]
    methods.sort(key=lambda method: (method.name not in words, "constructor" in method.node.type))
    return [
        Suspect(
            owner=method.owner,
            name=method.name,
            path=method.path,
            line=method.line,
            score=1 / len(methods[:_MOST]),
            reasons=("the test names it" if method.name in words else "the test names its class",),
        )
        for method in methods[:_MOST]
    ]
