"""Finding the code that a model quotes, and writing its replacement in the file's own style."""

import difflib
import re
from collections.abc import Iterable, Iterator

from pracrepair.errors import EditRejected
from pracrepair.source.patching import require_no_new_controls
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import text_of
from pracrepair.source.unmasking import require_no_masks, unmasked
from pracrepair.system.plain_text import MASK, shared_start
from pracrepair.values.records import Edit

_TAB = 4
OMISSION = re.compile(
    r"""
    ^\s*\.\.\.\s*$
    | (?<!:)(?://|/\*)\s*(?:
        (?:\.\.\.|…)(?!\s*(?:and|but|or|so|then|unless|otherwise|because)\b(?!.*(?:\.\.\.|…|\brest\b|\bso\ on\b)))
        | (?:code\ |same\ |as\ )*(?:unchanged|omitted|as\ before)\W*$
        # A name for some code, with nothing said of it but that it belongs here.
        | \(?(?:the\ )?(?:
            (?:rest|remainder)\ of\ (?:the\ )?(?:code|method|class|file|body|loop)
            | (?:existing|remaining|other|previous|original)\ (?:code|methods|cases|logic)
        )\b(?:
            (?:\ (?:body|code|logic|implementation))?(?:\ (?:here|above|below))?\W*(?:$|\*/)
            | \ (?:for|to)\b
            | .*(?:\.\.\.|…|\b(?:unchanged|unmodified|untouched|omitted|elided|for\ brevity|go(?:es)?\ here))
            | .*\b(?:as[ -](?:before|is|it\ was)|same|follows?|continues?|remains?|stays?)(?:\ here)?\W*$
        )
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
"""A comment that stands for code, unlike one that speaks of other code."""

_STRING_OR_COMMENT = re.compile(r"""(//.*|/\*.*?(?:\*/|$))|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""")
# Numbers and operators of several characters. `>>` is missing, since it also closes two lists of type arguments.
_COMPOUND = re.compile(r"(?<![\w$])\d\w*\.\d\w*|(?:<<|>>>?|[-+*/%&|^<>=!])=|\+\+|--|&&|\|\||<<|->|::")
_TOKEN = re.compile(rf"(?P<mask>{re.escape(MASK)})(?P<last>(?=[ \t]*(?:[\r\n]|$)))?|(?P<word>[\w$]+)|\S")
_LINE_NUMBER = re.compile(r"^[>~ ]*\d+\| ?", re.MULTILINE)
_IMPORT = re.compile(r"(?:import\s+)?((?:static\s+)?[\w$]+(?:\.[\w$]+)*(?:\.\*)?)\s*;?")


def line_ending(text: str, near: int = 0) -> str:
    found = re.compile(r"\r\n|\n|\r").search(text, near) or re.search(r"\r\n|\n|\r", text)
    return found[0] if found else "\n"


def replace(file: SourceFile, old: str, new: str, near_line: int | None = None) -> list[Edit]:
    """The edits that put `new` in the place of `old`, which is matched whatever its white space."""
    if _LINE_NUMBER.match(old):  # Copied from a numbered listing.
        old, new = _LINE_NUMBER.sub("", old), _LINE_NUMBER.sub("", new)
    for line in set(_lines(new)) - set(_lines(old)):
        without_strings = _STRING_OR_COMMENT.sub(r"\1", line)
        if OMISSION.search(without_strings) and line.strip() not in file.text:
            raise EditRejected(f"{line.strip()!r} stands for code that was left out. Write the replacement in full.")
    text = file.text
    found = _find(file, old, near_line)
    if found.groups():
        new = unmasked(new, old, found.groups())
    require_no_masks(text, new)
    require_no_new_controls(file.path, found[0], new)
    start = max(text.rfind("\n", 0, found.start()), text.rfind("\r", 0, found.start())) + 1
    rest = re.compile(r"([^\r\n]*)(\r\n|\n|\r|)").match(text, found.end())
    assert rest
    before = re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", text[start : rest.end()])
    prefix = text[start : found.start()]
    shift = _shift(old, new, before) if prefix.isspace() else None
    first, *others = _indented(new, before, text, shift)
    whole = "\n".join([prefix + first if shift is None else first, *others]) + rest[1]
    after = _lines(whole) if whole.strip() else []
    return list(_differences(file, start, before, after))


def add_imports(file: SourceFile, names: Iterable[str]) -> list[Edit]:
    """Edits that import what the file does not import yet, each in alphabetical place."""
    outline, newline = file.outline, line_ending(file.text)
    present = {_import_name(text_of(node), strict=False): node for node in outline.imports}
    edits: list[Edit] = []
    wanted = {_import_name(name) for name in names} - present.keys()
    for name in sorted(name for name in wanted if not _is_covered(name, present)):
        peers = {other: n for other, n in present.items() if other.startswith("static ") == name.startswith("static ")}
        earlier = [other for other in peers if other < name]
        if peers and not earlier:
            at, text = outline.offset(peers[min(peers)].start_byte), f"import {name};{newline}"
        elif last := (peers[max(earlier)] if earlier else outline.imports[-1] if outline.imports else None):
            at, text = outline.offset(last.end_byte), f"{newline}import {name};"
        elif outline.package_node:
            at, text = outline.offset(outline.package_node.end_byte), f"{newline * (1 if edits else 2)}import {name};"
        else:
            at, text = int(file.text.startswith("\ufeff")), f"import {name};{newline}"
        edits.append(Edit(path=file.path, start=at, end=at, text=text))
    return edits


def _is_covered(name: str, present: Iterable[str]) -> bool:
    """Whether the file's only wildcard of that kind imports the name. Of several, an import may settle a clash."""
    is_static = name.startswith("static ")
    wildcards = [other for other in present if other.endswith(".*") and other.startswith("static ") == is_static]
    return wildcards == [f"{name.rpartition('.')[0]}.*"]


def _import_name(written: str, *, strict: bool = True) -> str:
    if found := _IMPORT.fullmatch(" ".join(written.split())):
        return found[1]
    if strict:
        raise EditRejected(f"{written!r} is not a name to import. Write it like java.util.List.")
    return written


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n|\n|\r", text)


def _find(file: SourceFile, old: str, near_line: int | None) -> re.Match[str]:
    if not old.strip():
        raise EditRejected("The code to replace is empty. To insert, quote a neighbouring line and repeat it.")
    matches: dict[int, list[re.Match[str]]] = {}
    for match in _occurrences(old, file.text):
        matches.setdefault(len(_lines(file.text[: match.start()])), []).append(match)
    if not matches:
        raise EditRejected(f"The code to replace is not in {file.path}. {_closest(file, old, near_line)}")
    nearest = sorted(matches, key=lambda line: abs(line - (near_line or 0)))
    close = [line for line in nearest if near_line and abs(line - near_line) <= 2]
    line = nearest[0]
    if len(matches) > 1 and line != near_line and len(close) != 1:
        lines = ", ".join(map(str, sorted(matches)[:20]))
        raise EditRejected(f"The code to replace stands at lines {lines} of {file.path}. Give the line you mean.")
    if len(matches[line]) > 1:
        times = "twice" if len(matches[line]) == 2 else f"{len(matches[line])} times"
        raise EditRejected(f"The code to replace stands {times} in line {line} of {file.path}. Quote the whole line.")
    return matches[line][0]


def _occurrences(code: str, text: str) -> Iterator[re.Match[str]]:
    """Yields each place where the code stands, and neither begins nor ends inside a name, a number or an operator."""
    pattern = re.compile(r"\s*".join(map(_token_pattern, _TOKEN.finditer(code))))
    inside = {at for compound in _COMPOUND.finditer(text) for at in range(compound.start() + 1, compound.end())}
    start = 0
    while match := pattern.search(text, start):
        if inside.isdisjoint(match.span()):
            yield match
        start = match.start() + 1


def _token_pattern(token: re.Match[str]) -> str:
    """Returns the pattern that matches a token. A mask matches the value that it stands for, in a group."""
    if token["mask"]:
        return r"(\S(?:[^\r\n]*\S)?)" if token["last"] is not None else r"((?:\\.|[^\r\n])+?)"
    return rf"(?<![\w$]){re.escape(token[0])}(?![\w$])" if token["word"] else re.escape(token[0])


def _closest(file: SourceFile, old: str, near_line: int | None) -> str:
    quoted = [line.strip() for line in _lines(old.strip())]
    stripped = [line.strip() for line in file.lines]
    longest = max(quoted, key=len)
    alike = difflib.get_close_matches(longest, stripped, n=1)
    places = [n - quoted.index(longest) for n, line in enumerate(stripped, 1) if line in alike]
    first = min(places, key=lambda line: abs(line - (near_line or 0)), default=near_line)
    if first is None or first > len(stripped):
        return "Quote it exactly as the file has it."
    shown = range(max(first - 2, 1), min(first + min(len(quoted), 30) + 2, len(stripped)) + 1)
    return "Quote it exactly. The file has:\n" + "\n".join(f"{n}| {file.quote(n)}" for n in shown)


def _width(line: str) -> int:
    expanded = line.expandtabs(_TAB)
    return len(expanded) - len(expanded.lstrip())


def _shift(old: str, new: str, before: list[str]) -> int | None:
    """How far the file is indented beyond the quotation, if the replacement plainly keeps to the latter's margin."""
    quoted, written = (_lines(code.strip("\r\n").rstrip()) for code in (old, new))
    indented = quoted[0][:1].isspace() and written[0][:1].isspace()
    return _width(before[0]) - _width(quoted[0]) if indented and _width(quoted[-1]) == _width(written[-1]) else None


def _indented(new: str, before: list[str], text: str, known_shift: int | None) -> list[str]:
    """The lines of `new`, indented to fit among the lines they replace. The first is bare unless the shift is known."""
    first, *others = _lines(new.strip("\r\n").rstrip())
    filled = [line for line in others if line.strip()]
    shift = 0
    if known_shift is not None:
        shift = known_shift
    elif first[:1].isspace():
        shift = _width(before[0]) - _width(first)
    elif filled and min(map(_width, filled)) < min(_width(line) for line in before if line.strip()):
        shift = _width(before[0])
    tabs = before[0].startswith("\t") or (not before[0].startswith(" ") and "\n\t" in text)
    lines = [first.lstrip()] if known_shift is None else []
    for line in [first, *others][len(lines) :]:
        width = max(_width(line) + shift, 0)
        margin = "\t" * (width // _TAB) + " " * (width % _TAB) if tabs else " " * width
        lines.append(margin + line.lstrip() if line.strip() else "")
    return lines


def _differences(file: SourceFile, start: int, before: list[str], after: list[str]) -> Iterator[Edit]:
    """Edits for the lines that differ. The others keep their bytes, trailing blanks and line endings too."""

    def plain(lines: list[str]) -> list[tuple[int, str]]:
        return [(_width(line) if line.strip() else 0, line.strip()) for line in lines]

    newline = line_ending(file.text, start)
    unended = not before[-1].endswith(("\n", "\r"))
    matcher = difflib.SequenceMatcher(None, plain(before), plain(after), autojunk=False)
    for kind, first, last, new_first, new_last in matcher.get_opcodes():
        if kind == "equal":
            continue
        old = "".join(before[first:last])
        new = "".join(line + newline for line in after[new_first:new_last])
        if unended and last == len(before):
            new = (new if old else newline + new).removesuffix(newline)
        head = shared_start(old, new)
        tail = shared_start(old[head:][::-1], new[head:][::-1])
        at = start + sum(map(len, before[:first]))
        yield Edit(path=file.path, start=at + head, end=at + len(old) - tail, text=new[head : len(new) - tail])
