"""Places in the production code, written as File.java:LINE, pkg.Class#method or pkg.Class."""

import re
from collections.abc import Iterable

from pracrepair.errors import BadReference
from pracrepair.source.patching import require_editable
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.syntax import Declaration
from pracrepair.values.records import Suspect, SuspectLine

_FILE_LINE = re.compile(r"(?:.*\()?(?P<file>.+?\.java)(?::\[?(?P<first>\d+)(?:-(?P<last>\d+))?(?:[:,]\d+)?\]?)?\)?")


def find_places(sources: Sources, places: Iterable[str]) -> list[Suspect]:
    """Returns a suspect for each method that the user names, with the lines that were named in it."""
    lines: dict[Declaration, set[int]] = {}
    for place in places:
        for declaration, line in _find(sources, place.strip()):
            require_editable(sources[declaration.path])
            lines.setdefault(declaration, set()).update([line] if line else [])
    return [_suspect(sources[found.path], found, sorted(named)) for found, named in lines.items()]


def _find(sources: Sources, place: str) -> list[tuple[Declaration, int | None]]:
    if found := _FILE_LINE.fullmatch(place):
        file = sources.file(found["file"])
        if not found["first"]:
            return [(declaration, None) for declaration in file.outline.types[:1]]
        first = int(found["first"])
        return [(_around(file, line), line) for line in range(first, max(int(found["last"] or 0), first) + 1)]
    if "#" not in place and (types := sources.types(place)):
        return [(declaration, None) for declaration in types]
    return [(method, None) for method in sources.methods(place)]


def _around(file: SourceFile, line: int) -> Declaration:
    if found := file.outline.declaration_at(line):
        return found
    last = len(file.lines) - (not file.lines[-1])
    raise BadReference(f"Line {line} of {file.path} is in no class. Choose a line of code; the file has {last} lines.")


def _suspect(file: SourceFile, found: Declaration, lines: list[int]) -> Suspect:
    is_class = found in file.outline.types
    return Suspect(
        owner=found.owner,
        name="<init>" if is_class else found.name,
        path=found.path,
        line=lines[0] if is_class and lines else found.line,
        score=1.0,
        lines=tuple(SuspectLine(line=line, score=1.0) for line in lines),
    )
