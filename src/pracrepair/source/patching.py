"""Turning edits into new file contents. The rule of what a patch may touch is enforced here."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from os.path import commonpath

from pracrepair.errors import EditRejected
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.syntax import Method
from pracrepair.system.plain_text import CONTROLS, REORDERING
from pracrepair.values.records import DELETED, Changes, Edit

ONLY_PRODUCTION_CODE = "A patch may change only the project's handwritten production Java sources and resources"

_CONTROL = re.compile(rf"(?![\r\f])[{CONTROLS}{REORDERING}]")


def require_editable(file: SourceFile, *, of_tests_too: bool = False) -> SourceFile:
    if file.role == "test" and not of_tests_too:
        raise EditRejected(f"{file.path} is test code. {ONLY_PRODUCTION_CODE}.")
    if file.role == "other":
        raise EditRejected(f"{file.path} is no production code. {ONLY_PRODUCTION_CODE}.")
    if file.role == "generated":
        raise EditRejected(f"{file.path} is generated. {ONLY_PRODUCTION_CODE}: look at the generator's input.")
    return file


def require_no_new_controls(path: str, old: str, new: str) -> None:
    """Refuse new code that could drive a terminal or deceive its reader. What the old code had may stay."""
    for character in Counter(_CONTROL.findall(new)) - Counter(_CONTROL.findall(old)):
        raise EditRejected(
            f"The patch puts the control character U+{ord(character):04X} into {path}. "
            f"Leave it out, or write it as the Java escape \\u{ord(character):04x}."
        )


def changes_of(sources: Sources, edits: Iterable[Edit], *, of_tests_too: bool = False) -> Changes:
    """Apply all edits to the original files, or none. Bytes outside the edits stay as they are."""
    changes = {}
    for path, group in groupby(sorted(edits, key=lambda e: (e.path, e.start, e.end)), key=lambda e: e.path):
        own = list(group)
        if own[1:] and any(edit.kind != "replace" for edit in own):
            raise EditRejected(f"{path} is added or deleted, and so can have no other edit.")
        if own[0].kind == "add":
            encoding = nearest_source(sources, path).encoding if path.endswith(".java") else "utf-8"
            changes[path] = encode(own[0].text, path, encoding)
            continue
        if path not in sources.files:
            raise EditRejected(f"{path} is not a source of this project. {ONLY_PRODUCTION_CODE}.")
        file = require_editable(sources[path], of_tests_too=of_tests_too)
        if own[0].kind == "delete":
            changes[path] = DELETED
        elif (data := b"".join(_pieces(file, own))) != file.data:
            changes[path] = data
    return changes


def nearest_source(sources: Sources, path: str) -> SourceFile:
    """The Java file whose encoding and line endings a new file at this path takes."""
    java = (file for file in sources if file.path.endswith(".java"))
    return max(java, key=lambda file: len(commonpath([file.path, path])))


def is_all_java(changes: Changes) -> bool:
    """Whether a patch changes only Java files and deletes none.

    Only such a patch can run in our own JVMs; any other needs the build.
    """
    return all(path.endswith(".java") and data is not DELETED for path, data in changes.items())


def changed_methods(sources: Sources, changes: Changes) -> list[Method]:
    """The original methods whose text the changes alter."""
    methods: list[Method] = []
    for path in changes.keys() & sources.files.keys():
        before, after = sources[path], sources[path].with_data(changes[path])
        kept = {(m.owner, after.text[m.start : m.end]) for m in after.outline.methods}
        methods += (m for m in before.outline.methods if (m.owner, before.text[m.start : m.end]) not in kept)
    return sorted(methods, key=lambda method: (method.path, method.start))


def encode(text: str, path: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding, "surrogateescape")
    except UnicodeEncodeError as error:
        character = text[error.start]
        raise EditRejected(
            f"{path} is in {encoding}, which has no {character!a}. Write it as a Java \\u escape."
        ) from None


def _pieces(file: SourceFile, edits: Iterable[Edit]) -> Iterator[bytes]:
    def byte(offset: int) -> int:
        return len(encode(file.text[:offset], file.path, file.encoding))

    done = 0
    for edit in edits:
        if edit.start < done:
            line = len(re.split(r"\r\n|\n|\r", file.text[: edit.start]))
            raise EditRejected(f"Two edits overlap at line {line} of {file.path}. Merge them into one.")
        yield file.data[byte(done) : byte(edit.start)]
        yield encode(edit.text, file.path, file.encoding)
        done = edit.end
    yield file.data[byte(done) :]
