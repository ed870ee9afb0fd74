"""Which names stand for secrets, and where a configuration file has their values, whatever its format."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pracrepair.system.plain_text import MASK

SECRET_NAMES = (
    *("password", "passwd", "passphrase", "secret", "credential", "authorization", "api key", "access key"),
    *("private key", "signing key", "access token", "auth token", "api token", "bearer token", "refresh token"),
    "session token",
)
"""The words that mark a name as a secret's, whatever its case and separators. A parser's `token` is not masked."""

_ENDINGS = r"(?:token|pwd|(?<![a-z])(?:pass|pw|pat|dsn)|[._-]key)"
"""Names that are common in code, and stand for a secret in a configuration file or the environment."""
_IN_CONFIGURATION = re.compile(rf"{_ENDINGS}$", re.IGNORECASE)
_ENDS_A_KEY = re.compile(rf"""{_ENDINGS}(?:["'<>]|\s*[=:\n])""")
_ABOUT_A_SECRET = re.compile(
    r"(?:ur[il]|endpoint|path|file|dir|location|name|header|param|parameter|property|attribute|field|column|prefix"
    r"|message|msg|label|error|exception|pattern|regex|format|length|chars|type|algorithm|encoder|provider|class"
    r"|version|enabled|required|timeout|seconds|query|sql|^(?:old)?pwd)s?$"
)
_KEY = re.compile(r"""([\w.-]+)["']?\s*(?:[=:>]\s*)?""")
_NAME_FIELD = re.compile(r"""(?<![\w./-])(?:[\w-]*-)?(?:name|key)["']?\s*[=:>]\s*["']?([\w.-]+)""", re.IGNORECASE)
_VALUE_FIELD = re.compile(r"""(?<![\w./-])(?:[\w-]*-)?(?:value|string)["']?\s*[=:>]\s*""", re.IGNORECASE)
_BORDER_OF_AN_ENTRY = re.compile(r"\s*(?:- |[{}\[\]]|<(?!(?:[\w-]*-)?value|string)/?[\w:-]+(?:>\s*$|\s|$))")
_OPENS_A_BLOCK = re.compile(r"(?:[|>][+-]?\d?|[\[{]|\"{3}|'{3}|<!\[CDATA\[)?(?:\s*(?<!\S)#\s.*)?")
_ONLY_CLOSES = re.compile(r"(?:</[\w:-]+>|[\s,/>}\]])*")
_VALUE = re.compile(
    r"""(?:value\s*=\s*|<value>|<!\[CDATA\[|- )*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(.*?)(?:\s+#|</|\]\]>|\\?$))"""
)
_FIELD = re.compile(r"""(?:- )?["']?[\w.-]+["']?:\s|<(?!value)[\w:-]+>""")
_ENTRY_LINES = 6


class _Place(NamedTuple):
    name: str
    start: int
    """The column from which the line is secret."""


def holds_secret_word(name: str, names: Sequence[str], *, in_configuration: bool = False) -> bool:
    spelling = letters(name)
    return any(word in spelling for word in _words(tuple(names))) or bool(
        in_configuration and _IN_CONFIGURATION.search(name)
    )


def may_name_a_secret(text: str, names: Sequence[str]) -> bool:
    """A quick test of a whole file, which spares most files a closer look."""
    lower = text.lower()
    spelling = lower.replace("_", "").replace("-", "").replace(".", "")
    return any(word in spelling for word in _words(tuple(names))) or bool(_ENDS_A_KEY.search(lower))


def names_a_secret(name: str, names: Sequence[str], *, in_configuration: bool = False) -> bool:
    """Whether a name's value is the secret itself, unlike that of `passwordFile` or `API_KEY_HEADER`."""
    spelling = letters(name)
    is_about = _ABOUT_A_SECRET.search(spelling) and not spelling.endswith(_words(tuple(names)))
    return not is_about and holds_secret_word(name, names, in_configuration=in_configuration)


def masked_lines(lines: Sequence[str], names: Sequence[str]) -> Iterator[str]:
    """Yields each line without what follows a secret's name. A value that goes on over further lines is masked too."""
    for line, place in zip(lines, _places(lines, names), strict=True):
        yield line[: place.start] + MASK if place else line


def configured_secrets(lines: Sequence[str], names: Sequence[str]) -> Iterator[str]:
    """The values that `masked_lines` hides, without the quotes and tags around them."""
    for line, place in zip(lines, _places(lines, names), strict=True):
        if place and _FIELD.match(line, place.start) and not line[: place.start].strip():
            # Of the fields under `credentials:`, the host and the user's name are no secrets elsewhere.
            yield from configured_secrets([line], names)
        elif place and names_a_secret(place.name, names, in_configuration=True):
            yield bare_value(line[place.start :])


def bare_value(written: str) -> str:
    found = _VALUE.match(written.strip())
    return next(filter(None, found.groups()), "").strip() if found else ""


def letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


@cache
def _words(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, map(letters, names)))


def _places(lines: Sequence[str], names: Sequence[str]) -> Iterator[_Place | None]:
    paired = dict(_value_fields(lines, names))
    name, block_margin, is_continued = "", None, False
    for number, line in enumerate(lines):
        if not line.strip():
            yield None
            continue
        margin = len(line) - len(line.lstrip())
        keys = (key for key in _KEY.finditer(line) if holds_secret_word(key[1], names, in_configuration=True))
        place = paired.get(number) or next((_Place(key[1], key.end()) for key in keys), None)
        if is_continued or (block_margin is not None and _is_in_block(line, margin, block_margin)):
            is_continued = line.endswith("\\")
            yield _Place(name, margin)
            continue
        block_margin = None
        rest = line[place.start :].strip() if place else ""
        if place and _OPENS_A_BLOCK.fullmatch(rest):
            is_a_field = number not in paired and _NAME_FIELD.search(line) and not line.rstrip().endswith(">")
            name, block_margin = place.name, None if is_a_field else margin
        elif place and not _ONLY_CLOSES.fullmatch(rest):
            name, is_continued = place.name, line.endswith("\\")
            yield place
            continue
        yield None


def _is_in_block(line: str, margin: int, block_margin: int) -> bool:
    return margin > block_margin or (margin == block_margin and line.lstrip().startswith("- "))


def _value_fields(lines: Sequence[str], names: Sequence[str]) -> Iterator[tuple[int, _Place]]:
    """The `value` of each entry whose `name` is a secret's. It may stand before the name, or on another line."""
    for number, line in enumerate(lines):
        for name in _NAME_FIELD.findall(line):
            if holds_secret_word(name, names, in_configuration=True):
                values = ((near, _VALUE_FIELD.search(lines[near])) for near in _entry(lines, number))
                yield from [(near, _Place(name, value.end())) for near, value in values if value][:1]


def _entry(lines: Sequence[str], number: int) -> Iterator[int]:
    """The numbers of this line and of those that belong to the same entry, the later ones first."""
    yield number
    for later in range(number + 1, min(number + _ENTRY_LINES, len(lines))):
        if _BORDER_OF_AN_ENTRY.match(lines[later]) or _NAME_FIELD.search(lines[later]):
            break
        yield later
    for earlier in range(number - 1, max(number - _ENTRY_LINES, -1), -1):
        if _BORDER_OF_AN_ENTRY.match(lines[earlier + 1]) or _NAME_FIELD.search(lines[earlier]):
            break
        yield earlier
