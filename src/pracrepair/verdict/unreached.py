"""The changed statements that no test runs."""

from collections.abc import Collection, Iterable, Iterator

from tree_sitter import Node

from pracrepair.source.syntax import descendants
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.values.records import Record
from pracrepair.verdict.revision import Revision

_WITH_CODE = ("expression_statement", "return_statement", "throw_statement", "yield_statement", "assert_statement")
_COMPOUND = ("if_statement", "for_statement", "enhanced_for_statement", "while_statement", "switch_expression")


class Unreached(Record):
    """The changed lines of one method that no test runs."""

    file: str
    method: str
    line: int
    """The first of the lines."""
    lines: tuple[int, ...]

    def __str__(self) -> str:
        more = f" and {len(self.lines) - 1} more" if self.lines[1:] else ""
        return f"{self.method} at {self.file}:{self.line}{more}"


def unreached_code(revisions: Iterable[Revision], coverage: Coverage) -> Iterator[Unreached]:
    """Yields what the tests leave out of each changed method. The coverage is that of the later version."""
    for revision in revisions:
        path = revision.after.path
        for method in revision.changed_methods:
            if any(note.replace("/", ".").startswith(method.owner) for note in coverage.unmeasured):
                continue
            changed = set(revision.lines_of(method))
            lines = {
                node.start_point[0] + 1
                for node in descendants(method.node)
                if _has_changed_code(node, changed) and not coverage.tests_covering(path, _lines(node, node))
            }
            if own := sorted(line for line in lines if revision.after.outline.method_at(line) == method):
                name = f"{method.owner.rpartition('.')[2]}.{method.name}"
                yield Unreached(file=path, method=name, line=own[0], lines=tuple(own))


def _has_changed_code(node: Node, changed: Collection[int]) -> bool:
    """Whether a node is a statement for which javac always writes code, and one of its own lines has changed."""
    if node.type in _COMPOUND:
        body = node.child_by_field_name("body") or node.child_by_field_name("consequence") or node
        return any(line in changed for line in _lines(node, body.prev_sibling or body))
    declarator = node.child_by_field_name("declarator") if node.type == "local_variable_declaration" else None
    has_code = node.type in _WITH_CODE or bool(declarator and declarator.child_by_field_name("value"))
    return has_code and any(line in changed for line in _lines(node, node))


def _lines(first: Node, last: Node) -> range:
    return range(first.start_point[0] + 1, last.end_point[0] + 2)
