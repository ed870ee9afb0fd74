"""Source code as a prompt shows it."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby, pairwise

from pracrepair.diagnosis.localisation.units import statements_of
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Declaration, Method, text_of
from pracrepair.tools.paging import LINE_CHARACTERS, clip

_DOC_CHARACTERS = 700
_SHORTEST_FOLD = 5
_LONG_LITERAL = 200
_STRING = re.compile(r'"(?:\\.|[^"\\])*"')


def listing(
    file: SourceFile,
    found: Declaration,
    marked: Collection[int] = (),
    most: int = 400,
    *,
    ran: Collection[int] = (),
    said: int = _DOC_CHARACTERS,
) -> str:
    """Lists a method with `said` characters of its documentation, or a class without its methods' bodies.

    `ran` are lines of the statements that ran, if they are known. The others get a `~`, and in a long method are
    folded. Past `most` lines, the listing keeps to `marked`.
    """
    words = documentation(found, said)
    rows = numbered(file, found, marked, most=most, folds_past=most // 2, ran=ran)
    return "\n".join(filter(None, [words and f"Documentation: {words}", "```java", *rows, "```"]))


def numbered(
    file: SourceFile,
    found: Declaration,
    marked: Collection[int] = (),
    *,
    most: int,
    folds_past: int,
    ran: Collection[int],
) -> Iterator[str]:
    """Yields the rows of a listing. Stretches that did not run are folded while it is longer than `folds_past`."""
    span = range(found.first_line, found.last_line + 1)
    lines, unrun, folded = list(span), set[int](), set[int]()
    if not isinstance(found, Method):
        lines = [line for line in lines if line in marked or _declares(file, line)]
    elif ran:
        unrun, stretches = _unrun(file, found, ran)
        for stretch in sorted(stretches, key=len, reverse=True):
            if len(stretch) >= _SHORTEST_FOLD and len(span) - len(folded) > folds_past:
                folded.update(stretch)
        lines = [line for line in lines if line not in folded]
    if len(lines) > most:
        centres = [found.first_line, *marked]
        lines = sorted(sorted(lines, key=lambda line: min(abs(line - centre) for centre in centres))[:most])
    for previous, line in pairwise([span.start - 1, *lines, span.stop]):
        if isinstance(found, Method) and line > previous + 1:
            why = ", which did not run," if folded.issuperset(range(previous + 1, line)) else ""
            yield f"[lines {previous + 1}-{line - 1}{why} not shown]"
        if line in span and ((code := file.quote(line).rstrip()) or not ran):
            yield f"{'~' if line in unrun else '>' if line in marked else ''}{line}| {clip_code(code)}"


def clip_code(code: str, width: int = LINE_CHARACTERS) -> str:
    """Clips a line of code, and tells the length of each literal that is too long to count."""
    literals = (len(re.sub(r"\\(?:u+\w{4}|.)", "_", found[1:-1])) for found in _STRING.findall(code))
    lengths = [f" [a literal of {length} characters]" for length in literals if length >= _LONG_LITERAL]
    return clip(code, width) + "".join(lengths)


def title(found: Declaration) -> str:
    return (
        f"{found if isinstance(found, Method) else found.owner.rpartition('.')[2]}{constant_of(found)} in {found.path}"
    )


def constant_of(found: Declaration) -> str:
    """A method in an enum constant's body belongs to a numbered class, and that number tells a reader nothing."""
    holder = found.node.parent and found.node.parent.parent
    return f" (of {text_of(holder.child_by_field_name('name'))})" if holder and holder.type == "enum_constant" else ""


def _unrun(file: SourceFile, method: Method, ran: Collection[int]) -> tuple[set[int], list[range]]:
    """Returns the lines of a method's statements that did not run, and the stretches in which none ran."""
    statements = statements_of(file)
    span = range(method.first_line, method.last_line + 1)
    own = {line: one for line in span if (one := statements.get(line)) and one.unit.line == method.line}

    def has_run(line: int) -> bool:
        # Neither `while (true)` nor a declaration without a value has code of its own.
        node = own[line].node
        is_bare = node.type == "local_variable_declaration" and "=" not in text_of(node)
        return is_bare or any(own[line].line <= seen <= node.end_point[0] + 1 for seen in ran)

    runs = [list(lines) for is_run, lines in groupby(own, has_run) if not is_run]
    return {line for lines in runs for line in lines}, [range(lines[0], lines[-1] + 1) for lines in runs]


def _declares(file: SourceFile, line: int) -> bool:
    text = file.quote(line).strip()
    method = file.outline.method_at(line)
    return bool(text) and not text.startswith(("/*", "*", "//")) and (not method or method.line == line)


def documentation(found: Declaration, width: int = _DOC_CHARACTERS) -> str:
    comment = text_of(found.node.prev_named_sibling)
    if not comment.startswith("/**") or not width:
        return ""
    words = re.sub(r"^\s*/?\*+/?|\*/$|</?(p|code|b|i|ul|li|pre)>", " ", comment, flags=re.MULTILINE).split()
    return clip(" ".join(words), width)
