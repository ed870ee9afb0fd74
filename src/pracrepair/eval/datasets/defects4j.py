"""Defects4J, through its own command. Each checkout gets an explicit layout, since few build with Maven."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from pracrepair import process
from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.eval.benchmark import Benchmark, Bug, Case
from pracrepair.eval.datasets.history import changed_java, hide_history, read_at
from pracrepair.eval.ground_truth import is_utf8
from pracrepair.project.options import ExplicitModule
from pracrepair.settings import FILE_NAME

TIME_ZONE = "America/Los_Angeles"
_RESOURCES = "built-resources"
_LAST_IN_VERSION_1_2 = {"Chart": 26, "Closure": 133, "Lang": 65, "Math": 106, "Mockito": 38, "Time": 27}


def split_of(project: str, number: int) -> str:
    """The version of Defects4J that brought a bug."""
    if number <= _LAST_IN_VERSION_1_2.get(project, 0):
        return "1.2"
    return "3.0" if project == "Collections" and number < 25 else "2.0"


class Defects4J(Benchmark):
    name = "defects4j"

    def __init__(self, data: Path | None, split: str | None) -> None:
        program = shutil.which("defects4j", path=data.resolve() / "framework" / "bin" if data else None)
        if not program:
            raise EnvironmentFault("defects4j was not found. Put it on PATH, or give its folder with --data.")
        if split not in (None, "1.2", "2.0", "3.0"):
            raise UsageError(f"Defects4J has no split {split}. Choose 1.2, 2.0 or 3.0.")
        self._program = program
        self._splits = (split,) if split else ("1.2", "2.0")

    def bugs(self) -> list[Bug]:
        bugs = (
            Bug(id=f"{project}-{number}", group=project, split=split_of(project, int(number)))
            for project in self._run("pids").split()
            for number in self._answer("query", "-p", project, "-q", "bug.id").split()
        )
        return [bug for bug in bugs if bug.split in self._splits]

    def produce(self, bug: Bug, folder: Path) -> Case:
        number, project = bug.id.rpartition("-")[2], folder / "project"
        self._run("checkout", "-p", bug.group, "-v", f"{number}b", "-w", project)
        # The checkout tags both versions. Its patch, which runs from fixed to buggy, is all that lies between them.
        buggy, fixed = (f"D4J_{bug.group}_{number}_{version}_VERSION" for version in ("BUGGY", "FIXED"))
        paths = changed_java(project, buggy, fixed)
        fix = read_at(project, fixed, paths)
        read_at(project, buggy, paths)
        self._run("compile", "-w", project)
        layout = self._layout(project).model_dump(exclude_defaults=True)
        (project / FILE_NAME).write_text(_module_table(layout), encoding="utf-8")
        tests = tuple(test.replace("::", "#") for test in self._export(project, "tests.trigger").split())
        hide_history(project)
        return Case(project=project, tests=tests, fix=fix)

    def _layout(self, project: Path) -> ExplicitModule:
        sources, tests = (self._export(project, f"dir.src.{kind}") for kind in ("classes", "tests"))
        built = [(project / self._export(project, f"dir.bin.{kind}")).resolve() for kind in ("classes", "tests")]
        entries = ((project / entry).resolve() for entry in self._export(project, "cp.test").split(os.pathsep) if entry)
        libraries = [entry for entry in entries if entry.exists() and entry not in built]
        # The class folders would hide a patch, but they also hold the resources that the build copied or made.
        (project / _RESOURCES).mkdir()
        for classes in filter(Path.is_dir, built):
            shutil.copytree(classes, project / _RESOURCES, ignore=shutil.ignore_patterns("*.class"), dirs_exist_ok=True)
        files = (file for root in (sources, tests) for file in (project / root).rglob("*.java"))
        return ExplicitModule(
            source_roots=(sources,),
            test_roots=(tests,),
            resource_roots=(_RESOURCES,),
            class_path=tuple(_relative(libraries, project.resolve())),
            encoding="UTF-8" if all(is_utf8(file.read_bytes()) for file in files) else "ISO-8859-1",
            jvm_args=(f"-Duser.timezone={TIME_ZONE}",),
            environment={"TZ": TIME_ZONE},
            includes=tuple(self._export(project, "tests.all").split()),
        )

    def _export(self, project: Path, name: str) -> str:
        return self._answer("export", "-p", name, "-w", project)

    def _answer(self, *arguments: str | Path) -> str:
        """Through a file, because the command's progress shares its output."""
        with tempfile.TemporaryDirectory() as folder:
            self._run(*arguments, "-o", Path(folder, "answer"))
            return Path(folder, "answer").read_text(encoding="utf-8").strip()

    def _run(self, *arguments: str | Path) -> str:
        finished = process.run([self._program, *arguments], timeout=3600)
        if finished.status != 0:
            raise EnvironmentFault(
                f"`defects4j {arguments[0]}` failed. Check that its init.sh has run, and that JAVA_HOME and PATH name "
                f"the JDK that it needs: 11 for version 3, 8 for version 2.\n{finished.tail()}"
            )
        return finished.output


def _relative(paths: Iterable[Path], project: Path) -> list[str]:
    return [(path.relative_to(project) if path.is_relative_to(project) else path).as_posix() for path in paths]


def _module_table(layout: dict[str, object]) -> str:
    """JSON's strings and lists are TOML's too."""
    lines = ["[[module]]"]
    for key, value in layout.items():
        pairs = {f"{key}.{name}": text for name, text in value.items()} if isinstance(value, dict) else {key: value}
        lines += (f"{name} = {json.dumps(item, ensure_ascii=False)}" for name, item in pairs.items())
    return "\n".join(lines) + "\n"
