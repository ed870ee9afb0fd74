"""The values that the changed code and its documentation mention."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import text_of
from pracrepair.verdict.revision import Revision

_NUMBER = re.compile(r"(?<![\w.])(?:0[xX][\da-fA-F]{1,15}|\d[\d_]{0,17})(?![\d.])")
_QUOTED = re.compile(r""""((?:[^"\\\n]|\\.){1,20})"|'([^'\\\n]|\\.|\\u[\da-fA-F]{4})'|\{@code ([^{}\s"]{1,12})}""")
_ESCAPE = re.compile(r"\\(u[\da-fA-F]{4}|.)")
_NAMED_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "b": "\b", "0": "\0"}
_PATH = re.compile(r"\.\w+|.*\w/.*|.*/\w.*")
_MOST = 24

Value = TypeVar("Value")


@dataclass(frozen=True)
class Vocabulary:
    """Values that inputs are likely to need."""

    numbers: tuple[int, ...] = ()
    texts: tuple[str, ...] = ()


def vocabulary_of(revisions: Iterable[Revision]) -> Vocabulary:
    """Collects values for inputs from both versions of the changed methods, those of the changed lines first.

    The methods' comments count too, and so do the constants that they name.
    """
    sides = [side for revision in revisions for side in (revision, revision.reversed)]
    lines = (_with_constants(side.after.lines[n - 1], side.after) for side in sides for n in side.changed_lines)
    code = "\n".join([*lines, *(part for side in sides for part in _changed_code(side))])
    numbers = (
        int(number.replace("_", ""), 16 if number[:2] in ("0x", "0X") else 10) for number in _NUMBER.findall(code)
    )
    texts = (_ESCAPE.sub(_unescaped, "".join(groups)) for groups in _QUOTED.findall(code))
    return Vocabulary(_first(numbers), _first(text for text in texts if not _PATH.fullmatch(text)))


def _with_constants(code: str, file: SourceFile) -> str:
    names = dict.fromkeys(re.findall(r"\b[A-Z][A-Z_\d]{2,}\b", code))
    values = (value for name in names for value in re.findall(rf"\b{name}\s*=([^=;][^;]{{0,80}});", file.text))
    return "\n".join([code, *values])


def _changed_code(revision: Revision) -> Iterator[str]:
    for method in revision.changed_methods:
        yield _with_constants(text_of(method.node), revision.after)
        if (comment := method.node.prev_sibling) and comment.type.endswith("comment"):
            yield re.sub(r"@(since|see|deprecated).*", "", text_of(comment))


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if escape[1][1:] else _NAMED_ESCAPES.get(escape[1], escape[1])


def _first(values: Iterable[Value]) -> tuple[Value, ...]:
    return tuple(dict.fromkeys(values))[:_MOST]
