"""Where a text shows a secret by its form alone: by its shape, or by the name that stands before it."""

import re
from collections.abc import Iterator, Sequence

from pracrepair.source.masking import holds_secret_word, letters, names_a_secret
from pracrepair.system.plain_text import MASK

Span = tuple[int, int]

NO_SECRETS = frozenset({"", "true", "false", "null", "none", "test", "masked"})
"""The letters of values that are not worth a mask under any name."""

_GENERATED = re.compile(r"(?=.*\d.*\d)(?=.*[A-Za-z])(?![a-z]+(?:[A-Z.][A-Za-z]{2,}\d*)+$)[\w+/=.~-]{12,}")
_LOGINS = re.compile(
    r"""://[^\s/:@"']*:(?!\d+/)([^\s"'<>]+)@(?=[\w\[])|://([^\s/:@"'<>]{8,})@|\bjdbc:oracle:\w+:[^\s/@]+/([^\s@]+)@"""
)
"""The forms that the rule set lacks: a password with a slash, a token in the user's place, and Oracle's."""
_STRING = r'"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"'
_GAP = r"(?:\n(?:[-+](?=\s\s)|>?\d+\|)|\s)*+"
"""White space, which in a diff or a listing has the next line's margin in it."""
_NAMED_LITERAL = re.compile(
    rf"""(?<![\w$.-])(?P<name>[\w$.-]++)
    (?: (?:\[\])?"?\s*+(?:=|(?<!\s):){_GAP}(?:new\ [\w.]+\()?
      | (?P<call>(?:\(\))?(?:\.equals\w*)?\(|",{_GAP}) )
    (?=(?P<literals>(?:{_STRING})(?:{_GAP}\+{_GAP}(?:{_STRING}))*))""",
    re.VERBOSE,
)
_NAMED_WORD = re.compile(
    r"""(?<![\w$.-])(?P<name>[\w$.-]++)(?P<sign>=|:\ ?|\ =\ |\ is\ |>)
    (?=(?:(?:Bearer|Basic)\ )?['`]?(?P<value>[^\s"'`,;&<>()\[\]{}=][^\s"'`,;&<>()\[\]{}]*)(?P<next>.?))""",
    re.VERBOSE,
)
_CODE = re.compile(r"[-+!]*[\w$]+(?:\.[\w$]+)*")
_WORDS = re.compile(r"[A-Za-z_$.:]+(?:-[a-z]+)?[!?=]?|\d{1,3}\.?")
_PLACEHOLDER = re.compile(r"[$#]?\{.*|<[\w -]+>|%\w|\$\w+|[:?]\w*")


def shaped(text: str) -> Iterator[Span]:
    """Tokens, private keys and the logins in addresses, by LangSmith's rule set. Nothing is sent to LangSmith."""
    from langsmith.anonymizer import DEFAULT_SECRET_RULES, SECRET_PLACEHOLDER  # Only a model's reader pays for it.

    for rule in DEFAULT_SECRET_RULES:
        for found in re.finditer(rule["pattern"], text):
            before, _, after = found.expand(rule["replace"] or "").partition(SECRET_PLACEHOLDER)
            start, end = found.start() + len(before), found.end() - len(after)
            # The rules that go by a name alone would take `token = lexer.next()` too.
            if not before or (after and _is_a_value(text[start:end])) or _GENERATED.fullmatch(text[start:end]):
                yield start, end
    yield from logins(text)


def logins(text: str) -> Iterator[Span]:
    return (
        found.span(found.lastindex or 0) for found in _LOGINS.finditer(text) if _is_a_value(found[found.lastindex or 0])
    )


def named_literals(text: str, names: Sequence[str]) -> Iterator[Span]:
    """The strings in `API_KEY = "..."`, `setPassword("...")` and `put("db.password", "...")`."""
    for found in _NAMED_LITERAL.finditer(text):
        name = found["name"].removesuffix(".equals")
        name = name.rpartition(".")[2] if found["call"] == "(" else name
        if not names_a_secret(name, names, in_configuration=name.isupper() and not _is_of_a_parser(found)):
            continue
        for literal in re.compile(_STRING).finditer(text, *found.span("literals")):
            value = literal[0][3:-3].strip() if literal[0].startswith('"""') else literal[0][1:-1]
            is_a_key = letters(value) in letters(name) or (
                re.fullmatch(r"[a-z]+(\.[a-z-]+)+|[A-Z]+(_[A-Z]+)+|X(-[A-Za-z]+)+", value)
                and holds_secret_word(value, names)
            )
            is_prose = " " in value and (found["call"] or value.endswith((" ", ".")))
            is_the_next_field = found["call"] and text.startswith(":", literal.end())
            if _is_a_value(value) and not (is_a_key or is_prose or is_the_next_field):
                start = text.index(value, literal.start() + 1)
                yield start, start + len(value)


def named_words(text: str, names: Sequence[str]) -> Iterator[Span]:
    """The values in `Login[password=...]` and `secret: ...`, which messages and people write without quotes."""
    for found in _NAMED_WORD.finditer(text):
        name, sign, value, following = found.group("name", "sign", "value", "next")
        if not names_a_secret(name, names, in_configuration=name.isupper() and sign == "=") or not _is_a_value(value):
            continue
        is_code = _CODE.fullmatch(value) and following in (*";([{", *(",)" if sign == " = " else ""))
        is_prose = _WORDS.fullmatch(value) and sign != "=" and (following or sign in (" is ", " = "))
        if not is_code and not is_prose and letters(value) not in letters(name) and not value.startswith(":"):
            yield found.start("value"), found.start("value") + len(value.rstrip("."))


def _is_a_value(text: str) -> bool:
    return letters(text) not in NO_SECRETS and MASK not in text and not _PLACEHOLDER.fullmatch(text)


def _is_of_a_parser(found: re.Match[str]) -> bool:
    """Whether a constant such as END_TOKEN or CACHE_KEY has a short or wordy value, as no issued token has."""
    return not _GENERATED.fullmatch(found["literals"].strip('"')) and not re.search(r"PASS$|PWD$", found["name"])
