"""What one test did in the traced methods."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from pracrepair.instrumentation.tracing.sites import Site
from pracrepair.instrumentation.tracing.values import State, Value
from pracrepair.source.syntax import Method
from pracrepair.values.records import TestResult


@dataclass(eq=False)
class Step:
    """One execution of one statement, or of the condition of an `if` or a loop."""

    site: Site
    invocation: "Invocation" = field(repr=False)
    order: int
    """The number of its event among all of the test's."""
    before: State
    after: State = field(default_factory=dict)
    """The state after the step. It is empty if the run ended here, or the next event was dropped."""
    outcome: bool | None = None
    conditions: list[tuple[str, bool]] = field(default_factory=list)
    """The operands of `&&`, `||` and `?:` that were tested, in order."""
    thrown: Value | None = None
    follows_gap: bool = False
    """Whether steps of this invocation just before it may have been dropped."""


@dataclass(eq=False)
class Invocation:
    method: Method
    """The method as the traced text has it."""
    number: int
    """The invocation's number among its method's, from 1. A lambda has that of the invocation that it ran for."""
    thread: str
    order: int
    is_lambda: bool = False
    parent: "Invocation | None" = field(default=None, repr=False)
    """The traced invocation that was running on this thread when it began."""
    caller: tuple[str, int] | None = None
    """The class and line that called it. Noted for a method's first invocations only."""
    arguments: State = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list, repr=False)
    ended: int | None = None
    """The number of its last event, if it was seen to return or throw."""
    returned: Value | None = None
    thrown: Value | None = None


Event = TypeVar("Event", Step, Invocation)


@dataclass(eq=False)
class Trace:
    test: str
    result: TestResult
    invocations: list[Invocation] = field(default_factory=list)
    """The invocations, in order of entry."""
    steps: list[Step] = field(default_factory=list)
    sites: dict[Method, list[Site]] = field(default_factory=dict)
    """Each traced method's sites, executed or not."""
    dropped: int = 0
    """How many events are missing between the start and the end."""
    gap: int | None = None
    """The number of the first event after those."""
    notes: list[str] = field(default_factory=list)
    """Sentences on what this trace lacks."""

    @property
    def case(self) -> str:
        return self.result.case

    def of(self, method: Method) -> list[Invocation]:
        """The invocations of a method of either version, with those of its lambdas."""
        return [invocation for invocation in self.invocations if same_method(invocation.method, method)]

    def before_gap(self, events: Iterable[Event]) -> list[Event]:
        return [event for event in events if not self.gap or event.order < self.gap]

    def at(self, path: str, line: int) -> list[Step]:
        """The executions of the statements that begin on a line."""
        return [step for step in self.steps if step.site.line == line and step.site.path == path]


def same_method(one: Method, other: Method) -> bool:
    """Whether two declarations are one method, perhaps in two versions of its file."""
    return (one.name, one.owner, one.parameters, one.path) == (other.name, other.owner, other.parameters, other.path)
