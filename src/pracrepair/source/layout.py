"""What the build tool says about a project. Every path is absolute; the project's own are in the working copy."""

import codecs
import re
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from pracrepair.errors import UsageError
from pracrepair.values.records import Record

_ENCODINGS = {"windows-31j": "MS932", "x-windows-949": "MS949", "windows-949": "MS949", "x-windows-950": "MS950"}
"""Java's names that Python lacks, and names for the same encodings that both know."""
_OF_TESTS = re.compile(r"tests?|it|test[A-Z_-]\w*|\w*[a-z]Tests?|\w+[_-]tests?")


class Patterns(Record):
    """Ant patterns, as Maven and Gradle choose files by them."""

    includes: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()


class ResourceRoot(Record):
    """A folder whose files the build copies to `output`."""

    folder: Path
    output: Path
    patterns: Patterns = Patterns()
    filtered: bool = False
    """Whether the build fills in placeholders as it copies the resources."""


class TestSettings(Record):
    """How the build starts its test JVM and which tests it runs."""

    __test__ = False

    class_path: tuple[Path, ...] = ()
    """The tests' class path in the build's order, with this module's and its siblings' class folders."""
    jvm_args: tuple[str, ...] = ()
    """The test JVM's arguments, with system properties and `-ea`, and placeholders resolved."""
    environment: dict[str, str] = Field(default_factory=dict)
    directory: Path
    classes: tuple[str, ...] = ()
    """Binary names of the classes that the includes and excludes select. Some may hold no test."""
    groups: tuple[str, ...] = ()
    """JUnit 4 categories, JUnit 5 tag expressions or TestNG groups."""
    excluded_groups: tuple[str, ...] = ()
    suite_files: tuple[Path, ...] = ()
    patterns: Patterns | None = None
    """What selected `classes`, if a new class can be judged by that alone."""
    isolated: bool = False
    """Whether each test class gets a class loader of its own, and so meets no static state of another."""
    order: Literal["names", "reversed names", "files"] = "names"
    """The order in which the build runs the classes. `files` is the one in which the file system lists them."""
    retries: bool = False
    """Whether the build runs a failing test again, and counts it as passed if it then passes."""


class Module(Record):
    name: str
    directory: Path
    jdk: Path
    """The home of the JDK that compiles and tests this module."""
    encoding: str = "UTF-8"
    source_roots: tuple[Path, ...] = ()
    """Handwritten production code: all that a patch may change."""
    generated_roots: tuple[Path, ...] = ()
    test_roots: tuple[Path, ...] = ()
    classes: Path
    test_classes: tuple[Path, ...] = ()
    compile_class_path: tuple[Path, ...] = ()
    """The class path for compiling the module, without its own `classes`."""
    compile_only: tuple[Path, ...] = ()
    """Libraries that come before `tests.class_path` when the tests are compiled."""
    compiler_args: tuple[str, ...] = ()
    """Language level, processors and the user's flags; no class path, encoding, debug or output option."""
    test_compiler_args: tuple[str, ...] = ()
    tests: TestSettings
    resources: tuple[ResourceRoot, ...] = ()
    repackaged: bool = False
    """Whether other modules get its classes from a jar that the build rewrites, as by shading."""

    @field_validator("encoding")
    @classmethod
    def _readable(cls, name: str) -> str:
        name = _ENCODINGS.get(name.lower(), name)
        try:
            codecs.lookup(name)
        except LookupError:
            raise UsageError(f"Cannot read sources in the encoding {name}. Declare it by another name.") from None
        return name


class Layout(Record):
    root: Path
    modules: tuple[Module, ...]
    """The modules in build order, each with a name of its own."""
    tool: Literal["Maven", "Gradle", "javac"] | None = None
    android_folders: tuple[Path, ...] = ()
    """The parts of a Gradle build that are for Android, and so are no modules."""
    unbuilt: tuple[Path, ...] = ()
    """The folders of modules that were left out, as the tests at hand do not need them."""
    lacks_integration_tests: bool = False
    """Whether Failsafe has tests that the build does not run for us."""

    @field_validator("modules")
    @classmethod
    def _named_apart(cls, modules: tuple[Module, ...]) -> tuple[Module, ...]:
        """Test JVMs are kept by the module's name. Two Maven groups may have the same artifact, and a table none."""
        named: dict[str, Module] = {}
        for module in modules:
            name, number = module.name, 1
            while name in named:
                number += 1
                name = f"{module.name} ({number})"
            named[name] = module.model_copy(update={"name": name})
        return tuple(named.values())

    def module_of(self, path: str) -> Module | None:
        """The module that compiles a source file."""
        file = self.root / path
        for module in self.modules:
            if any(map(file.is_relative_to, (*module.source_roots, *module.generated_roots, *module.test_roots))):
                return module
        return None

    def is_production_code(self, path: str) -> bool:
        """Whether a Java file at this path would be handwritten, and no test."""
        module = self.module_of(path)
        within = (self.root / path).is_relative_to
        return module is not None and not any(map(within, module.test_roots + module.generated_roots))

    def is_resource(self, path: str) -> bool:
        """Whether a file at this path would be a part of the production code that is not Java."""
        file = self.root / path
        for module in self.modules:
            for folder in (module.directory / "src" / "main", *(root.folder for root in module.resources)):
                if file.is_relative_to(folder) and _is_for_production(folder, module.directory):
                    return file.suffix != ".java"
        return False


def _is_for_production(folder: Path, module: Path) -> bool:
    """Whether a folder holds production resources.

    A build may take resources from the module's own folder, where its build file lies too.
    """
    is_below = folder != module and folder.is_relative_to(module)
    return is_below and not any(map(_OF_TESTS.fullmatch, folder.relative_to(module).parts))
