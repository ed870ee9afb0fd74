"""The files that a run lays over the user's before any test fails, and the result against the user's own files."""

from collections.abc import Sequence

from pracrepair.project.copy.overlay import Overlay
from pracrepair.runs import Run
from pracrepair.source.patching import nearest_source
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.state import BaseFile, BaseRole
from pracrepair.values.records import DELETED, Changes


def overlay_of(base: Sequence[BaseFile], run: Run) -> Overlay:
    files = {file.path: run.kept_file(file.after) if file.after else None for file in base}
    return Overlay(files, is_untried=bool(files))


def laid_on(
    base: Sequence[BaseFile], run: Run, sources: Sources, changes: Changes, new: BaseRole = "production"
) -> list[BaseFile]:
    """Returns the base with changes added.

    `sources` and `changes` are of the copy, which has the base. `new` is the role of the files that are added.
    """
    files = {file.path: file for file in base}
    for path, data in changes.items():
        after = None if data is DELETED else run.keep(data)
        if path in files:
            files[path] = files[path].model_copy(update={"after": after})
        elif old := sources.files.get(path):
            role: BaseRole = "updated test" if old.role == "test" else "production"
            files[path] = BaseFile(path=path, before=run.keep(old.data), after=after, encoding=old.encoding, role=role)
        else:
            encoding = nearest_source(sources, path).encoding
            files[path] = BaseFile(path=path, before=None, after=after, encoding=encoding, role=new)
    return [file for file in files.values() if file.before != file.after]


def as_patch(files: Sequence[BaseFile], run: Run, *roles: BaseRole) -> tuple[Sources, Changes]:
    """The user's own files that have these roles, and what becomes of them."""
    chosen = [file for file in files if file.role in roles]
    originals = (SourceFile(f.path, run.kept(f.before), f.encoding, "other") for f in chosen if f.before)
    return Sources(originals), {file.path: run.kept(file.after) if file.after else DELETED for file in chosen}
