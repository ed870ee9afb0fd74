"""A repository's methods have no code that could run, since Spring Data makes it from their names and queries.

They are suspect through the failing tests' calls of them, and through the message of a context that does not start.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pracrepair.source.sources import Sources
from pracrepair.source.syntax import Method
from pracrepair.testing.exchanges import Exchange, record_exchanges
from pracrepair.testing.service import TestService
from pracrepair.values.records import Suspect, SuspectLine, TestResult

_TRACED_TESTS = 3
_REFUSED = re.compile(r"public abstract \S+ ([\w.$]+)\.(\w+)\(")
"""Spring Data names in this way the method for which it cannot make a query."""

# Each is a multiple of another suspect's score. They are set by judgement, and fitted to no data.
_AT_FAULT = 3.0
_LAST_CALLED = 1.2
_OF_THE_CALLER = 0.8
_MERELY_CALLED = 0.2


class _Sign(NamedTuple):
    method: Method
    score: float
    reason: str


def with_queries(service: TestService, targets: Sequence[str], suspects: Sequence[Suspect]) -> list[Suspect]:
    """Adds the repositories' methods that the targets depend on. The scores still add up to 1."""
    sources = service.project.sources
    if not any("org.springframework.data." in file.text for file in sources):
        return list(suspects)
    best = max((suspect.score for suspect in suspects), default=1)
    signs: list[_Sign] = []
    for test in targets[:_TRACED_TESTS]:
        seen = record_exchanges(service, test)
        signs += _called(sources, seen.exchanges, suspects, best)
        if refused := [sign for failure in seen.failures for sign in _refused(sources, failure, best)]:
            signs += refused
            break
    strongest = {sign.method: sign for sign in sorted(signs, key=lambda sign: sign.score)}
    ranked = {(suspect.path, suspect.line) for suspect in suspects}
    own = (sign for method, sign in strongest.items() if sources[method.path].role == "main")
    added = (_suspect(sign) for sign in own if (sign.method.path, sign.method.line) not in ranked)
    joined = sorted([*suspects, *added], key=lambda suspect: -suspect.score)
    total = sum(suspect.score for suspect in joined) or 1
    return [_scaled(suspect, 1 / total) for suspect in joined]


def _refused(sources: Sources, failure: TestResult, best: float) -> Iterator[_Sign]:
    for owner, name in set(_REFUSED.findall(failure.message + failure.stack)):
        for declared in sources.types(owner):
            for method in sources[declared.path].outline.methods:
                if (method.owner, method.name) == (owner, name):
                    yield _Sign(method, _AT_FAULT * best, "the failure names it")


def _called(sources: Sources, seen: Sequence[Exchange], suspects: Sequence[Suspect], best: float) -> Iterator[_Sign]:
    calls = [(call, method) for call in seen if call.kind == "repository" and (method := call.method_in(sources))]
    for call, method in calls:
        owner, _, name = call.caller.partition("#")
        name = re.sub(r"^lambda\$(.+)\$\d+$", r"\1", name)
        callers = [suspect.score for suspect in suspects if (suspect.owner, suspect.name) == (owner, name)]
        if call.thrown:
            yield _Sign(method, _AT_FAULT * best, f"it threw {call.thrown}")
        elif not callers and call is calls[-1][0]:
            yield _Sign(method, _LAST_CALLED * best, "it is the last query that the failing test called")
        else:
            score = max(_MERELY_CALLED * best, _OF_THE_CALLER * max(callers, default=0))
            yield _Sign(method, score, "its query ran in the failing test")


def _suspect(sign: _Sign) -> Suspect:
    method = sign.method
    return Suspect(
        owner=method.owner,
        name=method.name,
        path=method.path,
        line=method.line,
        score=sign.score,
        lines=(SuspectLine(line=method.first_line, score=sign.score),),
        reasons=(sign.reason,),
    )


def _scaled(suspect: Suspect, factor: float) -> Suspect:
    lines = tuple(SuspectLine(line=line.line, score=line.score * factor) for line in suspect.lines)
    return suspect.model_copy(update={"score": suspect.score * factor, "lines": lines})
