"""The text of a saved diff: without the mail, messages and quoting around it, and in the encoding of each file."""

import email
import re
from collections.abc import Sequence

from pracrepair.saved_text import declares_encoding, decode_saved
from pracrepair.source.sources import SourceFile

_MAIL = re.compile(rb"^(?=From [0-9a-f]{40,} )", re.MULTILINE)
_TRANSFER_ENCODED = re.compile(rb"^Content-Transfer-Encoding: *(quoted-printable|base64)", re.IGNORECASE | re.MULTILINE)
_COMMIT = re.compile(r"^(?=(?:From|commit) [0-9a-f]{40,}\b)", re.MULTILINE)
# In a mail, a message that quotes a diff ends only at the list of changed files.
_MAILED_MESSAGE = re.compile(r"From .*?^--- *\n(?= \S[^\n]* \| ).*?(?=^diff --git )", re.MULTILINE | re.DOTALL)
_MESSAGE = re.compile(r"(?:From|commit) [0-9a-f]{40,}\b.*?(?=^diff --git )", re.MULTILINE | re.DOTALL)
_SVN_PROPERTIES = re.compile(
    r"(?:^--- .*\n\+\+\+ .*\n\s*)?^Property changes on: .*\n_+ *$(?:\n(?!Index: ).*)*", re.MULTILINE
)


def diff_lines(saved: bytes | str) -> tuple[list[str], bool]:
    """The lines of a diff, and whether they hold bytes, as surrogates, whose encoding is yet to be settled."""
    undecoded = False
    if isinstance(saved, str):
        text = saved.lstrip("\ufeff")
    elif declares_encoding(data := b"".join(map(_mail_body, _MAIL.split(saved)))):
        text = decode_saved(data)
    else:
        text, undecoded = data.decode("utf-8", "surrogateescape"), True
    text = re.sub(r"\r*\n|\r", "\n", text)
    text = "".join(map(_without_message, _COMMIT.split(text)))
    lines = _SVN_PROPERTIES.sub(_blank, text).rstrip("\n").split("\n")
    # A reply's quoting or a page's indentation stands before every line.
    margin = next((found[1] for line in lines if (found := re.match(r"([> \t]*)\+\+\+ ", line))), "")
    return [line.removeprefix(margin) if line.strip() != margin.strip() else "" for line in lines], undecoded


def encoding_of(rows: Sequence[str], file: SourceFile) -> str:
    """The encoding of a file's rows in a diff: its own, as tools write them, unless an editor saved them anew."""
    data = "\n".join(rows).encode("utf-8", "surrogateescape")
    readings = {}
    for encoding in (file.encoding, "utf-8", "cp1252"):
        if b"+\n".decode(encoding, "replace") == "+\n":  # No tool writes rows in UTF-16 below a header that is not.
            readings[encoding] = data.decode(encoding, "surrogateescape")
    for encoding, text in readings.items():
        quoted = [row[1:].strip() for row in text.split("\n") if not row.startswith("+") and not row.isascii()]
        if quoted and all(line in file.text for line in quoted):
            return encoding
    valid = [encoding for encoding, text in readings.items() if not re.search("[\udc80-\udcff]", text)]
    # Text that is read in the wrong encoding falls into more characters. Of equals, the file's own comes first.
    return min(valid, key=lambda encoding: len(readings[encoding]), default=file.encoding)


def _mail_body(mail: bytes) -> bytes:
    if not _TRANSFER_ENCODED.search(mail):
        return mail
    parts = (part.get_payload(decode=True) for part in email.message_from_bytes(mail).walk())
    body = next((part for part in parts if isinstance(part, bytes) and b"\n+++ " in part), None)
    if body is None:
        return mail
    return mail[: mail.index(b"\n") + 1] + body if _MAIL.match(mail) else body


def _without_message(commit: str) -> str:
    if message := _MAILED_MESSAGE.match(commit) or _MESSAGE.match(commit):
        return _blank(message) + commit[message.end() :]
    return commit


def _blank(found: re.Match[str]) -> str:
    """As many empty lines, so that later ones keep their numbers."""
    return "\n" * found[0].count("\n")
