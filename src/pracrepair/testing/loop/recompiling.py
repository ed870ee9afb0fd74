"""The class files that a build would make after edits to Java, from our own warm compiler."""

import glob
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pracrepair.errors import DoesNotCompile
from pracrepair.project.builds.class_patterns import select_among
from pracrepair.project.project import Project
from pracrepair.source.layout import Layout, Module
from pracrepair.source.sources import SourceFile
from pracrepair.testing.jvm.compilation import Compilation, Output, class_file
from pracrepair.testing.loop.edit_kinds import NeedsBuild
from pracrepair.testing.service import TestService

_OTHER_LANGUAGES = (".kt", ".groovy", ".scala")


@dataclass
class Recompiled:
    layout: Layout
    """With the test classes that came or went."""
    outputs: tuple[Output, ...] = ()
    files: dict[Path, bytes | None] = field(default_factory=dict)
    """Each class file's new content, or None for one that is gone."""
    names: set[str] = field(default_factory=set)
    """Of all those classes."""
    gone: set[str] = field(default_factory=set)
    reproduced: set[str] = field(default_factory=set)
    """The sources of which we now know that our compiler treats them as the build does."""


def recompile(service: TestService, edited: Mapping[str, bytes | None], reproduced: Collection[str]) -> Recompiled:
    """Raises NeedsBuild, or UsageError if the edits do not compile."""
    project = service.project
    made = Recompiled(project.layout)
    if not edited:
        return made
    changes = {path: data for path, data in edited.items() if data is not None}
    compilation = service.compile_edits(changes, edited.keys() - changes.keys())
    paths = {*edited, *compilation.attempted, *(path for output in compilation.outputs for path in output.paths)}
    old = [project.sources[path] for path in sorted(paths) if path in project.sources.files]
    _require_same_as_the_build(service, [file for file in old if file.path not in reproduced])
    _require_no_other_tool(project, compilation, has_deletions=len(changes) < len(edited))
    if not compilation.ok:
        raise DoesNotCompile(f"The project does not compile.\n{compilation.diagnostics}")
    before = {file: name for source in old for file, name in _class_files(project, source).items()}
    after = {class_file(output.folder, name): name for output in compilation.outputs for name in output.bytecode}
    made.outputs, made.reproduced = compilation.outputs, paths
    made.names = {*before.values(), *after.values()}
    made.gone = {name for file, name in before.items() if file not in after}
    made.files = dict.fromkeys(before)
    for output in compilation.outputs:
        made.files |= {class_file(output.folder, name): code for name, code in output.bytecode.items()}
    modules = (_with_test_classes(module, before, after) for module in project.layout.modules)
    made.layout = project.layout.model_copy(update={"modules": tuple(modules)})
    return made


def _require_same_as_the_build(service: TestService, files: list[SourceFile]) -> None:
    """A build may weave classes, or have them generated. We replace only those that we can make ourselves."""
    if not files:
        return
    unedited = service.compile({}, also=[file.path for file in files])
    if not unedited.ok:
        raise NeedsBuild(f"only the build can compile {Path(unedited.attempted[0]).name}")
    for output in unedited.outputs:
        if output.generated:
            raise NeedsBuild("an annotation processor writes files for the edited code")
        for name, code in output.bytecode.items():
            file = class_file(output.folder, name)
            if not file.is_file() or file.read_bytes() != code:
                raise NeedsBuild(f"the build does more with {name} than compile it")


def _require_no_other_tool(project: Project, compilation: Compilation, *, has_deletions: bool) -> None:
    for output in compilation.outputs:
        if output.generated:
            raise NeedsBuild("an annotation processor writes files for the edited code")
        if not output.folder.is_dir():
            raise NeedsBuild("a module has its first class")
    changes_api = has_deletions or any(output.changed_words for output in compilation.outputs)
    if changes_api and any(path.endswith(_OTHER_LANGUAGES) and "src/" in path for path in project.digests()):
        raise NeedsBuild("code in another language may depend on the edit")
    if has_deletions and any(file.path.endswith("module-info.java") for file in project.sources):
        raise NeedsBuild("a module's descriptor may name the deleted code")


def _class_files(project: Project, source: SourceFile) -> dict[Path, str]:
    """Those that the build has made of it, with their binary names."""
    module = project.layout.module_of(source.path)
    assert module
    found = {}
    for folder in module.test_classes if source.role == "test" else [module.classes]:
        for name in {declared.owner.partition("$")[0] for declared in source.outline.types}:
            outer = class_file(folder, name)
            package = name.removesuffix(outer.stem)
            for file in (outer, *outer.parent.glob(f"{glob.escape(outer.stem)}$*.class")):
                if file.is_file():
                    found[file] = package + file.stem
    return found


def _with_test_classes(module: Module, before: Mapping[Path, str], after: Mapping[Path, str]) -> Module:
    def own(files: Collection[Path]) -> list[str]:
        inside = ((file, folder) for file in files for folder in module.test_classes if file.is_relative_to(folder))
        return [file.relative_to(folder).as_posix() for file, folder in inside]

    came, went = own(after.keys() - before.keys()), own(before.keys() - after.keys())
    if not came and not went:
        return module
    patterns = module.tests.patterns
    if not patterns and not all(re.search(r"\$\d", file) for file in came):
        raise NeedsBuild("only the build knows whether it runs a new test class")
    selected = select_among(came, patterns.includes, patterns.excludes) if patterns else ()
    classes = {*module.tests.classes, *selected} - set(select_among(went, (), ()))
    return module.model_copy(update={"tests": module.tests.model_copy(update={"classes": tuple(sorted(classes))})})
