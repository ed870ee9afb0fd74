"""What a reader of a method needs from outside it: the fields that it uses, and documentation that it inherits."""

import re
from collections.abc import Iterable, Iterator

from pracrepair.source.sources import Sources
from pracrepair.source.syntax import Declaration, Method, simple_type, text_of
from pracrepair.tools.listings import documentation
from pracrepair.tools.paging import clip
from pracrepair.tools.source_tools import members, one_line

_FIELDS = 15
_FIELD_WIDTH = 160
_ANCESTORS = 12


def fields_used(sources: Sources, shown: Iterable[tuple[Declaration, str]]) -> list[str]:
    """Returns the declarations of the fields that the methods' listings name."""
    rows: dict[str, None] = {}
    for method, code in shown:
        file, words = sources[method.path], set(re.findall(r"\w+", code.partition("```java")[2]))
        around = [t for t in file.outline.types if isinstance(method, Method) and t.start <= method.start < t.end]
        for declared in around:
            body = declared.node.child_by_field_name("body")
            for member in members(body) if body else ():
                names = (text_of(d.child_by_field_name("name")) for d in member.children_by_field_name("declarator"))
                if words.intersection(names):
                    place = f"{file.path.rpartition('/')[2]}:{member.start_point[0] + 1}"
                    rows[f"{place}| {clip(one_line(text_of(member)), _FIELD_WIDTH)}"] = None
    return list(rows)[:_FIELDS]


def inherited_documentation(sources: Sources, found: Declaration) -> str:
    """Returns the Javadoc of the nearest method which this one overrides, unless it has words of its own."""
    own = documentation(found)
    if not isinstance(found, Method) or (own and "{@inheritDoc}" not in own):
        return ""
    for ancestor in _ancestors(sources, found):
        for method in sources[ancestor.path].outline.methods:
            same = (method.owner, method.name, len(method.parameters))
            said = documentation(method) if same == (ancestor.owner, found.name, len(found.parameters)) else ""
            overrides = method.parameters == found.parameters or "@Override" in text_of(found.node.children[0])
            if said and overrides and "{@inheritDoc}" not in said:
                return f"Documentation in {ancestor.name}: {said}"
    return ""


def _ancestors(sources: Sources, method: Method) -> Iterator[Declaration]:
    """Finds the supertypes by name alone, so a name that several of the project's types share ends the search there."""
    known = [declared for declared in sources[method.path].outline.types if declared.owner == method.owner]
    for declared in known:
        for clause in declared.node.children:
            if clause.type in ("superclass", "super_interfaces", "extends_interfaces"):
                written = clause.named_children[-1]
                for name in map(text_of, written.named_children if written.type == "type_list" else [written]):
                    named = sources.types(simple_type(name))
                    if len(named) == 1 and named[0] not in known and len(known) <= _ANCESTORS:
                        known += named
                        yield named[0]
