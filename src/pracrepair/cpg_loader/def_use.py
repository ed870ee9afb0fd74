"""Which reads of a variable each write reaches.

Joern's data-flow edges chain reads to reads, and its control flow is wrong at `throw`, labelled jumps, arrow cases and
handlers. So the set of writes that may be current is carried through the graph's syntax tree instead.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from pracrepair.cpg_loader.body import BodyNode
from pracrepair.cpg_loader.positions import enclosing
from pracrepair.source.sources import SourceFile


@dataclass(frozen=True, order=True)
class Write:
    line: int
    kind: Literal["entry", "parameter", "assignment", "element"]
    """`entry` stands for a value set outside the method. An `element` write leaves the earlier ones current."""


ENTRY = Write(0, "entry")

_State = frozenset[Write] | None
"""The writes that may be current; None where control cannot arrive."""

_STEPS = ("preIncrement", "preDecrement", "postIncrement", "postDecrement")


def _either(*states: _State) -> _State:
    reached = [state for state in states if state is not None]
    return frozenset().union(*reached) if reached else None


def _operator(node: BodyNode) -> str:
    return node.name.partition(".")[2] if node.label == "CALL" and node.name.startswith("<operator") else ""


def variable_name(node: BodyNode) -> str:
    """`x` for a local, `this.x` for a field of this class (static too), `other.x` for another object's."""
    if node.label == "IDENTIFIER":
        return node.name
    if _operator(node) != "fieldAccess" or len(node.children) != 2:
        return ""
    base, member = node.children
    # Where the source has the bare name, the base that Joern adds starts where the name does.
    implicit = (base.line, base.column) == (member.line, member.column)
    return f"{'this' if implicit else variable_name(base) or base.code}.{member.name}"


class DefUse:
    def __init__(self, file: SourceFile, body: BodyNode, variable: str) -> None:
        self._file = file
        self._variable = variable
        self.reads: dict[Write, set[int]] = {}
        """The lines that each write reaches."""
        self._jumps: dict[tuple[str, str], _State] = {}
        self._guarded: list[set[Write]] = []
        """For each open `try`, the writes made in it so far."""
        self._labels: dict[BodyNode, list[str]] = defaultdict(list)
        self._rules: dict[str, Callable[[BodyNode, _State], _State]] = {
            "IF": self._branch,
            "conditional": self._branch,
            "logicalAnd": self._short_circuit,
            "logicalOr": self._short_circuit,
            "WHILE": self._loop,
            "DO": self._loop,
            "FOR": self._loop,
            "SWITCH": self._switch,
            "TRY": self._try,
            "BREAK": self._jump,
            "CONTINUE": self._jump,
            "RETURN": self._leave,
            "throw": self._leave,
            "BLOCK": self._block,
            "METHOD": self._lambda,
            "METHOD_PARAMETER_IN": self._declaration,
            "LOCAL": self._declaration,
        }
        self._in_order(body.children, frozenset([ENTRY]))

    def _visit(self, node: BodyNode, state: _State) -> _State:
        if state is None:
            return None
        if variable_name(node) == self._variable:
            for write in state:
                self.reads.setdefault(write, set()).add(node.line)
            return state
        operator = _operator(node)
        if operator.startswith("assignment") or operator in _STEPS:
            return self._assign(node, state)
        rule = self._rules.get(operator or (node.name if node.label == "CONTROL_STRUCTURE" else node.label))
        return rule(node, state) if rule else self._in_order(node.children, state)

    def _in_order(self, nodes: Iterable[BodyNode], state: _State) -> _State:
        for node in nodes:
            state = self._visit(node, state)
        return state

    def _write(self, write: Write) -> frozenset[Write]:
        self.reads.setdefault(write, set())
        for writes in self._guarded:
            writes.add(write)
        return frozenset([write])

    def _declaration(self, node: BodyNode, state: _State) -> _State:
        is_parameter = node.label != "LOCAL" and node.name == self._variable
        return self._write(Write(node.line, "parameter")) if is_parameter else state

    def _assign(self, node: BodyNode, state: _State) -> _State:
        target = array = node.children[0]
        while _operator(array) == "indexAccess":
            array = array.children[0]
        if variable_name(array) != self._variable:
            return self._in_order(node.children, state)
        if array is not target:
            return _either(self._in_order(node.children, state), self._write(Write(node.line, "element")))
        state = self._in_order(node.children[1:] if _operator(node) == "assignment" else node.children, state)
        return None if state is None else self._write(Write(node.line, "assignment"))

    def _block(self, node: BodyNode, state: _State) -> _State:
        labels: list[str] = []
        before: _State = None
        for child in node.children:
            if child.label == "JUMP_TARGET":
                labels.append(child.name)
            elif child.name == "<init>" and before:
                # Joern writes `x = new T(a)` as the assignment and then `x.<init>(a)`, but `a` is read first.
                self._in_order(child.children[1:], before)
            else:
                allocates = _operator(child) == "assignment" and _operator(child.children[-1]) == "alloc"
                before = state if allocates and variable_name(child.children[0]) == self._variable else None
                self._labels[child] = labels
                state = _either(self._visit(child, state), *(self._landing("BREAK", label) for label in labels))
                # A loop over an iterator starts with two nodes of Joern's own.
                labels = labels if "$iterLocal" in (child.children or [child])[0].name else []
        return state

    def _branch(self, node: BodyNode, state: _State) -> _State:
        condition, *arms = node.children
        state = self._visit(condition, state)
        return _either(*(self._visit(arm, state) for arm in arms), state if len(arms) < 2 else None)

    def _short_circuit(self, node: BodyNode, state: _State) -> _State:
        if node.children[-1].label == "BLOCK":  # How Joern binds the variable of a pattern.
            return self._in_order(node.children, state)
        return self._branch(node, state)

    def _loop(self, node: BodyNode, state: _State) -> _State:
        start, test, body, update = self._loop_parts(node)
        outer = self._landing("BREAK"), self._landing("CONTINUE")
        endless = all(condition.code == "true" for condition in test)
        entering, previous, leaving = self._in_order(start, state), None, None
        while entering != previous:
            previous = entering
            inside = entering if node.name == "DO" else self._in_order(test, entering)
            after = self._visit(body, inside)
            after = _either(after, *(self._landing("CONTINUE", label) for label in ("", *self._labels[node])))
            after = self._in_order(test if node.name == "DO" else update, after)
            entering, leaving = _either(entering, after), after if node.name == "DO" else inside
        leaving = _either(None if endless else leaving, self._landing("BREAK"))
        self._jumps["BREAK", ""], self._jumps["CONTINUE", ""] = outer
        return leaving

    def _loop_parts(self, node: BodyNode) -> tuple[list[BodyNode], list[BodyNode], BodyNode, list[BodyNode]]:
        *head, body = reversed(node.children) if node.name == "DO" else node.children
        for index, child in enumerate(head):
            if child.is_condition:
                return head[:index], [child], body, head[index + 1 :]
        # Without a condition, only the source tells the updates from the initialisers.
        source = enclosing(self._file, (node.line, node.column), ["for_statement"])
        split = len(head) - (len(source.children_by_field_name("update")) if source else 0)
        return head[:split], [], body, head[split:]

    def _switch(self, node: BodyNode, state: _State) -> _State:
        *selector, cases = node.children
        position = node.position
        source = enclosing(self._file, position, ["switch_expression"]) if position else None
        arrows = source is not None and any(case.type == "switch_rule" for case in source.children[-1].children)
        outer, selected = self._landing("BREAK"), self._in_order(selector, state)
        state = finished = None
        for child in cases.children:
            if child.label == "JUMP_TARGET":
                finished = _either(finished, state if arrows else None)
                state = _either(selected, None if arrows else state)
            else:
                state = self._visit(child, state)
        unmatched = None if any(child.name == "default" for child in cases.children) else selected
        state = _either(state, finished, unmatched, self._landing("BREAK"))
        self._jumps["BREAK", ""] = outer
        return state

    def _try(self, node: BodyNode, state: _State) -> _State:
        body, *handlers = node.children
        earlier, self._jumps = self._jumps, {}
        self._guarded.append(set())
        after = self._visit(body, state)
        thrown = _either(state, frozenset(self._guarded[-1]))
        after = _either(after, *(self._visit(handler, thrown) for handler in handlers if handler.name == "CATCH"))
        thrown = _either(state, frozenset(self._guarded.pop()))
        jumps, self._jumps = self._jumps, earlier
        last = [handler for handler in handlers if handler.name == "FINALLY"]
        self._in_order(last, thrown)
        for key, jumping in jumps.items():
            self._jumps[key] = _either(self._in_order(last, jumping), self._jumps.get(key))
        return self._in_order(last, after)

    def _jump(self, node: BodyNode, state: _State) -> _State:
        label = "".join(node.code.rstrip(";").split()[1:2])
        self._jumps[node.name, label] = _either(self._jumps.get((node.name, label)), state)
        return None

    def _landing(self, kind: str, label: str = "") -> _State:
        return self._jumps.pop((kind, label), None)

    def _leave(self, node: BodyNode, state: _State) -> _State:
        self._in_order(node.children, state)
        return None

    def _lambda(self, node: BodyNode, state: _State) -> _State:
        """Follows a lambda, which may run any number of times from here on, and may write fields."""
        self._guarded.append(set())
        self._in_order(node.children, state)
        written = frozenset(write for write in self._guarded.pop() if write.kind != "parameter")
        return _either(state, written)
