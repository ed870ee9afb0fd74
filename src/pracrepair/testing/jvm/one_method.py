"""Most patches change one method's body. javac then needs only the declarations of the rest of the file."""

import bisect
import re
from dataclasses import dataclass

from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Method, parse

_LINE_END = re.compile(r"\r\n|\n|\r")


@dataclass(frozen=True)
class OneMethod:
    method: Method
    file: SourceFile
    """The patched file with the other methods' bodies taken out. Every line keeps its number."""
    added_lines: int


class Skeleton:
    """An original file, cut at the bodies of its methods."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._bodies: list[tuple[int, int, Method]] = []
        for method in file.outline.methods:
            # Constructors stay whole, because they must assign the final fields and call another constructor.
            body = method.node.child_by_field_name("body") if method.node.type == "method_declaration" else None
            if body and not (self._bodies and method.start < self._bodies[-1][1]):
                self._bodies.append((file.outline.offset(body.start_byte), method.end, method))
        self._around: dict[int, tuple[str, str]] = {}

    def reduce(self, patched: str) -> OneMethod | None:
        """Reduces a patched file to its one changed method. Returns None unless all that changed lies in one body."""
        text = self._file.text
        index = bisect.bisect(self._bodies, False, key=lambda body: not patched.startswith(text[: body[0] + 1])) - 1
        if index < 0 or self._file.outline.root.has_error:
            return None
        start, end, method = self._bodies[index]
        body = patched[start : len(patched) - len(text) + end]
        if not patched.endswith(text[end:]) or not _is_one_block(body):
            return None
        if index not in self._around:
            self._around = {index: (self._emptied(0, start), self._emptied(end, len(text)))}
        before, after = self._around[index]
        file = SourceFile(self._file.path, (before + body + after).encode("utf-8", "replace"), "utf-8", "main")
        return OneMethod(method, file, len(_LINE_END.findall(body)) - len(_LINE_END.findall(text, start, end)))

    def _emptied(self, at: int, limit: int) -> str:
        text, parts = self._file.text, []
        for start, end, _ in self._bodies:
            if at <= start and end <= limit:
                parts += [text[at:start], "{throw null;", "\n" * len(_LINE_END.findall(text, start, end)), "}"]
                at = end
        return "".join((*parts, text[at:limit]))


def _is_one_block(text: str) -> bool:
    root = parse(text).root_node
    return not root.has_error and [node.type for node in root.children] == ["block"]
