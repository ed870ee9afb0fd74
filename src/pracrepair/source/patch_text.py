"""The text of a saved diff: without the mail, messages and quoting around it, and in the encoding of each file."""

import email
import re
from collections.abc import Sequence

from pracrepair.source.sources import SourceFile
from pracrepair.system.saved_text import decode_saved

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
    if isinstance(saved, str):
        saved = saved.lstrip("\ufeff").encode("utf-8-sig", "replace")
    data = b"".join(map(_mail_body, _MAIL.split(saved)))
    text = decode_saved(data, "latin-1")
    # Without a byte order mark, no byte is dropped. Each file's rows may then have an encoding of their own.
    if undecoded := len(text) == len(data):
        text = data.decode("utf-8", "surrogateescape")
    text = re.sub(r"\r*\n|\r", "\n", text)
    text = "".join(map(_without_message, _COMMIT.split(text)))
    lines = _SVN_PROPERTIES.sub(_blank, text).rstrip("\n").split("\n")
    # A reply's quoting or a page's indentation stands before every line.
    margin = next((found[1] for line in lines if (found := re.match(r"([> \t]*)\+\+\+ ", line))), "")
    return [line.removeprefix(margin) if line.strip() != margin.strip() else "" for line in lines], undecoded


def decoded_rows(rows: Sequence[str], file: SourceFile) -> list[str]:
    """Decodes a file's rows of a diff: in its own encoding, as tools write them, or as an editor saved them anew."""
    data = "\n".join(rows).encode("utf-8", "surrogateescape")
    own = file.encoding if "\n".encode(file.encoding) == b"\n" else "utf-8"  # Below a header that is not in UTF-16.
    # Text that is read in the wrong encoding falls into more characters.
    return min(decode_saved(data, own), decode_saved(data), key=len).split("\n")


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
    """Returns as many empty lines as the match has, so that later lines keep their numbers."""
    return "\n" * found[0].count("\n")
