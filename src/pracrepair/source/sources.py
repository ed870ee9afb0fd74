"""A project's Java files, and finding things in them by the names that people and models use."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from pracrepair.errors import BadReference
from pracrepair.source.layout import Layout
from pracrepair.source.masking import masked_lines
from pracrepair.source.syntax import Declaration, Method, Outline, simple_type

Role = Literal["main", "test", "generated", "resource", "other"]
"""The first three are Java. A resource is any other file of the production code."""

_WITHHELD = "[excluded]"
_METHOD_NAME = re.compile(r"(?:(?P<owner>[^#(]*)(?:#|::|\.))?(?P<name>[^#.(:]+)(?:\((?P<parameters>.*)\))?")
_COMMENT_OR_PACKAGE = re.compile(r"/\*.*?\*/|//[^\r\n]*|\bpackage\s+([\w.\s]+);|\b(?:import|class)\s", re.DOTALL)


@dataclass(frozen=True)
class SourceFile:
    path: str
    """The path from the project's root, with forward slashes."""
    data: bytes
    encoding: str
    role: Role
    hidden: bool = False
    """Whether the user keeps the file from the model."""
    masked: tuple[str, ...] = ()
    """The names of keys whose values are kept from the model."""

    @cached_property
    def text(self) -> str:
        """The file's text, with its own line endings.

        Bytes that the encoding does not allow survive as lone surrogates.
        """
        return self.data.decode(self.encoding, "surrogateescape")

    @cached_property
    def lines(self) -> list[str]:
        """The file's lines, for showing. Line N is at index N - 1."""
        return re.split(r"\r\n|\n|\r", self.data.decode(self.encoding, "replace"))

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.path, self.text)

    def quote(self, line: int) -> str:
        """A line for a model to read. Whatever shows a model source by the line takes it from here."""
        return _WITHHELD if self.hidden else self._quotable[line - 1]

    @cached_property
    def _quotable(self) -> list[str]:
        return list(masked_lines(self.lines, self.masked)) if self.masked else self.lines

    def with_data(self, data: bytes) -> "SourceFile":
        return replace(self, data=data)


def qualified_name(file: SourceFile) -> str:
    """`pkg.Name` for `Name.java`, without the cost of parsing it."""
    first = next((found for found in _COMMENT_OR_PACKAGE.finditer(file.text) if found[0][0] != "/"), None)
    package = "".join(((first and first[1]) or "").split())
    return f"{package}.{Path(file.path).stem}".removeprefix(".")


class Sources:
    """Every Java file under the layout's roots that really lies inside the project."""

    def __init__(self, files: Iterable[SourceFile]) -> None:
        self.files = {file.path: file for file in files}

    @classmethod
    def of(cls, layout: Layout) -> "Sources":
        return cls(_read(layout))

    def __getitem__(self, path: str) -> SourceFile:
        return self.files[path]

    def __iter__(self) -> Iterator[SourceFile]:
        return iter(self.files.values())

    def hiding(self, hides: Callable[[str], bool]) -> "Sources":
        """Returns the same files, with those whose paths `hides` accepts marked as hidden too."""
        return Sources(replace(file, hidden=True) if not file.hidden and hides(file.path) else file for file in self)

    def edited(self, layout: Layout, files: Mapping[str, bytes | None], hides: Callable[[str], bool]) -> "Sources":
        """Returns the sources after edits, of which None is a deletion. Unedited files keep what was parsed of them."""
        kept = dict(self.files)
        for path, data in files.items():
            if data is None:
                kept.pop(path, None)
            elif path in kept:
                kept[path] = kept[path].with_data(data)
            elif path.endswith(".java") and (module := layout.module_of(path)):
                is_test = any(map((layout.root / path).is_relative_to, module.test_roots))
                kept[path] = SourceFile(path, data, module.encoding, "test" if is_test else "main", hides(path))
        return Sources(kept.values())

    @property
    def visible(self) -> "Sources":
        """The files that a model may see."""
        return Sources(file for file in self if not file.hidden)

    def file(self, name: str) -> SourceFile:
        """Finds the one file whose path ends with `name`. Of several, production code is meant."""
        wanted = name.strip().replace("\\", "/").removeprefix("./")
        if wanted in self.files:
            return self.files[wanted]
        paths = [path for path in self.files if path.endswith(f"/{wanted}") or wanted.endswith(f"/{path}")]
        # A test's resources often hold a copy of a production file.
        paths = [path for path in paths if self.files[path].role == "main"] or paths
        if len(paths) > 1:
            raise BadReference(f"{name} could be any of {_some(paths)}. Give more of the path.")
        if not paths:
            names = {path.rpartition("/")[2] for path in self.files}
            is_java = wanted.endswith(".java") or all(path.endswith(".java") for path in self.files)
            kind = "Java file" if is_java else "file"
            raise BadReference(f"The project has no {kind} {name}.{_similar(wanted.rpartition('/')[2], names)}")
        return self.files[paths[0]]

    def has_namesakes(self, paths: Iterable[str]) -> bool:
        """Whether another file, as in another module, declares a class of the same full name as one of these."""
        return not self._namesakes.isdisjoint(paths)

    @cached_property
    def _namesakes(self) -> set[str]:
        file_names = Counter(Path(path).name for path in self.files)
        alike = {file.path: qualified_name(file) for file in self if file_names[Path(file.path).name] > 1}
        declared = Counter(alike.values())
        return {path for path, name in alike.items() if declared[name] > 1}

    def types(self, name: str) -> list[Declaration]:
        """The types of that name, qualified as far as the caller likes, with `.` or `$` before nested ones."""
        wanted = "." + name.strip().replace("$", ".")
        word = next((part for part in reversed(wanted.split(".")) if not part[:1].isdigit()), "")
        files = (file for file in self if word in file.text)
        return [t for file in files for t in file.outline.types if f".{t.owner.replace('$', '.')}".endswith(wanted)]

    def methods(self, reference: str) -> list[Method]:
        """The methods that `Class#method`, `Class#method(int, String)` or a bare name can mean; at least one."""
        parts = _METHOD_NAME.fullmatch(reference.strip())
        if not parts:
            raise BadReference(f"Cannot read {reference!r} as a method. Write it as Class#method.")
        name = parts["name"]
        candidates = self._methods_of(parts["owner"]) if parts["owner"] else self._methods_near(name)
        named = [m for m in candidates if m.name == name or (name == "<init>" and "constructor" in m.node.type)]
        if not named:
            where = parts["owner"] or "The project"
            raise BadReference(f"{where} declares no method {name}.{_similar(name, {m.name for m in candidates})}")
        if parts["parameters"] is None:
            return named
        if exact := [method for method in named if method.parameters == _parameter_types(parts["parameters"])]:
            return exact
        raise BadReference(f"No overload matches {reference}. Choose from {_some(map(str, named))}.")

    def method(self, reference: str, line: int | None = None) -> Method:
        """Finds the one method that a reference means. A line settles the choice between overloads."""
        methods = self.methods(reference)
        methods = [m for m in methods if line and m.first_line <= line <= m.last_line] or methods
        if len(methods) > 1:
            qualified = len(set(map(str, methods))) < len(methods)
            names = (f"{m.owner}#{m.signature}" if qualified else str(m) for m in methods)
            raise BadReference(f"{reference} is ambiguous. Choose from {_some(names)}.")
        return methods[0]

    def _methods_near(self, name: str) -> list[Method]:
        return [method for file in self if name in file.text for method in file.outline.methods]

    def _methods_of(self, owner: str) -> list[Method]:
        types = self.types(owner)
        if not types:
            names = {Path(path).stem for path in self.files}
            raise BadReference(f"The project has no class {owner}.{_similar(owner.rpartition('.')[2], names)}")
        return [method for t in types for method in self[t.path].outline.methods if method.owner == t.owner]


def _read(layout: Layout) -> Iterator[SourceFile]:
    inside = layout.root.resolve()
    for module in layout.modules:
        # Of roots that nest, the later role wins.
        roles: dict[Role, tuple[Path, ...]] = {
            "main": module.source_roots,
            "test": module.test_roots,
            "generated": module.generated_roots,
        }
        for role, roots in roles.items():
            for file in sorted(file for root in roots for file in root.rglob("*.java")):
                if file.is_file() and file.resolve().is_relative_to(inside):
                    yield SourceFile(file.relative_to(layout.root).as_posix(), file.read_bytes(), module.encoding, role)


def _parameter_types(written: str) -> tuple[str, ...]:
    while (bare := re.sub(r"<[^<>]*>", "", written)) != written:
        written = bare
    parameters = (re.sub(r"\bfinal\b", "", parameter).split() for parameter in written.split(","))
    return tuple(simple_type(words[0]) for words in parameters if words)


def _some(names: Iterable[str], most: int = 12) -> str:
    listed = list(names)
    return "; ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")


def _similar(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, sorted(known), n=3)
    return f" Did you mean {' or '.join(close)}?" if close else " Check the spelling."
