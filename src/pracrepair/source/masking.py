"""Keeping the values of secret-named keys out of configuration files, whatever their format."""

import re
from collections.abc import Iterator, Sequence

SECRET_NAMES = (
    *("password", "passwd", "passphrase", "secret", "credential", "authorization", "api key", "access key"),
    *("private key", "signing key", "access token", "auth token", "api token", "bearer token", "refresh token"),
    "session token",
)
"""A name that holds one of these, whatever its case and separators, is masked. A parser's `token` is not."""
MASK = "[masked]"

_IN_CONFIGURATION = re.compile(r"(?:token|pwd|(?<![a-z])pass|[._-]key)$", re.IGNORECASE)
"""Names that are common in code, and stand for a secret in a configuration file."""
_KEY = re.compile(r"""([\w.-]+)["']?\s*(?:[=:>]\s*)?""")
_LOGIN_IN_ADDRESS = re.compile(r"(://[^/\s:@]*:)[^/\s]+@")
_VALUE_ATTRIBUTE = re.compile(r"""(\bvalue\s*=\s*["'])[^"']*""")
"""In XML it may stand before the name."""
_OPENS_A_BLOCK = re.compile(r"|[|>][+-]?\d?|[\[{]")


def masked_lines(lines: Sequence[str], names: Sequence[str]) -> Iterator[str]:
    """Each line without what follows a secret's name. A value that goes on over further lines is masked too."""
    words = [_letters(name) for name in names]
    block_margin: int | None = None
    is_continued = False
    for line in lines:
        margin = len(line) - len(line.lstrip())
        is_in_block = block_margin is not None and (margin > block_margin or line.lstrip().startswith("- "))
        if line.strip() and (is_continued or is_in_block):
            is_continued = line.endswith("\\")
            yield line[:margin] + MASK
            continue
        if line.strip():
            block_margin = None
        key = next((key for key in _KEY.finditer(line) if _is_secret(key[1], words)), None)
        shown = line
        if key and _OPENS_A_BLOCK.fullmatch(line[key.end() :].strip()):
            block_margin = margin
        elif key:
            shown, is_continued = line[: key.end()] + MASK, line.endswith("\\")
            shown = _VALUE_ATTRIBUTE.sub(rf"\1{MASK}", shown)
        yield _LOGIN_IN_ADDRESS.sub(rf"\1{MASK}@", shown)


def _is_secret(key: str, words: Sequence[str]) -> bool:
    letters = _letters(key)
    return bool(_IN_CONFIGURATION.search(key)) or any(word in letters for word in words)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
