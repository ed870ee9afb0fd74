"""Reading the tracing agent's files. `EventWriter.java` describes their lines."""

import functools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from pracrepair.instrumentation.tracing.sites import Site
from pracrepair.instrumentation.tracing.trace_plan import Plan
from pracrepair.instrumentation.tracing.trace_table import Invocation, Step, Trace
from pracrepair.instrumentation.tracing.values import State, Value
from pracrepair.source.syntax import Method

MethodFinder = Callable[[str, str, int], Method | None]
"""Finds a method of which only calls were recorded by its class, its name in bytecode and a line."""

_shared_value = functools.lru_cache(maxsize=4096)(Value)


@dataclass(frozen=True)
class Recording:
    """The files of one execution of a test, or of what a class does around its tests."""

    head: Path
    test: str
    case: str

    def rows(self) -> Iterator[list[str]]:
        for file in filter(Path.is_file, (self.head, self.head.with_suffix(".tail"))):
            # A killed JVM leaves half a line.
            lines = file.read_text(encoding="utf-8", errors="replace").split("\n")[:-1]
            yield from (line.split("\t") for line in lines[file == self.head :])


def recordings_in(folder: Path) -> Iterator[Recording]:
    for head in sorted(folder.glob("*/*.head"), key=lambda file: (int(file.parent.name), int(file.stem))):
        with head.open(encoding="ascii", errors="replace") as file:
            if (line := file.readline()).endswith("\n"):
                yield Recording(head, *map(json.loads, line.split("\t")))


@dataclass
class AgentLog:
    loaded: bool = False
    levels: dict[int, str] = field(default_factory=dict)
    """How much of each instrumented scope is recorded."""
    placed: set[int] = field(default_factory=set)
    """The sites that have a probe."""
    failures: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "AgentLog":
        log = cls()
        for file in folder.glob("*/agent.log"):
            log.loaded = True
            for line in file.read_text(encoding="utf-8").split("\n")[:-1]:
                kind, subject, detail, *sites = line.split("\t")
                if kind == "failed":
                    log.failures[subject.replace("/", ".")] = detail
                else:
                    log.levels[int(subject)] = detail
                    log.placed.update(map(int, sites))
        return log


class TraceReader:
    """Fills one trace from one recording."""

    def __init__(self, trace: Trace, plan: Plan, log: AgentLog, find_method: MethodFinder) -> None:
        self._trace = trace
        self._plan = plan
        self._find_method = find_method
        self._placed = [plan.sites[number] for number in log.placed]
        self._invocations: dict[str, Invocation] = {}
        self._parents: dict[str, Invocation | None] = {}
        self._known: dict[str, dict[str, Value]] = {}
        self._running: dict[str, Step] = {}
        """Each invocation's step whose state afterwards is not yet known."""
        self._interrupted: set[str] = set()
        self._order = 0
        self.finished = False
        """Whether the agent saw the test end, and could write that down."""

    def read(self, recording: Recording) -> None:
        for kind, key, number, *fields in recording.rows():
            self._order += 1
            if kind == "C":
                self._introduce(key, int(number), *fields)
            elif kind == "D":
                self._skip(int(number))
            elif kind == "Z":
                self.finished = True
                self._trace.dropped += int(number)
            elif invocation := self._invocations.get(key):
                self._event(invocation, key, kind, int(number), self._state(key, fields))
        for invocation in self._trace.invocations:
            self._infer_outcomes(invocation)

    def _introduce(self, key: str, number: int, scope_number: str, parent: str, *texts: str) -> None:
        if key in self._parents:
            return
        name, thread, caller = map(json.loads, texts)
        self._parents[key] = self._invocations.get(parent) or self._parents.get(parent)
        if scope_number == "-1":
            owner, name, line = name.split(" ")
            method, is_lambda = self._find_method(owner.replace("/", "."), name, int(line)), name.startswith("lambda$")
        else:
            scope = self._plan.scopes[int(scope_number)]
            method, is_lambda = scope.method, scope.parent is not None
        if method:
            owner, _, line = caller.partition(" ")
            called_from = (owner, int(line)) if caller else None
            around = self._parents[key] if is_lambda else None
            while around and around.method != method:
                around = around.parent
            number = around.number if around else number
            invocation = Invocation(method, number, thread, self._order, is_lambda, self._parents[key], called_from)
            self._invocations[key] = invocation
            self._trace.invocations.append(invocation)
            self._interrupted.add(key)

    def _skip(self, dropped: int) -> None:
        if dropped:
            self._trace.dropped += dropped
            self._trace.gap = self._order
            self._interrupted.update(self._invocations)
            self._running.clear()

    def _state(self, key: str, fields: list[str]) -> dict[str, Value]:
        known = self._known.setdefault(key, {})
        state = {}
        for name, changed, encoded in (entry.partition("=") for entry in fields):
            if changed:
                known[name] = _shared_value(encoded)
            state[name] = known[name]
        return state

    def _event(self, invocation: Invocation, key: str, kind: str, number: int, state: dict[str, Value]) -> None:
        if kind == "E":
            invocation.arguments = state
            self._interrupted.discard(key)
        elif kind == "S":
            self._complete(key, state)
            step = Step(self._plan.sites[number], invocation, self._order, state, follows_gap=key in self._interrupted)
            self._interrupted.discard(key)
            self._running[key] = step
            invocation.steps.append(step)
            self._trace.steps.append(step)
        elif kind == "L":
            self._complete(key, state)
            if left := self._latest(invocation, key, self._plan.sites[number]):
                left.after = state
        elif kind in "YN":
            self._branch(invocation, key, number, kind == "Y")
        elif kind == "X":
            if invocation.steps and key not in self._interrupted:
                invocation.steps[-1].thrown = state["throw"]
        else:
            invocation.returned, invocation.thrown = state.pop("return", None), state.pop("throw", None)
            invocation.ended = self._order
            # A handler around the whole method cannot read its locals.
            running = self._running.get(key)
            self._complete(key, {**running.before, **state} if running and kind == "T" else state)

    def _complete(self, key: str, state: State) -> None:
        if step := self._running.pop(key, None):
            step.after = state

    def _latest(self, invocation: Invocation, key: str, site: Site) -> Step | None:
        """Finds the step that an event belongs to.

        It is usually the last, but a switch expression has steps inside its statement.
        """
        for step in reversed(invocation.steps if key not in self._interrupted else []):
            if step.site is site:
                return step
            if step.follows_gap:
                break
        return None

    def _branch(self, invocation: Invocation, key: str, number: int, holds: bool) -> None:
        condition = self._plan.conditions[number - 1]
        if step := self._latest(invocation, key, condition.site):
            step.conditions.append((condition.operand, holds != condition.negated))
            if (outcome := condition.decides[holds]) is not None:
                step.outcome = outcome

    def _infer_outcomes(self, invocation: Invocation) -> None:
        """Where javac marked no jump, the next step tells which way a condition went."""
        for step, following in pairwise([*invocation.steps, None]):
            if not step or step.outcome is not None or step.site.kind not in ("if", "loop") or step.thrown:
                continue
            seen_next = not following.follows_gap if following else self._ends_after(step)
            if seen_next and self._guards_a_step(step.site):
                step.outcome = bool(following and following.site.lies_in(step.site.guarded))

    def _ends_after(self, step: Step) -> bool:
        ended, gap = step.invocation.ended, self._trace.gap
        return ended is not None and not (gap and step.order < gap < ended)

    @functools.cached_property
    def _guards_a_step(self) -> Callable[[Site], bool]:
        return functools.cache(lambda site: any(o.path == site.path and o.lies_in(site.guarded) for o in self._placed))
