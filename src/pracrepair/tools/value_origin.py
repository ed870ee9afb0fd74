"""Following a value back through a trace: to the writes, arguments, results and branches that made it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from pracrepair.instrumentation.tracing import trace_text as text
from pracrepair.instrumentation.tracing.sites import names_read
from pracrepair.instrumentation.tracing.trace_table import Invocation, Step, Trace
from pracrepair.instrumentation.tracing.values import Value, look_up
from pracrepair.source.syntax import Method, text_of
from pracrepair.tools.call_tree import CallTree, callers_of

_DEPTH = 7
_ROWS = 60
_MOST_METHODS = 40


def methods_around(calls: Trace, method: Method) -> list[Method]:
    """Returns the methods that a value in this one can most directly come from.

    They are its callers, its callees and the rest of their classes.
    """
    tree = CallTree(calls)
    own = calls.of(method)
    near = [*(caller for invocation in own[-1:] + own[:1] for caller in callers_of(invocation)[:3]), *own]
    level = own
    for _ in range(3):
        level = [child for invocation in level for child in tree.children[invocation]]
        near += reversed(level)
    owners = {invocation.method.owner for invocation in near}
    siblings = (invocation for invocation in reversed(calls.invocations) if invocation.method.owner in owners)
    return list(dict.fromkeys([method, *(invocation.method for invocation in (*near, *siblings))]))[:_MOST_METHODS]


def origin_rows(trace: Trace, step: Step, variable: str | None) -> list[str]:
    """A tree whose rows each explain the one above them. Without a variable, of all that the step uses."""
    walk = _Walk(trace)
    rows = list(
        islice(walk.value(step, variable, 0) if variable else walk.sources(step, step.site.reads, 0), _ROWS + 1)
    )
    return [*rows[:_ROWS], "[Cut; ask again from one of these statements]"] if len(rows) > _ROWS else rows


class _Walk:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._children = CallTree(trace).children
        self._told: set[object] = set()

    def sources(self, step: Step, names: Iterable[str], depth: int) -> Iterator[str]:
        if depth > _DEPTH:
            return
        callees = self._callees(step)[-3:]
        for callee in callees:
            if callee.steps and self._is_new(callee.steps[-1]):
                subject = f"{text.method_name(callee.method)} {text.result_of(callee, 60)}"
                yield from self._explain(subject, callee.steps[-1], depth)
        for name in names:
            # A callee's own rows say which of an object's fields mattered.
            if not (callees and (value := look_up(step.before, name)) and value.is_object):
                yield from self.value(step, name, depth)

    def value(self, step: Step, name: str, depth: int) -> Iterator[str]:
        value = look_up(step.before, name)
        if not value or not value.known:
            return
        subject = f"{name}={value.show(60)}"
        writes = self._writes(step, name, value)
        if writes and self._is_new((writes[0], name)):
            # An accumulation is told once, and then followed back from its first round.
            same = next((index for index, write in enumerate(writes) if write.site is not writes[0].site), len(writes))
            times = f" [last of {same} writes here]" if same > 1 else ""
            yield from self._explain(subject, writes[0], depth, times, skipped=name if same > 1 else "")
            yield from (
                self.value(writes[same - 1], name, depth + 1) if same > 1 and name in writes[0].site.reads else ()
            )
        elif not writes and self._is_new((step.invocation, name)):
            yield from self._argument(step.invocation, name, subject, depth)
        yield from self._avoided(step, name, writes[0].order if writes else 0, depth + 1)

    def _explain(self, subject: str, step: Step, depth: int, more: str = "", skipped: str = "") -> Iterator[str]:
        yield f"{'  ' * depth}{subject} <- {_place(step)}{more}"
        around = (s for s in _earlier(step) if s.site.kind == "if" and step.site.lies_in(s.site.node))
        if (branch := next(around, None)) and self._is_new(branch):
            yield f"{'  ' * (depth + 1)}because {_decided(branch)}"
        yield from self.sources(step, (name for name in step.site.reads if name != skipped), depth + 1)

    def _writes(self, step: Step, name: str, value: Value) -> list[Step]:
        """The steps that assigned or changed it, latest first."""
        root = _root(name)
        is_field = name.startswith("this.") or root not in step.before or _is_static(root, step)
        earlier = (s for s in reversed(self._trace.steps) if s.order < step.order) if is_field else _earlier(step)
        found: list[Step] = []
        for other in earlier:
            if is_field and (_shadows(other, root) and f"this.{root}" not in other.site.writes):
                continue
            path = f"this.{name}" if is_field and _shadows(other, root) and not name.startswith("this.") else name
            after = look_up(other.after, path)
            assigned = any(_root(target) == root and "[" not in target for target in other.site.writes)
            # Objects have no identity here: a write counts only if it left the value that we follow.
            if after and (found or after == value) and (assigned or after != (look_up(other.before, path) or after)):
                found.append(other)
        return found

    def _argument(self, invocation: Invocation, name: str, subject: str, depth: int) -> Iterator[str]:
        parameters = [known for known in invocation.arguments if known != "this"][: len(invocation.method.parameters)]
        earlier = [s for s in invocation.parent.steps if s.order < invocation.order] if invocation.parent else []
        if _root(name) not in parameters or invocation.is_lambda:
            yield f"{'  ' * depth}{subject} <- not written in the traced methods"
            return
        position = parameters.index(_root(name))
        for node in earlier[-1].site.nodes() if earlier else ():
            called = node.child_by_field_name("name") or node.child_by_field_name("type")
            given = node.child_by_field_name("arguments")
            if given and re.sub(r"<.*|.*\.", "", text_of(called)) == invocation.method.name:
                yield f"{'  ' * depth}{subject} <- argument in {_place(earlier[-1])}"
                passed = [child for child in given.named_children if not child.is_extra][position : position + 1]
                for read in names_read(passed) if depth < _DEPTH else ():
                    yield from self.value(earlier[-1], read, depth + 1)
                return
        yield f"{'  ' * depth}{subject} <- argument of {text.method_name(invocation.method)} #{invocation.number}"

    def _avoided(self, step: Step, name: str, since: int, depth: int) -> Iterator[str]:
        """The branches since the last write that went round another."""
        sites = self._trace.sites.get(step.invocation.method, [])
        writers = [site for site in sites if any(_root(target) == _root(name) for target in site.writes)]
        for branch in (s for s in _earlier(step) if s.order > since and s.site.kind == "if" and s.outcome is not None):
            untaken = branch.site.node.child_by_field_name("alternative" if branch.outcome else "consequence")
            lines = [site.line for site in writers if site.lies_in(untaken)]
            if lines and self._is_new((branch.site, name)):
                yield f"{'  ' * depth}line {lines[0]} skipped because {_decided(branch)}"

    def _callees(self, step: Step) -> Sequence[Invocation]:
        following = next((s.order for s in step.invocation.steps if s.order > step.order), None)
        inside = (c for c in self._children[step.invocation] if step.order < c.order < (following or c.order + 1))
        return [callee for callee in inside if callee.returned or callee.thrown]

    def _is_new(self, key: object) -> bool:
        fresh = key not in self._told
        self._told.add(key)
        return fresh


def _root(name: str) -> str:
    return re.split(r"[.\[]", name.removeprefix("this."))[0]


def _is_static(name: str, step: Step) -> bool:
    """Whether a name is a static field's: it is in the state from the first step on, yet is no parameter."""
    given = [known for known in step.invocation.arguments if known != "this"]
    return not step.invocation.is_lambda and name in given[len(step.invocation.method.parameters) :]


def _shadows(step: Step, name: str) -> bool:
    return name in step.after and not _is_static(name, step)


def _earlier(step: Step) -> Iterator[Step]:
    return (other for other in reversed(step.invocation.steps) if other.order < step.order)


def _place(step: Step) -> str:
    number = f" #{step.invocation.number}" if step.invocation.number > 1 else ""
    return f"{text.method_name(step.invocation.method)}{number} line {text.statement(step.site)}"


def _decided(branch: Step) -> str:
    read = text.listing(text.inputs(branch), 3, 40)
    return f"{text.statement(branch.site)} was {text.decision(branch)}" + (f" with {read}" if read else "")
