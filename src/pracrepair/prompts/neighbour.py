"""What the writer of further tests must know of the class that they go beside."""

import re
from collections.abc import Sequence

from pracrepair.prompts.briefing import Excerpt
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Method, text_of
from pracrepair.tools.paging import clip
from pracrepair.tools.source_tools import members, one_line

_MOST_HELPERS = 4
_FIELD_WIDTH = 240
_SETS_UP = re.compile(r"@Before\w*")
_USUAL_NAMES = {"Test", "assertEquals", "assertThat"}


def helpers_of(file: SourceFile, tests: Sequence[Excerpt]) -> list[Method]:
    """Returns the class's set-up and those of its methods that the tests call, which show how to drive the code."""
    called = {"setUp", *(name for test in tests for name in re.findall(r"(?<![\w.])(\w+)\(", test.code))}
    shown = {test.declaration for test in tests}
    methods = (method for method in file.outline.methods if method not in shown)
    return [m for m in methods if m.name in called or _SETS_UP.search(text_of(m.node.children[0]))][:_MOST_HELPERS]


def beginning_of(file: SourceFile, shown: Sequence[Excerpt]) -> list[str]:
    """Returns the class's header with its annotations, its fields, and the imports that these and `shown` need.

    A field without an annotation counts only if the shown code uses it. Annotations are how frameworks fill a field.
    """
    used = {word for code in shown for word in re.findall(r"\w+", code.code)}
    declared = file.outline.types[0]
    body = declared.node.child_by_field_name("body")
    last = body.start_point[0] + 1 if body else declared.line
    rows = [file.quote(line) for line in range(declared.first_line, last + 1)]
    for member in members(body) if body else ():
        names = {text_of(one.child_by_field_name("name")) for one in member.children_by_field_name("declarator")}
        if names and (names & used or "@" in text_of(member.children[0])):
            rows.append(f"  {clip(one_line(text_of(member)), _FIELD_WIDTH)}")
    used |= {*re.findall(r"\w+", " ".join(rows)), *_USUAL_NAMES, "*"}
    imports = map(text_of, file.outline.imports)
    return [*(line for line in imports if line.rstrip("; ").rpartition(".")[2] in used), *rows]
