"""Starting the JVM that compares a patch with the developers' fix, and reading its result."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from pracrepair.errors import EditRejected, EnvironmentFault
from pracrepair.source.patching import changed_methods, is_all_java
from pracrepair.source.sources import Sources
from pracrepair.system import process
from pracrepair.toolchain.agent import ASM
from pracrepair.toolchain.java_tool import JavaTool
from pracrepair.toolchain.jdk import Jdk, tool_jdk, write_argument_file
from pracrepair.values.records import Changes, Record
from pracrepair.workspace.workspace import Workspace

JQWIK = ("net.jqwik:jqwik-api:1.9.3", "net.jqwik:jqwik-engine:1.9.3")
JUDGE = JavaTool("judge", Path(__file__).with_name("java"), libraries=(*ASM, *JQWIK), release=17)

PROGRAMS = 30_000
SECONDS = 30
_PROGRAMS_FOR_EACH_THAT_MUST_REACH = 30


class Comparison(Record):
    outcome: Literal["agrees", "differs", "unreached"]
    """`unreached`: no program tells the patch from the fix, but few ran the change or none tells the original apart."""
    programs: int = 0
    reached: int = 0
    """The number of programs that ran a changed method."""
    difference: str = ""
    """A program that tells the versions apart, and what it gave with each."""

    def __str__(self) -> str:
        return f"{self.outcome}: {self.reached} of {self.programs} programs reach the change\n{self.difference}".strip()


def compare_with_fix(
    workspace: Workspace,
    tests: Sequence[str],
    fix: Changes,
    patch: Changes,
    *,
    programs: int = PROGRAMS,
    seconds: int = SECONDS,
) -> Comparison:
    """`tests` are the triggering ones, whose calls and constants the programs start from. The workspace is built."""
    if not is_all_java(fix) or not is_all_java(patch):
        return Comparison(outcome="unreached")
    project = workspace.project
    modules = project.layout.modules
    module = next(filter(None, map(project.layout.module_of, fix)), modules[0])
    classes = [own.classes for own in modules]
    subject: dict[str, Sequence[object]] = {
        "fix": [_compiled(workspace, fix)],
        "patch": [_compiled(workspace, patch)],
        "classes": classes,
        "library": [entry for entry in module.tests.class_path if entry not in (*classes, *module.test_classes)],
        "tests": module.test_classes,
        "test": tests,
        "changed": sorted({*_changed(project.sources, fix), *_changed(project.sources, patch)}),
        "programs": [programs],
        "seconds": [seconds],
    }
    with project.running_tests(), tempfile.TemporaryDirectory(dir=project.scratch) as scratch:
        given, result = Path(scratch, "subject"), Path(scratch, "result")
        given.write_text("".join(f"{key} {value}\n" for key in subject for value in subject[key]), encoding="utf-8")
        surroundings = project.surroundings(module, patched=True)
        own = ["-Xmx1g", "-XX:+UseSerialGC", "-cp", os.pathsep.join(map(str, JUDGE.class_path()))]
        arguments = write_argument_file(Path(scratch, "arguments"), [*surroundings.jvm_args, *own])
        java = tool_jdk(max(17, Jdk(module.jdk).version)).program("java")
        command: process.Command = [*surroundings.prefix, java, arguments, "pracrepair.judge.Judge", given, result]
        finished = process.run(command, cwd=Path(scratch), timeout=10 * seconds + 300)
        if not result.is_file():
            raise EnvironmentFault(f"The comparison with the developers' fix ended early.\n{finished.tail()}")
        return _read(result.read_bytes().decode("utf-8", "replace"), programs // _PROGRAMS_FOR_EACH_THAT_MUST_REACH)


def _compiled(workspace: Workspace, changes: Changes) -> Path:
    compilation = workspace.service.compile(changes)
    if not compilation.ok:
        raise EditRejected(f"Cannot compare a change that does not compile:\n{compilation.diagnostics}")
    return compilation.classes


def _changed(sources: Sources, changes: Changes) -> Iterator[str]:
    """Yields the changed methods as bytecode names them.

    A file with no changed method stands for all of its classes.
    """
    methods = changed_methods(sources, changes)
    for method in methods:
        yield f"{method.owner}#{'<init>' if 'constructor' in method.node.type else method.name}"
    for path in (changes.keys() & sources.files.keys()) - {m.path for m in methods if m.name != "<clinit>"}:
        yield from (f"{declared.owner}#" for declared in sources[path].outline.types)


def _read(result: str, enough: int) -> Comparison:
    counts, _, difference = result.partition("\n")
    programs, reached, separates = counts.split()
    is_telling = separates == "true" and int(reached) >= enough
    return Comparison(
        outcome="differs" if difference else "agrees" if is_telling else "unreached",
        programs=int(programs),
        reached=int(reached),
        difference=difference,
    )
