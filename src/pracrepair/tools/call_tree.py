"""The calls of a test as an indented tree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from pracrepair.instrumentation.tracing import trace_text as text
from pracrepair.instrumentation.tracing.trace_table import Invocation, Trace

_DEEPEST = 12
"""The way to an exception is followed past the depth asked for, but not through a runaway recursion."""


class CallTree:
    def __init__(self, trace: Trace) -> None:
        self.children: defaultdict[Invocation | None, list[Invocation]] = defaultdict(list)
        self._inside: Counter[Invocation | None] = Counter()
        for invocation in trace.invocations:
            self.children[invocation.parent].append(invocation)
        for invocation in reversed(trace.invocations):
            self._inside[invocation.parent] += 1 + self._inside[invocation]

    def rows(self, calls: Sequence[Invocation], depth: int, level: int = 0) -> Iterator[str]:
        """Yields the rows of a call tree. Of one method's calls side by side, the first two and the last are shown."""
        indent = "  " * level
        by_method = defaultdict(list)
        for call in calls:
            by_method[call.method, call.is_lambda].append(call)
        folded = {call for same in by_method.values() if len(same) > 4 for call in same[2:-1]}
        for is_folded, run in groupby(calls, folded.__contains__):
            if is_folded:
                counts = Counter(text.method_name(call.method) for call in run)
                yield f"{indent}[{text.some([f'{name} x{times}' for name, times in counts.items()], 4)}]"
                continue
            for call in run:
                opened = level + 1 < depth or (call.thrown is not None and call is calls[-1] and level < _DEEPEST)
                yield indent + self._row(call, opened)
                yield from self.rows(self.children[call], depth, level + 1) if opened else ()

    def _row(self, call: Invocation, opened: bool) -> str:
        row = text.call(call) + (f" #{call.number}" if call.number > 1 else "")
        if call.thrown and any(child.thrown == call.thrown for child in self.children[call][-1:]):
            row += " throws it on" if opened else f" {text.result_of(call, 80)}"
        elif call.returned or call.thrown or call.ended is None:
            row += f" {text.result_of(call, 80)}"
        if not call.parent and call.thread != "main":
            row += f" [thread {text.shorten(call.thread, 40)}]"
        return row + (f" [+{text.count(self._inside[call], 'call')}]" if self._inside[call] and not opened else "")


def callers_of(invocation: Invocation) -> list[Invocation]:
    """Returns an invocation's callers, the nearest first."""
    callers = []
    while invocation.parent:
        invocation = invocation.parent
        callers.append(invocation)
    return callers
