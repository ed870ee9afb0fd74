"""Sorting the user's edits into those that we can follow ourselves, and those that need the build tool."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pracrepair.project.builds.class_patterns import selects_resource
from pracrepair.project.copy.snapshot import Edits
from pracrepair.project.unread_files import OF_EDITORS, READ_BY_NO_BUILD
from pracrepair.source.layout import Layout, ResourceRoot

_MAY_BE_FILTERED = re.compile(rb"\$\{|@|[\\\x80-\xff]")
_LEFT_TO_THE_BUILD = ("module-info.java", "package-info.java")


class NeedsBuild(Exception):
    """Its message says why, as a clause."""


@dataclass
class SortedEdits:
    """Each holds the new content, or None for what is gone."""

    java: dict[str, bytes | None] = field(default_factory=dict)
    resources: list[str] = field(default_factory=list)
    copies: dict[Path, bytes | None] = field(default_factory=dict)
    """What the build would make of the resources."""


def sort_edits(layout: Layout, edits: Edits) -> SortedEdits:
    """Raises NeedsBuild."""
    if edits.beyond:
        raise NeedsBuild(edits.beyond)
    found = SortedEdits()
    for path, data in edits.files.items():
        file = layout.root / path
        module = layout.module_of(path)
        if OF_EDITORS.match_file(path) or _is_unbuilt(layout, file):
            continue
        if any(m.repackaged and file.is_relative_to(m.directory / "src" / "main") for m in layout.modules):
            raise NeedsBuild(f"other modules get {file.name} from a jar that the build rewrites")
        if module and file.suffix == ".java" and file.name not in _LEFT_TO_THE_BUILD:
            if any(map(file.is_relative_to, module.generated_roots)) or _roots_of(layout, file):
                raise NeedsBuild(f"{file.name} is more than a source")
            found.java[path] = data
        elif roots := _roots_of(layout, file):
            found.resources.append(path)
            found.copies |= _copies(layout, file, data, roots)
        elif not READ_BY_NO_BUILD.match_file(path) or _may_feed_a_generator(layout, path):
            raise NeedsBuild(f"{path} has changed")
    for path, is_new in edits.folders.items():
        if not is_new and _is_known_to_the_build(layout, layout.root / path):
            raise NeedsBuild(f"the folder {path} is gone")
    return found


def _is_known_to_the_build(layout: Layout, folder: Path) -> bool:
    """Whether the build names this folder, or has made a copy of it."""
    for module in layout.modules:
        named = (module.tests.directory, *module.source_roots, *module.test_roots)
        if folder in named or any(folder.is_relative_to(root.folder) for root in module.resources):
            return True
    return False


def _is_unbuilt(layout: Layout, file: Path) -> bool:
    built = [module.directory for module in layout.modules]
    holders = (folder for folder in layout.unbuilt if file.is_relative_to(folder))
    return any(not any(directory.is_relative_to(holder) for directory in built) for holder in holders)


def _may_feed_a_generator(layout: Layout, path: str) -> bool:
    parts = PurePosixPath(path).parts
    if "src" in parts and not {"site", "changes"}.intersection(parts):
        return True
    generates = any(
        any(root.iterdir()) for module in layout.modules for root in module.generated_roots if root.is_dir()
    )
    return generates and path.endswith((".json", ".txt", ".sh"))


def _roots_of(layout: Layout, file: Path) -> list[ResourceRoot]:
    return [root for module in layout.modules for root in module.resources if _takes(root, file)]


def _takes(root: ResourceRoot, file: Path) -> bool:
    if not file.is_relative_to(root.folder):
        return False
    return selects_resource(file.relative_to(root.folder).as_posix(), root.patterns.includes, root.patterns.excludes)


def _copies(layout: Layout, file: Path, data: bytes | None, roots: list[ResourceRoot]) -> dict[Path, bytes | None]:
    copies = {}
    for root in roots:
        copy = root.output / file.relative_to(root.folder)
        if copy == file:
            continue
        is_plain = root.output.is_dir() and _content(copy) == _content(file) and not _has_rival(layout, root, copy)
        if not is_plain or (root.filtered and _MAY_BE_FILTERED.search(data or b"")):
            raise NeedsBuild(f"the build does more with {file.name} than copy it")
        copies[copy] = data
    return copies


def _has_rival(layout: Layout, own: ResourceRoot, copy: Path) -> bool:
    """Whether another folder has a file that goes to the same place."""
    roots = (root for module in layout.modules for root in module.resources if root.folder != own.folder)
    return any(
        (root.folder / copy.relative_to(root.output)).exists() for root in roots if copy.is_relative_to(root.output)
    )


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None
