"""What compiling some changes gave."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pracrepair.source.layout import Module
from pracrepair.system.home import cached, digest


@dataclass(frozen=True)
class Output:
    """The result of one call of javac, for one module's production code or for its tests."""

    module: Module
    of_tests: bool
    paths: tuple[str, ...]
    bytecode: Mapping[str, bytes]
    generated: bool
    """Whether an annotation processor wrote a source or a resource, which we do not keep."""
    changed_words: frozenset[str]
    """The names of what other files would now compile differently against."""
    redeclared: frozenset[str]
    """The classes that are new, or differ from the build's in more than the code of their methods."""
    altered: frozenset[int]
    """The hashes of the methods whose code differs from the build's."""

    @property
    def folder(self) -> Path:
        """Where the build puts such classes."""
        return self.module.test_classes[0] if self.of_tests and self.module.test_classes else self.module.classes


@dataclass(frozen=True)
class Compilation:
    ok: bool
    diagnostics: str
    overlays: Path
    bytecode: Mapping[str, bytes] = field(default_factory=dict)
    """The compiled classes, by binary name."""
    test_homes: Mapping[str, Module] = field(default_factory=dict)
    """The module of each test class among them, which may be new."""
    attempted: tuple[str, ...] = ()
    """The files that javac was given, if it failed."""
    outputs: tuple[Output, ...] = ()
    """The result of each call of javac. A single method that was compiled by itself has none."""

    @cached_property
    def classes(self) -> Path:
        """A folder to put first on a class path. It is written on first use: most patches never need one."""

        def write(folder: Path) -> None:
            for name, content in self.bytecode.items():
                file = class_file(folder, name)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)

        return cached(self.overlays / digest(*self.bytecode.values()), write)


def class_file(folder: Path, name: str) -> Path:
    return folder / f"{name.replace('.', '/')}.class"
