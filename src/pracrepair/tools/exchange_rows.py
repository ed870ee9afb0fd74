"""A failing test's requests, calls of repositories and SQL, as rows of the failing path."""

import re
from collections.abc import Sequence

from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.source.masking import holds_secret_word
from pracrepair.source.syntax import text_of
from pracrepair.system.plain_text import MASK
from pracrepair.testing.exchanges import Exchange, record_exchanges
from pracrepair.testing.tracer import Tracer

_SHOWN = 10
_VALUE_WIDTH = 60
_LONG_COLUMNS = re.compile(
    r"^(select (?:distinct )?)[\w.]+(?: as \w+)?(?:, ?[\w.]+(?: as \w+)?){3,} from ", re.IGNORECASE
)
_SELECTED = re.compile(r"^select .*? from ", re.IGNORECASE)
_NAMED_VALUE = re.compile(r"""([\w.-]+)(["']?\s*[:=]\s*|>)(?=("(?:\\.|[^"\\])*"?|'[^']*'?|[^\s?&,<{\[][^&,<}\s]*))""")
_SHOWS_IN_EXCHANGES = re.compile(r"springframework|\.persistence\.|java\.sql\.")


def exchange_rows(tracer: Tracer, test: str) -> list[str]:
    """Describes the test's last exchanges. It gives none if they could tell what a hidden file says."""
    if any(_SHOWS_IN_EXCHANGES.search(file.text) for file in tracer.hidden_files):
        return []
    seen = list(record_exchanges(tracer.service, test).exchanges)
    # The last request stays, however many statements it took.
    request = [exchange for exchange in seen if exchange.kind == "request"][-1:]
    shown = [exchange for exchange in seen[:-_SHOWN] if request and exchange is request[0]] + seen[-_SHOWN:]
    earlier = f" ({len(seen) - len(shown)} left out)" if len(shown) < len(seen) else ""
    rows = ["  " * exchange.depth + " ".join(row.split()) for exchange in shown for row in _rows(exchange, tracer)]
    return [f"Its last requests and queries{earlier}:", *rows] if rows else []


def _rows(exchange: Exchange, tracer: Tracer) -> list[str]:
    subject, thrown = _masked(exchange.subject, tracer.masked), exchange.thrown and f"throws {exchange.thrown}"
    if exchange.kind == "request":
        body = _masked("".join(exchange.values), tracer.masked)
        return [f"Request: {subject} {body}", f"Response: {thrown or _masked(exchange.result, tracer.masked)}"]
    if exchange.kind == "repository":
        method = exchange.method_in(tracer.project.sources)
        is_secret = tracer.is_masked(text_of(method.node) if method else subject)
        name = f"{exchange.owner.rpartition('.')[2]}.{subject}"
        return [f"{name}({_listed(exchange.values, is_secret)}) -> {thrown or _listed([exchange.result], is_secret)}"]
    subject = " ".join(subject.split())
    values = _listed(exchange.values, tracer.is_masked(_SELECTED.sub("", subject)))
    outcome = thrown or ("done" if exchange.rows is None else count(exchange.rows, "row"))
    # A row may be cut short, so the statement comes last.
    return [f"SQL, {outcome}{values and f', with ({values})'}: " + _LONG_COLUMNS.sub(r"\1... from ", subject)]


def _listed(values: Sequence[str], is_secret: bool) -> str:
    """Lists values. Where one may be a secret no string is shown, and a long one is shown only by its length."""

    def shown(value: str) -> str:
        if is_secret and value.startswith("'"):
            return MASK
        return value if len(value) <= _VALUE_WIDTH else f"<{len(value) - 2} characters>"

    return ", ".join(map(shown, values))


def _masked(text: str, names: Sequence[str]) -> str:
    """Masks the values of secret fields in JSON, XML, a form, an address or SQL."""
    for found in reversed(list(_NAMED_VALUE.finditer(text))):
        if holds_secret_word(found[1], names, in_configuration=True):
            text = text[: found.start(3)] + MASK + text[found.end(3) :]
    return text
