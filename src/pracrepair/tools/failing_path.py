"""The map of a failing run, as the first request shows it: the calls that matter, with their values, and its files."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from pracrepair.diagnosis.localisation.units import Unit
from pracrepair.instrumentation.tracing import trace_text as text
from pracrepair.instrumentation.tracing.values import Value
from pracrepair.source.sources import Sources
from pracrepair.source.syntax import Method
from pracrepair.testing.coverage.agent import Place
from pracrepair.testing.coverage.failing_runs import Call, FailingRun
from pracrepair.tools.paging import clip
from pracrepair.values.records import Suspect

_MOST_METHODS = 12
_LEAST_SCORE = 0.012
_LEADING_SCORE = 0.1
"""The score from which a suspect's other paths and its locals are shown too."""
_LEADING_PATHS = 3
_TELLING_LINES = 3
_CALLS_OF_THE_TEST = 2
_WIDTH = 420


def failing_path(run: FailingRun, sources: Sources, suspects: Sequence[Suspect]) -> str:
    """Draws the suspects' invocations as a tree, in the order of time. `sources` are the files that may be shown."""
    return "\n".join(_Map(run, sources, suspects).rows(None, 0))


def telling_calls(calls: Sequence[Call], weights: Mapping[int, float]) -> list[Call]:
    """Orders one method's invocations by how much they matter to the failure.

    First comes one that the failure depends on, then one that did not return, then one that ran the weightiest lines,
    and then the nearest.
    """

    def interest(call: Call) -> tuple[bool, bool, float, int, int]:
        weight = math.fsum(weights.get(line, 0) for line in call.lines)
        return call.distance is not None, not call.returned, weight, -(call.distance or 0), call.time

    return sorted(calls, key=interest, reverse=True)


class _Map:
    def __init__(self, run: FailingRun, sources: Sources, suspects: Sequence[Suspect]) -> None:
        self._sources = sources
        by_method: dict[Method | None, list[Call]] = defaultdict(list)
        paths = {suspect.path for suspect in suspects}
        calls = [call for call in run.calls if not call.is_lambda and not call.initializing]
        for call in (call for call in calls if call.place.path in paths):
            by_method[self._method_at(call.place)].append(call)
        self._detailed: set[Call] = set()
        chosen = self._made_by_the_failing_line(calls)
        for position, suspect in enumerate(suspects[:_MOST_METHODS]):
            method = self._method_at(Place(suspect.path, suspect.line))
            if method and (suspect.score >= _LEAST_SCORE or not position):
                own = telling_calls(
                    by_method[method], {line.line: line.score for line in suspect.lines[:_TELLING_LINES]}
                )
                is_leading = suspect.score >= _LEADING_SCORE or not position
                chosen += own[: _LEADING_PATHS if is_leading else 1]
                self._detailed.update(own[:1] if is_leading else ())
        # A helper of the test shows which of its cases failed.
        chosen += [one for call in chosen for one in _callers(call) if self._is_helper(one)]
        shown = dict.fromkeys(chosen)
        self._children: dict[Call | None, list[Call]] = defaultdict(list)
        for call in sorted(shown, key=lambda call: call.time):
            self._children[next((one for one in _callers(call) if one in shown), None)].append(call)

    def rows(self, parent: Call | None, level: int) -> Iterator[str]:
        for call in self._children[parent]:
            yield clip(" " * level + self._row(call, parent), _WIDTH)
            if call in self._detailed and (values := _listed(call.variables, 80, but="return")):
                yield clip(f"{' ' * level} with {values}", 2 * _WIDTH)
            yield from self.rows(call, level + 1)

    def _row(self, call: Call, parent: Call | None) -> str:
        is_detailed = call in self._detailed
        width = 100 if is_detailed else 60
        known = parent.arguments if parent else {}
        arguments = {
            name: value
            for name, value in call.arguments.items()
            if is_detailed or (known.get(name) != value and not value.is_object)
        }
        listed = [_listed(arguments, width), "..." if len(arguments) < len(call.arguments) else ""]
        words = [f"{self._name(call.place)}({', '.join(filter(None, listed))})"]
        if not call.returned:
            words.append("does not return")
        elif (result := call.variables.get("return")) is not None:
            words.append(f"returns {result.show(width + 30)}")
        notes = [f"#{call.number} of {call.total}"] if call.total > 1 and call.number > 0 else []
        if call.called_at and (caller := self._name(call.called_at)):
            notes.append(f"{'' if parent and call.caller is parent else f'from {caller} '}line {call.called_at.line}")
        return " ".join(words + ([f"[{', '.join(notes)}]"] if notes else []))

    def _made_by_the_failing_line(self, calls: Sequence[Call]) -> list[Call]:
        """Returns the last calls whose results or exceptions the test failed on."""
        direct = [
            call
            for call in calls
            if call.distance is not None
            and call.distance <= 1
            and call.called_at
            and self._role(call.called_at) == "test"
        ]
        methods = {call: self._method_at(call.place) for call in direct if self._role(call.place) == "main"}
        own = (call for call, m in methods.items() if m and not Unit(m.path, m.line, m.owner, m.name).is_routine)
        return sorted(own, key=lambda call: call.time)[-_CALLS_OF_THE_TEST:]

    def _is_helper(self, call: Call) -> bool:
        return self._role(call.place) == "test" and bool(call.arguments) and not call.is_lambda

    def _role(self, place: Place) -> str:
        return self._sources[place.path].role if place.path in self._sources.files else ""

    def _method_at(self, place: Place) -> Method | None:
        return self._sources[place.path].outline.method_at(place.line) if place.path in self._sources.files else None

    def _name(self, place: Place) -> str:
        method = self._method_at(place)
        return text.method_name(method) if method else ""


def _callers(call: Call) -> Iterator[Call]:
    while call.caller:
        call = call.caller
        yield call


def _listed(values: Mapping[str, Value], width: int, but: str = "") -> str:
    return text.listing(((name, value) for name, value in values.items() if name != but), 10, width)
