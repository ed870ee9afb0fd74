"""Reading anyone's unified diff, as git, Windows shells, editors and mail clients save it."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import PurePosixPath

from pracrepair.errors import EditRejected, UsageError
from pracrepair.source.layout import Layout
from pracrepair.source.patch_text import decoded_rows, diff_lines
from pracrepair.source.patching import ONLY_PRODUCTION_CODE, changes_of, require_editable, require_no_new_controls
from pracrepair.source.replacements import line_ending
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.unmasking import masked_values, unmasked
from pracrepair.system.plain_text import MASK
from pracrepair.system.saved_text import decode_saved
from pracrepair.values.records import DELETED, Changes, Edit

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_NO_FILE = "/dev/null"
# How svn and `diff -N` date a file that is not there. The latter writes the start of 1970 in local time.
_ABSENT = re.compile(r"\s(?:\((?:nonexistent|revision 0)\)|1970-01-01 .*|1969-12-31 .*|\w{3} \w{3} .* 19(?:69|70))\s*$")
_NOT_TEXT = re.compile(r"GIT binary patch|Binary files .* differ|Cannot display: file marked as a binary type")


@dataclass
class DiffHunk:
    line: int
    rows: list[str] = field(default_factory=list)
    """The hunk's lines, each beginning with a space, `-` or `+`."""
    unended: bool = False
    """Whether the new text ends without a line break."""


@dataclass
class FilePatch:
    old: str
    new: str
    hunks: list[DiffHunk] = field(default_factory=list)
    undecoded: bool = False
    """Whether the rows stand for bytes, which can be decoded only when the file is known."""
    moves: bool = False
    """Whether the file is renamed, as Git writes it."""


def parse_patch(data: bytes | str, name: str) -> list[FilePatch]:
    lines, undecoded = diff_lines(data)
    patches: list[FilePatch] = []
    at = 0
    while at < len(lines):
        line = lines[at]
        following = lines[at + 1] if at + 1 < len(lines) else ""
        if line.startswith("--- ") and following.startswith("+++ "):
            if not (patches and patches[-1].moves and not patches[-1].hunks and patches[-1].old in _path(line)):
                patches.append(FilePatch(*_paths(lines[at : at + 3]), undecoded=undecoded))
        elif line.startswith("rename from ") and following.startswith("rename to "):
            old, new = (_path(f"--- {name.split(' ', 2)[2]}") for name in (line, following))
            patches.append(FilePatch(old, new, undecoded=undecoded, moves=True))
        elif (header := _HUNK.match(line)) and patches:
            hunk, at = _hunk(header, lines, at + 1, name)
            patches[-1].hunks.append(hunk)
            continue
        elif _copies_a_file(line, following) or _NOT_TEXT.match(line) or (patches and line.startswith("@@")):
            raise UsageError(
                f"{name}, line {at + 1}: cannot use {line[:60]!r}. Give a unified diff of text, with no copies."
            )
        at += 1
    if not patches or not all(patch.hunks or patch.moves for patch in patches):
        raise UsageError(f"{name} holds no unified diff, or only a part of one. Make one with `git diff` or `diff -u`.")
    return patches


def apply_patch(sources: Sources, layout: Layout, patches: list[FilePatch], *, of_tests_too: bool = False) -> Changes:
    """Returns the files as a series of patches leaves them. Hunks are found by their text, whatever its white space."""
    changes: dict[str, bytes] = {}
    patched = Sources(sources)
    for patch in patches:
        before = _new_file(patched, layout, patch) if patch.old == _NO_FILE else _file(patched, patch)
        if of_tests_too and before.role == "other" and _is_test_data(layout, before.path):
            before = replace(before, role="test")
        require_editable(before, of_tests_too=of_tests_too)
        if patch.moves:
            changes[before.path] = DELETED
            before = replace(_new_file(patched, layout, patch), data=before.data)
            patched.files[before.path] = require_editable(before, of_tests_too=of_tests_too)
            changes[before.path] = before.data
        edits = _edits(before, _decoded_hunks(patch, before))
        for path, data in changes_of(Sources([before]), edits, of_tests_too=of_tests_too).items():
            if patch.new == _NO_FILE:
                if data:
                    raise EditRejected(f"The patch deletes {path}, but lacks some of its lines. Make the diff anew.")
                changes[path] = DELETED
                continue
            patched.files[path] = before.with_data(data)
            require_no_new_controls(path, before.text, patched[path].text)
            changes[path] = data
    return changes


def _copies_a_file(line: str, following: str) -> bool:
    return line.startswith("copy from ") and following.startswith("copy to ")


def _is_test_data(layout: Layout, path: str) -> bool:
    folders = (module.directory / "src" / "test" for module in layout.modules)
    return not path.endswith(".java") and any(map((layout.root / path).is_relative_to, folders))


def _paths(lines: list[str]) -> tuple[str, str]:
    """The old and the new path, from the two lines that name them and the header of the first hunk."""
    old, new, hunk = [*lines, ""][:3]
    created = _ABSENT.search(old) and hunk.startswith("@@ -0,0 ")
    deleted = _ABSENT.search(new) and " +0,0 @@" in hunk
    return _NO_FILE if created else _path(old), _NO_FILE if deleted else _path(new)


def _path(header: str) -> str:
    written = re.split(r"\t| +(?:\d{4}-\d\d-\d\d |\((?:revision \d+|working copy|nonexistent)\))", header[4:])[0]
    name = written.strip().encode("utf-8", "surrogateescape")
    if name.startswith(b'"'):
        name = codecs.decode(name.strip(b'"'), "unicode_escape").encode("latin-1")
    return decode_saved(name).replace("\\", "/")


def _hunk(header: re.Match[str], lines: list[str], at: int, name: str) -> tuple[DiffHunk, int]:
    old, new = int(header[2] or 1), int(header[3] or 1)
    hunk = DiffHunk(int(header[1]) + (old == 0))
    while at < len(lines) and (old > 0 or new > 0 or lines[at].startswith("\\")):
        row = re.sub(r"^[\xa0\udca0]", " ", lines[at]) or " "  # A no-break space, in UTF-8 or Windows-1252.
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
    names = [patch.old] if patch.moves else [name for name in (patch.new, patch.old) if name != _NO_FILE]
    for name in names:
        parts = PurePosixPath(name).parts
        if ".." in parts:
            continue
        if exact := [path for n in range(len(parts)) if (path := "/".join(parts[n:])) in sources.files]:
            return sources[exact[0]]
        below = [file for file in sources if file.path.endswith("/" + re.sub(r"^[ab]/", "", name))]
        if len(below) == 1:
            return below[0]
    raise EditRejected(f"{names[0]} is not a source of this project. {ONLY_PRODUCTION_CODE}.")


def _new_file(sources: Sources, layout: Layout, patch: FilePatch) -> SourceFile:
    parts = PurePosixPath(patch.new).parts
    for path in ("/".join(parts[n:]) for n in range(len(parts)) if ".." not in parts):
        module = layout.module_of(path)
        if not path.endswith(".java") and path not in sources.files and layout.is_resource(path):
            return SourceFile(path, b"", "utf-8", "resource")
        if path not in sources.files and _is_test_data(layout, path):
            return SourceFile(path, b"", "utf-8", "test")
        if not module or not path.endswith(".java"):
            continue
        if path in sources.files:
            raise EditRejected(f"The patch creates {path}, which exists. Make the diff against this version.")
        if layout.is_production_code(path):
            return SourceFile(path, b"", module.encoding, "main")
        if any(map((layout.root / path).is_relative_to, module.test_roots)):
            return SourceFile(path, b"", module.encoding, "test")
    raise EditRejected(f"{patch.new} would not be in a source folder. {ONLY_PRODUCTION_CODE}.")


def _decoded_hunks(patch: FilePatch, file: SourceFile) -> list[DiffHunk]:
    rows = [row for hunk in patch.hunks for row in hunk.rows]
    # Pages and mail clients indent with no-break spaces.
    decoded = (
        re.sub(r"^[+-]?[\xa0 ]+", lambda margin: margin[0].replace("\xa0", " "), row)
        for row in (decoded_rows(rows, file) if patch.undecoded else rows)
    )
    return [replace(hunk, rows=list(islice(decoded, len(hunk.rows)))) for hunk in patch.hunks]


def _fits(wanted: str, line: str) -> bool:
    return wanted == line or (MASK in wanted and bool(masked_values(wanted, line)))


def _unmasked_rows(rows: list[str], lines: list[str]) -> list[str]:
    """Puts the real values into a hunk that quotes the masks of an answer over MCP.

    `lines` begin where the hunk does.
    """
    quoted = (row[1:].strip() for row in rows if row[0] != "+")
    found = [(old, masked_values(old, line.strip())) for old, line in zip(quoted, lines, strict=False) if MASK in old]
    old, values = "\n".join(row for row, own in found if own), [value for _, own in found for value in own]
    return [f"+{unmasked(row[1:], old, values)}" if row[0] == "+" and values else row for row in rows]


def _edits(file: SourceFile, hunks: list[DiffHunk]) -> Iterator[Edit]:
    lines = re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", file.text)
    # A shell may have garbled what is not ASCII. That does no harm unless the patch adds such text.
    adds_only_ascii = all(row.isascii() for hunk in hunks for row in hunk.rows if row[0] == "+")
    ignored = re.compile(r"[^!-~]" if adds_only_ascii else r"[\s\ufeff]")
    plain = [ignored.sub("", line) for line in lines]
    for hunk in hunks:
        wanted = [ignored.sub("", row[1:]) for row in hunk.rows if row[0] != "+"]
        places = [n for n in range(len(lines) - len(wanted) + 1) if all(map(_fits, wanted, plain[n : n + len(wanted)]))]
        if not places:
            raise EditRejected(
                f"The hunk at line {hunk.line} does not match {file.path}. Make the diff against this version."
                + ("" if adds_only_ascii else " If a shell garbled its letters, use `git diff --output=FILE`.")
            )
        at = first = min(places, key=lambda place: abs(place + 1 - hunk.line))
        start = sum(map(len, lines[:first]))
        newline = line_ending(file.text, start)
        text = ""
        for row in _unmasked_rows(hunk.rows, lines[first:]):
            if row[0] != "-":
                text += newline if text and not text.endswith(("\n", "\r")) else ""
                text += lines[at] if row[0] == " " else row[1:] + newline
            at += row[0] != "+"
        text = text.removesuffix(newline) if hunk.unended else text
        yield Edit(path=file.path, start=start, end=start + sum(map(len, lines[first:at])), text=text)
