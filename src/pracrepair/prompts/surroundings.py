"""What a reader of a method needs from outside it: the fields that it uses, and documentation that it inherits."""

import re
from collections.abc import Iterable, Iterator

from pracrepair.source.sources import Sources
from pracrepair.source.syntax import Declaration, Method, text_of
from pracrepair.tools.listings import clip_code, documentation
from pracrepair.tools.source_tools import ancestors, members, one_line

_FIELD_CHARACTERS = 3000
_FIELD_WIDTH = 1600
_CONSTANT = re.compile(r"\b([A-Z]\w*[a-z]\w*)[.#]([A-Z][A-Z\d_]+)\b")


def fields_used(sources: Sources, shown: Iterable[tuple[Declaration, str]]) -> list[str]:
    """Returns the declarations of the fields that the methods' listings name, as far as there is room."""
    rows: dict[str, None] = {}
    room = _FIELD_CHARACTERS
    for method, code in shown:
        words = set(re.findall(r"\w+", code.partition("```java")[2]))
        types = sources[method.path].outline.types if isinstance(method, Method) else []
        wanted = [(declared, words) for declared in types if declared.start <= method.start < declared.end]
        for owner, name in dict.fromkeys(_CONSTANT.findall(code)):
            files = (file for file in sources if f"/{file.path}".endswith(f"/{owner}.java") and not file.hidden)
            wanted += [(declared, {name}) for file in files for declared in file.outline.types[:1]]
        for row in (row for declared, names in wanted for row in _declarations(declared, names)):
            if row not in rows and len(row) <= room:
                rows[row] = None
                room -= len(row)
    return list(rows)


def _declarations(declared: Declaration, wanted: set[str]) -> Iterator[str]:
    body = declared.node.child_by_field_name("body")
    for member in members(body) if body else ():
        names = (text_of(d.child_by_field_name("name")) for d in member.children_by_field_name("declarator"))
        if wanted.intersection(names):
            place = f"{declared.path.rpartition('/')[2]}:{member.start_point[0] + 1}"
            yield f"{place}| {clip_code(one_line(text_of(member)), _FIELD_WIDTH)}"


def inherited_documentation(sources: Sources, found: Declaration, width: int) -> str:
    """Returns the Javadoc of the nearest method which this one overrides, unless it has words of its own."""
    own = documentation(found)
    if not isinstance(found, Method) or (own and "{@inheritDoc}" not in own):
        return ""
    for ancestor in ancestors(sources, found.path, found.owner):
        for method in sources[ancestor.path].outline.methods:
            same = (method.owner, method.name, len(method.parameters))
            said = documentation(method, width) if same == (ancestor.owner, found.name, len(found.parameters)) else ""
            overrides = method.parameters == found.parameters or "@Override" in text_of(found.node.children[0])
            if said and overrides and "{@inheritDoc}" not in said:
                return f"Documentation in {ancestor.name}: {said}"
    return ""
