"""Tools for any text file of the project, and for its history."""

import fnmatch
import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from pracrepair.diagnosis.history.line_history import history_of_line
from pracrepair.errors import BadReference
from pracrepair.source.scrubber import Scrubber
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.tools.definition import Page, Tool
from pracrepair.tools.library_tools import get_library_class
from pracrepair.tools.paging import clip, paged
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
    """The lines that hold a text, in all files of the project."""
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
    """Any file of the project, from a line on; its name is enough."""
    file = visible_file(workspace, path)
    last = len(file.lines) - (not file.lines[-1])
    if line > max(last, 1):
        raise BadReference(f"{file.path} has {last} lines.")
    return paged(file.path, (f"{number}| {file.quote(number)}" for number in range(line, last + 1)), page)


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


def _matches(file: SourceFile, text: str, scrubber: Scrubber) -> Iterator[str]:
    """A match inside a masked value is none, or a secret could be guessed letter by letter."""
    if text in file.text.lower():
        for number in range(1, len(file.lines) + 1):
            if text in file.quote(number).lower() and text in (line := scrubber.scrub(file.quote(number))).lower():
                yield f"  {number}| {clip(line.strip(), _MATCH_WIDTH)}"
