"""The values that the changed code and its documentation mention."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from pracrepair.source.patching import changed_methods
from pracrepair.source.sources import Sources
from pracrepair.source.syntax import text_of
from pracrepair.values.records import Changes

_NUMBER = re.compile(r"(?<![\w.])(?:0[xX][\da-fA-F]{1,15}|\d{1,18})(?![\d.])")
_QUOTED = re.compile(r""""((?:[^"\\\n]|\\.){1,20})"|'([^'\\\n]|\\.|\\u[\da-fA-F]{4})'|\{@code ([^{}\s"]{1,12})}""")
_ESCAPE = re.compile(r"\\(u[\da-fA-F]{4}|.)")
_NAMED_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "b": "\b", "0": "\0"}
_PATH = re.compile(r"\.\w+|.*\w/.*|.*/\w.*")
_MOST = 24

Value = TypeVar("Value")


@dataclass(frozen=True)
class Vocabulary:
    numbers: tuple[int, ...] = ()
    texts: tuple[str, ...] = ()


def vocabulary_of(sources: Sources, changes: Changes) -> Vocabulary:
    """Collects values for inputs from both versions of the changed methods.

    Their comments count too, and so do the constants that they name.
    """
    originals = {path: sources[path].data for path in changes if path in sources.files}
    patched = Sources(sources[path].with_data(changes[path]) for path in originals)
    code = "\n".join([*_changed_code(patched, originals), *_changed_code(sources, changes)])
    numbers = (int(number, 16 if number[:2] in ("0x", "0X") else 10) for number in _NUMBER.findall(code))
    texts = (_ESCAPE.sub(_unescaped, "".join(groups)) for groups in _QUOTED.findall(code))
    return Vocabulary(_first(numbers), _first(text for text in texts if not _PATH.fullmatch(text)))


def _changed_code(sources: Sources, others: Changes) -> Iterator[str]:
    for method in changed_methods(sources, others):
        code = text_of(method.node)
        yield code
        for name in dict.fromkeys(re.findall(r"\b[A-Z][A-Z_\d]{2,}\b", code)):
            yield from re.findall(rf"\b{name}\s*=([^=;][^;]{{0,80}});", sources[method.path].text)
        if (comment := method.node.prev_sibling) and comment.type.endswith("comment"):
            yield re.sub(r"@(since|see|deprecated).*", "", text_of(comment))


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if escape[1][1:] else _NAMED_ESCAPES.get(escape[1], escape[1])


def _first(values: Iterable[Value]) -> tuple[Value, ...]:
    return tuple(dict.fromkeys(values))[:_MOST]
