"""The layout of a Gradle build, from what our init script wrote down."""

import fnmatch
import graphlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from pracrepair.errors import UsageError
from pracrepair.project.builds.class_patterns import select_among
from pracrepair.source.layout import Layout, Module, Patterns, ResourceRoot, TestSettings
from pracrepair.toolchain.build_causes import ANDROID
from pracrepair.toolchain.jdk import home_of_runtime
from pracrepair.values.records import Record

Retries = Literal["none", "forgiving", "strict"]
"""Whether a task runs failing tests again, and whether one that then passes counts as passed."""

_NO_TEST_CLASSES = (r"%regex[.*\$\d.*]",)
"""Unlike Maven, Gradle runs nested classes by themselves. It leaves out those that are declared in a method."""
_NESTED = b"Lorg/junit/jupiter/api/Nested;"
_ENCLOSED = b"Lorg/junit/experimental/runners/Enclosed;"


class _Resources(Record):
    folders: list[Path]
    output: Path
    includes: tuple[str, ...]
    excludes: tuple[str, ...]

    @property
    def roots(self) -> list[ResourceRoot]:
        patterns = Patterns(includes=self.includes, excludes=self.excludes)
        return [ResourceRoot(folder=folder, output=self.output, patterns=patterns) for folder in self.folders]


class _SourceSet(Record):
    name: str
    resources: _Resources
    roots: list[Path]
    classes: Path
    outputs: list[Path]
    jar: Path | None
    class_path: list[Path]
    processor_path: list[str]
    encoding: str | None
    release: int | None
    source: str
    target: str
    arguments: list[str]
    java_home: Path

    @property
    def compiler_args(self) -> tuple[str, ...]:
        level = ["--release", str(self.release)] if self.release else ["-source", self.source, "-target", self.target]
        path = os.pathsep.join(self.processor_path)
        processors = ["-processorpath", path] if path else ["-proc:none"]
        return (*(() if "--release" in self.arguments else level), *processors, *self.arguments)


class _TestTask(Record):
    name: str
    class_folders: list[Path]
    class_path: list[Path]
    jvm_args: tuple[str, ...]
    environment: dict[str, str]
    directory: Path
    candidates: list[str]
    takes_any_class: bool
    includes: list[str]
    excludes: list[str]
    groups: tuple[str, ...]
    excluded_groups: tuple[str, ...]
    suite_files: tuple[Path, ...]
    java_home: Path | None
    retries: Retries
    fork_every: int


class _Project(Record):
    name: str
    directory: Path
    output: Path
    source_sets: list[_SourceSet]
    tests: list[_TestTask]


_Folders = Mapping[Path, list[Path]]
"""For each jar that the build makes, the folders that it is made from."""


def read_layout(root: Path, folder: Path) -> Layout:
    projects = [_Project.model_validate_json(file.read_bytes()) for file in sorted(folder.glob("project-*.json"))]
    folders = {sources.jar: sources.outputs for project in projects for sources in project.source_sets if sources.jar}
    modules = [module for project in projects for module in _modules(project, folders)]
    needs = {
        index: [other for other, earlier in enumerate(modules) if earlier.classes in module.compile_class_path]
        for index, module in enumerate(modules)
    }
    android = json.loads((folder / "android.json").read_bytes())
    if android and not any(module.source_roots for module in modules):
        raise UsageError(f"{ANDROID} This build has no other. Move the code and its tests to a `java-library` module.")
    ordered = tuple(modules[index] for index in graphlib.TopologicalSorter(needs).static_order())
    return Layout(root=root, modules=ordered, tool="Gradle", android_folders=android)


def _modules(project: _Project, folders: _Folders) -> Iterator[Module]:
    """One module for `main` with the first test task, and one without production code for each further task."""
    main = next(sources for sources in project.source_sets if sources.name == "main")
    others = [sources for sources in project.source_sets if sources is not main]
    roots = _existing(main.roots)
    generated = tuple(root for root in roots if root.is_relative_to(project.output))
    module = Module(
        name=project.name,
        directory=project.directory,
        jdk=home_of_runtime(main.java_home),
        encoding=main.encoding or "UTF-8",
        source_roots=tuple(root for root in roots if root not in generated),
        generated_roots=generated,
        classes=main.classes,
        compile_class_path=_unpacked(main.class_path, folders),
        compiler_args=main.compiler_args,
        tests=TestSettings(directory=project.directory),
        resources=tuple(root for sources in project.source_sets for root in sources.resources.roots),
    )
    if not project.tests:
        yield module
    for task in project.tests:
        own = [sources for sources in others if sources.classes in task.class_folders]
        # Fixtures and the like belong to no test task, and go with the first.
        shared = [s for s in others if not any(s.classes in t.class_folders for t in project.tests)]
        yield module.model_copy(
            update={
                "name": project.name if task is project.tests[0] else f"{project.name}:{task.name}",
                "jdk": home_of_runtime(task.java_home or main.java_home),
                "test_roots": _existing(root for sources in (*own, *shared) for root in sources.roots),
                "test_classes": tuple(task.class_folders),
                "test_compiler_args": own[0].compiler_args if own else (),
                "tests": _test_settings(task, folders),
            }
        )
        module = module.model_copy(update={"source_roots": (), "generated_roots": (), "resources": ()})


def _test_settings(task: _TestTask, folders: _Folders) -> TestSettings:
    files = (file for file in task.candidates if "-" not in file and not _runs_with_its_outer_class(task, file))
    names = sorted(select_among(files, (), _NO_TEST_CLASSES))
    wanted = [*task.includes, *(pattern.rpartition(".")[0] for pattern in task.includes)] or ["*"]
    unfiltered = task.takes_any_class and not task.includes and not task.excludes
    return TestSettings(
        class_path=_unpacked(task.class_path, folders),
        jvm_args=task.jvm_args,
        environment=task.environment,
        directory=task.directory,
        classes=tuple(name for name in names if _matches(name, wanted) and not _matches(name, task.excludes)),
        groups=task.groups,
        excluded_groups=task.excluded_groups,
        suite_files=task.suite_files,
        patterns=Patterns(includes=("**",), excludes=_NO_TEST_CLASSES) if unfiltered else None,
        isolated=task.fork_every == 1,
        order="files",
        retries=task.retries == "forgiving",
    )


def _runs_with_its_outer_class(task: _TestTask, file: str) -> bool:
    def mentions(name: str, annotation: bytes) -> bool:
        files = (folder / name for folder in task.class_folders)
        return any(found.is_file() and annotation in found.read_bytes() for found in files)

    outer, is_nested, _ = file.rpartition("$")
    return bool(is_nested) and (mentions(file, _NESTED) or mentions(f"{outer}.class", _ENCLOSED))


def _matches(name: str, patterns: list[str]) -> bool:
    """A filter that starts with a capital letter speaks of the simple name."""
    return any(
        fnmatch.fnmatchcase(name.rpartition(".")[2] if pattern[:1].isupper() else name, pattern.removesuffix(".*"))
        or fnmatch.fnmatchcase(name, pattern)
        for pattern in patterns
    )


def _unpacked(class_path: list[Path], folders: _Folders) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(part for entry in class_path for part in folders.get(entry, [entry])))


def _existing(roots: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(root for root in dict.fromkeys(roots) if root.is_dir())
