"""The nine static tools: here the three that ask the code graph, and those of `source_tools`."""

import re
from collections.abc import Iterator

from pracrepair.cpg_loader.code_graph import Caller, CodeGraph
from pracrepair.errors import BadReference
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.syntax import Method
from pracrepair.tools import source_tools, structure
from pracrepair.tools.definition import MethodName, Page, Tool
from pracrepair.tools.paging import clip, paged
from pracrepair.tools.source_tools import heading_of
from pracrepair.tools.variables import describe_def_use

_CALL_WIDTH = 160


@Tool
def get_structure_of_method(graph: CodeGraph, method: MethodName, page: Page = 1) -> str:
    """A method's branches, loops, handlers and exits, nested, with their conditions."""
    found = _one_method(graph.sources, method)
    body = graph.body(found)
    if body:
        points = structure.points_in_graph(graph.sources[found.path], body)
    else:
        points = structure.points_in_syntax(found.node)
    heading = heading_of(found) + ("" if body else "\nNot in the code graph; read from the syntax alone.")
    return paged(heading, structure.outline(found.node, points) or ["No branches, loops, handlers or exits."], page)


@Tool
def get_callers_of_method(graph: CodeGraph, method: MethodName, page: Page = 1) -> str:
    """Each call of a method, with its line of source. Includes calls through supertypes, and tests."""
    found = _one_method(graph.sources, method)
    # Of several calls on one line, the surest speaks for all.
    ranked = sorted(graph.callers(found), key=_doubt, reverse=True)
    callers = list({(caller.path, caller.line): caller for caller in ranked}.values())
    shown = [caller for caller in callers if caller.path in graph.sources.files]
    heading = f"Calls of {found}: {len(shown) or 'none found'}"
    if len(shown) < len(callers):
        heading += f", and {len(callers) - len(shown)} in files that the user has excluded"
    return paged(heading, _call_rows(graph.sources, shown), page)


@Tool
def get_def_use_of_variable(graph: CodeGraph, method: MethodName, variable: str, page: Page = 1) -> str:
    """Each write of a local, parameter or field (this.x) in a method, and the reads that it reaches."""
    found = _one_method(graph.sources, method)
    return paged(f"{variable} in {heading_of(found)}", describe_def_use(graph, found, variable.strip()), page)


STATIC_TOOLS: tuple[Tool[CodeGraph], ...] = (
    source_tools.get_imports_of_path,
    source_tools.find_class,
    source_tools.find_method,
    source_tools.get_definition_of_class,
    source_tools.get_definition_of_method,
    source_tools.get_code_of_method,
    get_structure_of_method,
    get_callers_of_method,
    get_def_use_of_variable,
)


def _one_method(sources: Sources, reference: str) -> Method:
    """Overloads can look alike, as with `<T extends Map> f(T)` and `<T extends List> f(T)`. `:LINE` chooses."""
    if placed := re.fullmatch(r"(.*):(\d+)", reference.strip()):
        return sources.method(placed[1], int(placed[2]))
    found = sources.methods(reference)
    if len(found) > 1 and len({(method.owner, method.signature) for method in found}) == 1:
        raise BadReference(f"{reference} is ambiguous. Choose from {'; '.join(f'{m}:{m.line}' for m in found)}.")
    return sources.method(reference)


def _doubt(caller: Caller) -> tuple[bool, bool, bool]:
    return caller.library, not caller.certain, bool(caller.through)


def _call_rows(sources: Sources, callers: list[Caller]) -> Iterator[str]:
    """Yields a row for each call: sure calls first, and among those production code before tests."""
    path = ""
    for caller in sorted(callers, key=lambda c: (_doubt(c)[:2], sources[c.path].role == "test", c.path, c.line)):
        file = sources[caller.path]
        if caller.path != path:
            yield (path := caller.path)
        notes = [f"through {caller.through}"] if caller.through else []
        if not caller.certain:
            notes.append(f"possible: {'unresolved' if caller.analysed else 'not analysed'}, matched by name")
        code = clip(file.quote(caller.line).strip(), _CALL_WIDTH)
        yield f"  {caller.line} in {_holder(file, caller.line)}: {code}" + "".join(f" [{note}]" for note in notes)


def _holder(file: SourceFile, line: int) -> str:
    method = file.outline.method_at(line)
    if not method:
        return "an initializer"
    owner = method.owner.rpartition(".")[2]
    return method.name if f"/{file.path}".endswith(f"/{owner}.java") else f"{owner}#{method.name}"


GRAPH_TOOLS = (get_structure_of_method, get_callers_of_method, get_def_use_of_variable)
"""The tools that wait for the code graph. The others need only the files."""
