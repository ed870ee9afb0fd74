"""A method's code as the default variant shows it: whole, with what the failing tests did not run marked."""

import contextlib
import re
from collections.abc import Callable, Collection, Iterator

from pracrepair.errors import BadReference
from pracrepair.source.sources import Sources
from pracrepair.source.syntax import Declaration, Method
from pracrepair.tools.listings import documentation, numbered, title
from pracrepair.tools.paging import CODE_PAGES, paged
from pracrepair.tools.source_tools import ancestors

_UNFOLDED_LINES = 150
_WORDS = 300
_MOST_IMPLEMENTATIONS = 4
_FEW_OVERLOADS = 3


def code_as_run(
    sources: Sources, reference: str, ran: dict[str, set[int]], shown: Collection[Declaration], page: int
) -> str:
    """Lists the methods that a reference means. `ran` has the lines that the failing tests ran, by path.

    Of many overloads only those that ran are listed, and a method without a body brings those that ran for it.
    """

    def lines_run(method: Method) -> list[int]:
        return [line for line in ran.get(method.path, ()) if method.first_line <= line <= method.last_line]

    methods = _declared_or_inherited(sources, reference)
    methods += [other for method in methods for other in _implementations(sources, method, ran, lines_run)]
    listed = methods if len(methods) <= _FEW_OVERLOADS else list(filter(lines_run, methods)) or methods
    rows: list[str] = []
    for method in listed:
        if method in shown:
            rows.append(f"{method} is shown above in full.")
            continue
        rows += filter(None, (title(method), documentation(method, _WORDS)))
        own = lines_run(method)
        rows += numbered(sources[method.path], method, folds_past=_UNFOLDED_LINES, most=method.last_line, ran=own)
    if others := [f"{method.signature} line {method.line}" for method in methods if method not in listed]:
        rows.append(f"Not run: {'; '.join(others)}")
    return paged(rows[0], rows[1:], page, CODE_PAGES)


def _declared_or_inherited(sources: Sources, reference: str) -> list[Method]:
    try:
        return sources.methods(reference)
    except BadReference:
        owner, _, name = reference.partition("#")
        for declared in sources.types(owner)[:1] if name else ():
            for ancestor in ancestors(sources, declared.path, declared.owner):
                with contextlib.suppress(BadReference):
                    return sources.methods(f"{ancestor.owner}#{name}")
        raise


def _implementations(
    sources: Sources, method: Method, ran: Collection[str], lines_run: Callable[[Method], list[int]]
) -> list[Method]:
    def namesakes() -> Iterator[Method]:
        files = (sources[path] for path in sorted(ran) if path in sources.files)
        for file in (file for file in files if re.search(rf"\b{re.escape(method.name)}\s*\(", file.text)):
            yield from (other for other in file.outline.methods if other.name == method.name and lines_run(other))

    def implements(other: Method) -> bool:
        supertypes = (ancestor.owner for ancestor in ancestors(sources, other.path, other.owner))
        return len(other.parameters) == len(method.parameters) and method.owner in supertypes

    if method.node.child_by_field_name("body") or method.name == "<clinit>":
        return []
    return list(filter(implements, namesakes()))[:_MOST_IMPLEMENTATIONS]
