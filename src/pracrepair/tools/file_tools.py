"""Tools for any text file of the project, and for its history."""

import fnmatch
import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from pydantic import Field

from pracrepair.diagnosis.history.line_history import history_of_line
from pracrepair.errors import BadReference
from pracrepair.source.scrubber import Scrubber
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.syntax import descendants, text_of
from pracrepair.tools.definition import Page, Tool
from pracrepair.tools.library_tools import get_library_class
from pracrepair.tools.paging import CODE_PAGES, PAGE_LINES, clip, paged
from pracrepair.workspace.workspace import Workspace

_MOST_MATCHES = 400
_MATCH_WIDTH = 160

Line = Annotated[int, Field(ge=1)]


@Tool
def search_text(
    workspace: Workspace,
    text: Annotated[str, Field(description="Plain text; case is ignored", min_length=1)],
    path: Annotated[str, Field(description="Only paths like this, such as *.yml")] = "*",
    page: Page = 1,
) -> str:
    """The lines that hold a text, in all files of the project. Imports are left out."""
    files = (file for file in workspace.files if not file.hidden and fnmatch.fnmatch(file.path, f"*{path}*"))
    rows: list[str] = []
    scrubber = workspace.scrubber()
    for file in sorted(files, key=lambda file: file.role not in ("main", "resource")):
        if matches := list(_matches(file, text.lower(), scrubber)):
            rows += [file.path, *matches]
        if len(rows) > _MOST_MATCHES:
            rows[_MOST_MATCHES:] = ["[There are more. Give a longer text, or a path.]"]
            break
    return paged(f"Lines with {text}:", rows or ["None."], page)


@Tool
def read_file(workspace: Workspace, path: str, line: Line = 1, page: Page = 1) -> str:
    """Any file of the project, or its part from a line on; its name is enough."""
    file = visible_file(workspace, path)
    last = len(file.lines) - (not file.lines[-1])
    if line > max(last, 1):
        raise BadReference(f"{file.path} has {last} lines.")
    lines: Iterable[int] = range(line, last + 1)
    heading = file.path
    if file.path.endswith(".java") and line == 1:
        lines = _lines_of_code(file, last)
        heading += ", without its header, Javadoc and imports (see get_imports_of_path)"
    rows = (f"{number}| {file.quote(number)}" for number in lines)
    return paged(heading, rows, page, _rows_from(file, line) / PAGE_LINES if line > 1 else CODE_PAGES)


@Tool
def get_history_of_line(workspace: Workspace, path: str, line: Line) -> str:
    """The last commits that changed a line of Java, with their messages."""
    if not workspace.settings.history:
        raise BadReference("The developer has switched the history off.")
    file = workspace.project.sources.visible.file(path)
    if line > len(file.lines):
        raise BadReference(f"{file.path} has {len(file.lines)} lines.")
    return paged(f"{file.path}:{line}", history_of_line(workspace.project.origin, file.path, line))


FILE_TOOLS: tuple[Tool[Any], ...] = (search_text, read_file, get_history_of_line, get_library_class)


def visible_file(workspace: Workspace, name: str) -> SourceFile:
    """Finds a file that may be shown. A hidden file gets the same error as a missing one."""
    visible: Sources = workspace.files.sources_named([name]).visible
    return visible.file(re.sub(r":\d+$", "", name))


def _lines_of_code(file: SourceFile, last: int) -> list[int]:
    comments = (node for node in descendants(file.outline.root) if node.type == "block_comment")
    javadoc = (node for node in comments if text_of(node).startswith("/**") and node.end_point[0] > node.start_point[0])
    left_out = {row + 1 for node in javadoc for row in range(node.start_point[0], node.end_point[0] + 1)}
    first = min((declared.first_line for declared in file.outline.types), default=1)
    return [line for line in range(first, last + 1) if line not in left_out and file.lines[line - 1].strip()]


def _rows_from(file: SourceFile, line: int) -> int:
    """Returns the length of a page that begins at this line and does not end inside a method."""
    method = file.outline.method_at(line + PAGE_LINES - 1) if file.path.endswith(".java") else None
    return min(method.last_line - line + 1, CODE_PAGES * PAGE_LINES) if method else PAGE_LINES


def _matches(file: SourceFile, text: str, scrubber: Scrubber) -> Iterator[str]:
    """A match inside a masked value is none, or a secret could be guessed letter by letter."""
    if text in file.text.lower():
        for number in range(1, len(file.lines) + 1):
            if text in file.quote(number).lower() and text in (line := scrubber.scrub(file.quote(number))).lower():
                method = file.outline.method_at(number) if file.role == "main" else None
                inside = f"  [in {method.name}]" if method and method.line != number else ""
                if file.role not in ("main", "test") or not line.startswith("import ") or text.startswith("import"):
                    yield f"  {number}| {clip(line.strip(), _MATCH_WIDTH)}{inside}"
