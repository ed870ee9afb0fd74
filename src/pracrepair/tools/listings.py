"""Source code as a prompt shows it."""

import re
from collections.abc import Collection, Iterable

from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Declaration, Method, text_of
from pracrepair.tools.paging import clip

_DOC_CHARACTERS = 700


def listing(file: SourceFile, found: Declaration, marked: Collection[int] = (), most: int = 400) -> str:
    """A method with its documentation, or a class without its methods' bodies. Past `most` lines, keeps to `marked`."""
    lines = list(range(found.first_line, found.last_line + 1))
    if not isinstance(found, Method):
        lines = [line for line in lines if line in marked or _declares(file, line)]
    if len(lines) > most:
        centres = [found.first_line, *marked]
        lines = sorted(sorted(lines, key=lambda line: min(abs(line - centre) for centre in centres))[:most])
    rows = list(_rows(file, lines, marked, found))
    said = documentation(found)
    return "\n".join(filter(None, [said and f"Documentation: {said}", "```java", *rows, "```"]))


def title(found: Declaration) -> str:
    return (
        f"{found if isinstance(found, Method) else found.owner.rpartition('.')[2]}{constant_of(found)} in {found.path}"
    )


def constant_of(found: Declaration) -> str:
    """A method in an enum constant's body belongs to a numbered class, and that number tells a reader nothing."""
    holder = found.node.parent and found.node.parent.parent
    return f" (of {text_of(holder.child_by_field_name('name'))})" if holder and holder.type == "enum_constant" else ""


def _rows(file: SourceFile, lines: list[int], marked: Collection[int], found: Declaration) -> Iterable[str]:
    previous = found.first_line - 1
    for line in [*lines, found.last_line + 1]:
        if isinstance(found, Method) and line > previous + 1:
            yield f"[lines {previous + 1}-{line - 1} not shown]"
        if line <= found.last_line:
            yield f"{'>' if line in marked else ''}{line}| {clip(file.quote(line).rstrip())}"
        previous = line


def _declares(file: SourceFile, line: int) -> bool:
    text = file.quote(line).strip()
    method = file.outline.method_at(line)
    return bool(text) and not text.startswith(("/*", "*", "//")) and (not method or method.line == line)


def documentation(found: Declaration) -> str:
    comment = text_of(found.node.prev_named_sibling)
    if not comment.startswith("/**"):
        return ""
    words = re.sub(r"^\s*/?\*+/?|\*/$|</?(p|code|b|i|ul|li|pre)>", " ", comment, flags=re.MULTILINE).split()
    return clip(" ".join(words), _DOC_CHARACTERS)
