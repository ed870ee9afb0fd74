"""Turns the bytes of a file that a person saved into text."""

import logging
import re

from pracrepair.errors import UsageError

logging.getLogger("bs4.dammit").disabled = True  # It warns of lost characters in an empty file.


def decode_saved(data: bytes, encoding: str = "utf-8") -> str:
    """Decodes by the byte order mark, or else as the first that fits of `encoding`, UTF-8 and Windows-1252."""
    from bs4 import UnicodeDammit  # Most commands read no such file, and need not wait for the import.

    # Latin-1 fits any bytes, so the library never comes to its statistical guess.
    text = UnicodeDammit(data, user_encodings=[encoding, "utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    if "\0" in text[:2]:
        start = text[:80].replace("\0", "")
        raise UsageError(f"The file that begins {start!r} is binary, or UTF-16 with no mark. Save it as UTF-8.")
    return text


def saved_lines(data: bytes) -> list[str]:
    """Decodes and splits at any line ending. `splitlines` would also cut at U+2028 in a value."""
    return re.split(r"\r\n?|\n", decode_saved(data))
