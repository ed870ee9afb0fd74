"""Decoding a text file as editors and shells really save it."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode_saved(data: bytes) -> str:
    """UTF-8 with or without a mark, UTF-16 as PowerShell and Notepad write it, or else Windows-1252."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if b"\0" in data[:2]:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", "replace")
    try:
        return data.decode("utf-8").lstrip("\ufeff")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def declares_encoding(data: bytes) -> bool:
    """Whether its first bytes tell how the whole of it is encoded."""
    return data.startswith((codecs.BOM_UTF8, *(mark for mark, _ in _MARKS))) or b"\0" in data[:2]


def saved_lines(data: bytes) -> list[str]:
    """Whatever the line ending, and without the end mark of DOS. `splitlines` would also cut at U+2028 in a value."""
    return re.split(r"\r\n?|\n", decode_saved(data).rstrip("\x1a"))
