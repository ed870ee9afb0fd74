"""Reading anyone's unified diff, as git, Windows shells, editors and mail clients save it."""

import codecs
import email
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pracrepair.errors import EditRejected, UsageError
from pracrepair.project.layout import Layout
from pracrepair.project.patching import ONLY_PRODUCTION_CODE, changes_of, encode, require_editable
from pracrepair.project.replacements import line_ending
from pracrepair.project.sources import SourceFile, Sources
from pracrepair.records import Changes, Edit
from pracrepair.saved_text import decode_saved

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_NO_FILE = "/dev/null"


@dataclass
class Hunk:
    line: int
    rows: list[str] = field(default_factory=list)
    """Each begins with a space, `-` or `+`."""
    unended: bool = False
    """Whether the new text ends without a line break."""


@dataclass
class FilePatch:
    old: str
    new: str
    hunks: list[Hunk] = field(default_factory=list)


def parse_patch(data: bytes, name: str) -> list[FilePatch]:
    lines = re.split(r"\r*\n|\r", decode_saved(_mail_body(data)).rstrip("\r\n"))
    # A reply's quoting or a page's indentation stands before every line.
    margin = next((found[1] for line in lines if (found := re.match(r"([> \t]*)\+\+\+ ", line))), "")
    lines = [line.removeprefix(margin) if line.strip() != margin.strip() else "" for line in lines]
    patches: list[FilePatch] = []
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if line.startswith("--- ") and at < len(lines) and lines[at].startswith("+++ "):
            patches.append(FilePatch(_path(line), _path(lines[at])))
        elif (header := _HUNK.match(line)) and patches:
            hunk, at = _hunk(header, lines, at, name)
            patches[-1].hunks.append(hunk)
        elif line.startswith(("@@", "rename from ", "GIT binary patch", "Binary files ")):
            raise UsageError(
                f"{name}, line {at}: cannot use {line[:60]!r}. Give a unified diff of text, with no renames."
            )
    if not patches or not all(patch.hunks for patch in patches):
        raise UsageError(f"{name} holds no unified diff, or only a part of one. Make one with `git diff` or `diff -u`.")
    return patches


def apply_patch(sources: Sources, layout: Layout, patches: list[FilePatch]) -> Changes:
    """Hunks are found by their text, whatever its white space. A series of patches applies in order."""
    changes: dict[str, bytes] = {}
    for patch in patches:
        if patch.new == _NO_FILE:
            raise EditRejected(f"The patch deletes {patch.old}. Only changed and new files can be judged.")
        if patch.old == _NO_FILE:
            changes |= _new_file(sources, layout, patch)
            continue
        file = require_editable(_file(sources, patch))
        file = file.with_data(changes.get(file.path, file.data))
        changes |= changes_of(Sources([file]), _edits(file, patch.hunks))
    return changes


def _mail_body(data: bytes) -> bytes:
    if not re.search(rb"^Content-Transfer-Encoding: *(quoted-printable|base64)", data, re.IGNORECASE | re.MULTILINE):
        return data
    parts = (part.get_payload(decode=True) for part in email.message_from_bytes(data).walk())
    return next((part for part in parts if isinstance(part, bytes) and b"\n+++ " in part), data)


def _path(header: str) -> str:
    name = re.split(r"\t| +\d{4}-\d\d-\d\d ", header[4:])[0].strip()
    if name.startswith('"'):
        name = codecs.decode(name.strip('"').encode(), "unicode_escape").encode("latin-1").decode("utf-8", "replace")
    return name.replace("\\", "/")


def _hunk(header: re.Match[str], lines: list[str], at: int, name: str) -> tuple[Hunk, int]:
    old, new = int(header[2] or 1), int(header[3] or 1)
    hunk = Hunk(int(header[1]) + (old == 0))
    while at < len(lines) and (old > 0 or new > 0 or lines[at].startswith("\\")):
        row = re.sub(r"^[+-]?[\xa0 ]+", lambda margin: margin[0].replace("\xa0", " "), lines[at]) or " "
        row = f" {row}" if row.startswith("\t") else row  # An editor ate the space before a tab.
        if row[0] not in " +-\\":
            break
        at += 1
        if row[0] == "\\":
            hunk.unended |= bool(hunk.rows) and hunk.rows[-1][0] != "-"
            continue
        hunk.rows.append(row)
        old, new = old - (row[0] != "+"), new - (row[0] != "-")
    trimmed = at == len(lines) and 0 <= old == new <= 3 and bool(hunk.rows) and hunk.rows[-1][0] == " "
    overlong = at < len(lines) and re.match(r"\+(?!\+\+ )|-(?!-)", lines[at])
    if ((old or new) and not trimmed) or overlong:
        raise UsageError(
            f"{name}, line {min(at + 1, len(lines))}: the hunk {header[0]} does not have the lines it announces. "
            "The patch was cut short, edited or had long lines wrapped; save it again from its source."
        )
    return hunk, at


def _file(sources: Sources, patch: FilePatch) -> SourceFile:
    for name in (patch.new, patch.old):
        parts = PurePosixPath(name).parts
        if ".." in parts:
            continue
        if exact := [path for n in range(len(parts)) if (path := "/".join(parts[n:])) in sources.files]:
            return sources[exact[0]]
        below = [file for file in sources if file.path.endswith("/" + re.sub(r"^[ab]/", "", name))]
        if len(below) == 1:
            return below[0]
    raise EditRejected(f"{patch.new} is not a Java source of this project. {ONLY_PRODUCTION_CODE}.")


def _new_file(sources: Sources, layout: Layout, patch: FilePatch) -> Changes:
    parts = PurePosixPath(patch.new).parts
    for path in ("/".join(parts[n:]) for n in range(len(parts)) if ".." not in parts):
        module = layout.module_of(path)
        if not module or not path.endswith(".java"):
            continue
        if path in sources.files:
            raise EditRejected(f"The patch creates {path}, which exists. Make the diff against this version.")
        within = (layout.root / path).is_relative_to
        if any(map(within, module.source_roots)) and not any(map(within, module.test_roots + module.generated_roots)):
            return {path: encode("".join(f"{row[1:]}\n" for row in patch.hunks[0].rows), path, module.encoding)}
    raise EditRejected(f"{patch.new} would not be in a source folder. {ONLY_PRODUCTION_CODE}.")


def _comparable(line: str) -> str:
    """Without white space and without non-ASCII characters, which a change of encoding may have altered."""
    return re.sub(r"[^!-~]", "", line)


def _edits(file: SourceFile, hunks: list[Hunk]) -> Iterator[Edit]:
    lines = re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", file.text)
    plain = [_comparable(line) for line in lines]
    for hunk in hunks:
        wanted = [_comparable(row[1:]) for row in hunk.rows if row[0] != "+"]
        places = [n for n in range(len(lines) - len(wanted) + 1) if plain[n : n + len(wanted)] == wanted]
        if not places:
            raise EditRejected(
                f"The hunk at line {hunk.line} does not match {file.path}. Make the diff against this version."
            )
        at = first = min(places, key=lambda place: abs(place + 1 - hunk.line))
        start = sum(map(len, lines[:first]))
        newline = line_ending(file.text, start)
        text = ""
        for row in hunk.rows:
            if row[0] != "-":
                text += newline if text and not text.endswith(("\n", "\r")) else ""
                text += lines[at] if row[0] == " " else row[1:] + newline
            at += row[0] != "+"
        text = text.removesuffix(newline) if hunk.unended else text
        yield Edit(path=file.path, start=start, end=start + sum(map(len, lines[first:at])), text=text)
