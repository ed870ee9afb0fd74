"""The one gate for all that leaves: every request to a model, and every answer over MCP, passes a `Scrubber`."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote_plus

from pracrepair.source.masking import (
    SECRET_NAMES,
    bare_value,
    configured_secrets,
    letters,
    may_name_a_secret,
    names_a_secret,
)
from pracrepair.source.secret_spans import NO_SECRETS, Span, logins, named_literals, named_words, shaped
from pracrepair.source.sources import SourceFile
from pracrepair.system.plain_text import MASK, shared_start

_SHORTEST = 6
"""The length of the shortest value that is masked anywhere.

A shorter one turns up by chance, so it is masked only beside its name.
"""
_LONG_PART = 16
_NOT_CODE = re.compile(r'"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\])\'|//.*|/\*[\s\S]*?\*/')
_SENTENCE = re.compile(r"(?=.* )(?:[^\W\d]|[ ,.:!?'{}]|(?<![^\W\d])\d)+")
_PLACE = re.compile(r"(?:\w+://|jdbc:|classpath:|file:|[~.]*/\w+/|[$#]\{).*|localhost.*|\d+(?:\.\d+)+(?::\d+)?")
_COMPARED = re.compile(r"(?<=<)[^<>\n]*\[[^<>\n]*\][^<>\n]*(?=>)")
_MARGIN = re.compile(r"\n(?:[> ]*\d+\|)?\s*")
_DIFF_OF_A_RESOURCE = re.compile(r"^\+\+\+ (?!.*\.java\b).*\n((?:(?!--- )[-+ @].*\n?)+)", re.MULTILINE)


class Scrubber:
    """Masks secrets by their form, and by their values once it has seen them in the environment, a file or a text."""

    def __init__(self, names: Sequence[str] = SECRET_NAMES) -> None:
        self._names = tuple(names)
        self._values: set[str] = set()
        self._java: dict[str, str] = {}
        self._words_of_the_code: dict[str, bool] = {}
        for name, value in os.environ.items():
            self._learn(value[start:end] for start, end in (*logins(value), *named_words(value, names)))
            if names_a_secret(name, names, in_configuration=True):
                self._learn([value])

    def read(self, file: SourceFile) -> None:
        """Learn the secrets of one of the project's files."""
        if file.path.endswith(".java"):
            self._java[file.path] = file.text
            self._words_of_the_code.clear()
        self._learn(_secrets_of(file, self._names))

    def scrub(self, text: str) -> str:
        return self.scrub_all([text])[0]

    def scrub_all(self, texts: Sequence[str]) -> list[str]:
        """Masks the secrets in texts. What one of them shows to be a secret is masked in the others too."""
        found = [list(self._by_form(text)) for text in texts]
        for text, spans in zip(texts, found, strict=True):
            self._learn(text[start:end] for start, end in spans if not _SENTENCE.fullmatch(text, start, end))
            for hunks in _DIFF_OF_A_RESOURCE.findall(text):
                values = configured_secrets([line[1:] for line in hunks.splitlines()], self._names)
                self._learn(value for value in values if not _SENTENCE.fullmatch(value))
        return [_masked(text, [*spans, *self._by_value(text)]) for text, spans in zip(texts, found, strict=True)]

    def _by_form(self, text: str) -> Iterator[Span]:
        yield from shaped(text)
        yield from named_literals(text, self._names)
        yield from (span for span in named_words(text, self._names) if not self._is_code(text[slice(*span)]))

    def _learn(self, values: Iterable[str]) -> None:
        for value in values:
            for part in map(str.strip, [value, *(line for line in value.splitlines() if len(line) >= _LONG_PART)]):
                is_a_name = letters(part) in NO_SECRETS or letters(part) in map(letters, self._names)
                if len(part) >= _SHORTEST and not is_a_name and not _PLACE.fullmatch(part) and MASK not in part:
                    self._values |= {part, json.dumps(part)[1:-1], quote_plus(part, errors="replace")}

    def _by_value(self, text: str) -> Iterator[Span]:
        for value in self._values:
            spans = list(_occurrences(value, text))
            yield from spans if spans and not self._is_code(value) else ()
        # JUnit puts brackets around the part of a string that differs, and dots for what it leaves out.
        for compared in _COMPARED.finditer(text):
            plain = re.sub(r"[\[\]]", "", compared[0]).strip(".")
            held = (value for value in self._values if value in plain or (len(plain) >= 10 and plain in value))
            if any(value not in compared[0] and not self._is_code(value) for value in held):
                yield compared.span()

    def _is_code(self, value: str) -> bool:
        """Whether a value is a name in the project's code, such as `postgres`.

        A mask would hide nothing and ruin much.
        """
        if value not in self._words_of_the_code:
            word = re.compile(rf"(?<![\w$]){re.escape(value)}(?![\w$])")
            texts = (text for text in self._java.values() if value.partition(".")[0].isidentifier() and value in text)
            self._words_of_the_code[value] = any(word.search(_NOT_CODE.sub(" ", text)) for text in texts)
        return self._words_of_the_code[value]


def holds_secrets(file: SourceFile, names: Sequence[str]) -> bool:
    return any(_secrets_of(file, names)) or any(shaped(file.text))


def _secrets_of(file: SourceFile, names: Sequence[str]) -> Iterator[str]:
    """The values that a file gives to secret names, and the logins in its addresses."""
    text = file.text
    if "@" in text and ("://" in text or "jdbc:" in text):
        yield from (text[start:end] for start, end in logins(text))
    if may_name_a_secret(text, names):
        values = [text[start:end] for start, end in named_literals(text, names)]
        if not file.path.endswith(".java"):
            values += [*configured_secrets(file.lines, names), *(text[a:b] for a, b in named_words(text, names))]
        # A bundle of messages has sentences under such keys as `error.password`.
        yield from (value for value in values if file.hidden or not _SENTENCE.fullmatch(value))
    if re.search(r"(?:^|/)\.env|\.env$", file.path) and not file.path.endswith(("example", "sample", "template")):
        values = [bare_value(line.partition("=")[2]) for line in file.lines]
        yield from (value for value in values if len(value) >= 8 and not value.isalpha())


def _occurrences(value: str, text: str) -> Iterator[Span]:
    """Yields each place of the value, and of its start or end where a long text was cut in the middle of it."""
    is_a_word = value.isalpha() or value.isdigit()
    head, tail = value[:_SHORTEST], value[-_SHORTEST:]
    for found in re.finditer(f"(?={re.escape(head)})", text) if head in text else ():
        start = found.start()
        end = start + shared_start(value, text[start : start + len(value)])
        is_inside_a_word = is_a_word and (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
        is_cut = text.startswith("...", end) or (end - start >= _LONG_PART and text[end : end + 1] in "\n")
        if is_cut or (end - start == len(value) and (len(value) >= _LONG_PART or not is_inside_a_word)):
            yield start, end
    for found in re.finditer(r"(?<=\.\.\.)(?!\.)", text) if tail in text else ():
        ends = (value[at:] for at in range(len(value) - _SHORTEST + 1))
        if rest := next((end for end in ends if text.startswith(end, found.start())), ""):
            yield found.start(), found.start() + len(rest)


def _masked(text: str, spans: Iterable[Span]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not parts:
            parts += [text[done:start], MASK]
        # A value of several lines keeps them, so that a patch can quote what follows.
        parts += (margin + MASK for margin in _MARGIN.findall(text, max(start, done), end))
        done = max(done, end)
    return "".join(parts) + text[done:]
