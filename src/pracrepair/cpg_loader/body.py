"""A method's syntax tree as the graph holds it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pracrepair.cpg_loader.joern import Row
from pracrepair.cpg_loader.positions import Position

BODY = """
MATCH (method:PracRepair {key: $key}) USING INDEX method:PracRepair(key)
MATCH (method)-[:AST|LAMBDA*0..]->(parent)
WITH DISTINCT parent
MATCH (parent)-[:AST|LAMBDA]->(n)
RETURN [CASE parent.key WHEN $key THEN '' ELSE parent.key END, n.key,
        [label IN labels(n) WHERE label <> 'PracRepair'][0],
        coalesce(n.CONTROL_STRUCTURE_TYPE, n.CANONICAL_NAME, n.NAME, ''), coalesce(n.CODE, ''),
        coalesce(n.LINE_NUMBER, 0), coalesce(n.COLUMN_NUMBER, 0), EXISTS { (parent)-[:CONDITION]->(n) }] AS row
ORDER BY n.ORDER"""


@dataclass(eq=False)
class BodyNode:
    label: str
    name: str = ""
    """The node's name. For a control structure it is the kind, such as IF."""
    code: str = ""
    """Joern's reprint: fit to compare, not to show."""
    line: int = 0
    column: int = 0
    """Either is 0 where Joern gives none."""
    is_condition: bool = False
    children: list["BodyNode"] = field(default_factory=list)

    def walk(self) -> Iterator["BodyNode"]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)

    @property
    def position(self) -> Position | None:
        """The node's position, or failing that the first inside it."""
        return next(((node.line, node.column) for node in self.walk() if node.line and node.column), None)


def tree(records: list[Row]) -> BodyNode | None:
    """Returns the method that the answer to `BODY` describes, or None if the graph lacks its body."""
    rows = [record["row"] for record in records]
    nodes = {"": BodyNode("METHOD")} | {own: BodyNode(*values) for _, own, *values in rows}
    for parent, own, *_ in rows:
        nodes[parent].children.append(nodes[own])
    return nodes[""] if rows else None
