"""The methods through which values reach the failure: by results, arguments, and the fields of the very objects."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterator

from pracrepair.diagnosis.localisation.failure import Failure
from pracrepair.diagnosis.localisation.signals import Sign
from pracrepair.diagnosis.localisation.units import Unit
from pracrepair.source.syntax import text_of
from pracrepair.testing.coverage.agent import Place

_Node = tuple[int, Unit | None]
"""A method within one step of the test. The test's own code is None."""

_LINKS = {"result": 1.0, "field": 1.0, "argument": 1.5, "test variable": 2.0}
"""How much further from the failure each kind of link leads."""
_HALF_STRENGTH_AT = 4


def on_value_chain(failure: Failure) -> Iterator[Sign]:
    """Points to code along the chain of values that leads to the failure.

    Methods whose results and writes nothing on that way uses are left out.
    """
    if not failure.last_step:
        return
    links = _links(failure)
    last = failure.last_step.number
    starts: list[_Node] = [(last, unit) for unit in failure.units_at(failure.frames)[:1]] or [(last, None)]
    order = itertools.count()
    pending: list[tuple[float, int, _Node, Place | None]] = [(0, next(order), node, None) for node in starts]
    reached: set[_Node] = set()
    while pending:
        distance, _, node, written_at = heapq.heappop(pending)
        if node in reached:
            continue
        reached.add(node)
        if unit := node[1]:
            reason = f"a value that line {written_at.line} stores reaches the failure" if written_at else ""
            statement = failure.units.statement_at(written_at) if written_at else None
            yield Sign(unit, 1 / (1 + distance / _HALF_STRENGTH_AT), reason, statement)
        for length, other, place in links[node]:
            heapq.heappush(pending, (distance + length, next(order), other, place))


def _links(failure: Failure) -> dict[_Node, list[tuple[float, _Node, Place | None]]]:
    """Links each user of a value to the value's source, with the line that stored it if one did."""
    links: dict[_Node, list[tuple[float, _Node, Place | None]]] = defaultdict(list)
    unit_at = failure.units.unit_at
    earlier = None
    for step in failure.steps:
        now = step.number
        for read in step.reads:
            links[now, unit_at(read.reader)].append((_LINKS["field"], (read.step, unit_at(read.writer)), read.writer))
        for line, method in step.callers:
            caller, callee = unit_at(line), unit_at(method)
            links[now, callee].append((_LINKS["argument"], (now, caller), None))
            if callee and _gives_result(failure, method) and (caller or not _only_describes(failure, callee, line)):
                links[now, caller].append((_LINKS["result"], (now, callee), None))
        if earlier is not None:
            links[now, None].append((_LINKS["test variable"], (earlier, None), None))
        if step.lines and not step.checked:  # What a line that checks computes is seldom kept.
            earlier = now
    return links


def _gives_result(failure: Failure, place: Place) -> bool:
    method = failure.units.sources[place.path].outline.method_at(place.line)
    result = method.node.child_by_field_name("type") if method else None
    return text_of(result) not in ("", "void")


def _only_describes(failure: Failure, callee: Unit, line: Place) -> bool:
    """Whether a call only describes the failure, as when a failed assertion prints its operands."""
    return callee.name == "toString" and "toString" not in failure.units.sources[line.path].lines[line.line - 1]
