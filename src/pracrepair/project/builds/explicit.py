"""Building and testing a layout that the user wrote down: javac, then JUnit's console launcher or TestNG."""

import glob
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.project.builds.class_patterns import USUAL_EXCLUDES, USUAL_INCLUDES, select_classes
from pracrepair.project.builds.isolation import isolating_runner
from pracrepair.project.builds.job import Job
from pracrepair.project.builds.jvm_arguments import leading_and_trailing
from pracrepair.project.builds.reports import read_reports
from pracrepair.project.options import ExplicitModule
from pracrepair.source.layout import Layout, Module, Patterns, ResourceRoot, TestSettings
from pracrepair.system.process import Finished
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.toolchain.jdk import COMPILER_STACK, QUICK_START, Jdk, default_jdk, write_argument_file
from pracrepair.values.records import TestResult

_CONSOLE = "org.junit.platform:junit-platform-console-standalone"
_CONSOLE_VERSION = "1.10.2"
"""For JUnit 3 and 4. A project that has the JUnit Platform gets the launcher of its own version."""


class Explicit:
    name = "javac"
    state_folders: Sequence[Path] = ()

    def __init__(self, origin: Path, modules: Sequence[ExplicitModule]) -> None:
        self._origin, self._modules = origin, modules

    def run(self, job: Job) -> Finished:
        for command in self._compilations(job) if job.compile else ():
            if (finished := job.execute(command)).status != 0 and not job.lenient:
                return finished
        job.described.touch()
        shutil.rmtree(job.folder / "reports", ignore_errors=True)
        for number, module in enumerate(self.layout(job).modules if job.test else ()):
            finished = _test(module, job, job.folder / "reports" / str(number))
            if finished.status != 0:
                return finished
        return Finished(0, "")

    def layout(self, job: Job) -> Layout:
        modules: list[Module] = []
        for written in self._modules:
            modules.append(self._module(written, job.root, modules))
        return Layout(root=job.root, tool="javac", modules=tuple(modules))

    def results(self, job: Job) -> list[TestResult]:
        return read_reports(job.folder.glob("reports/**/TEST-*.xml"))

    def failed_modules(self, finished: Finished) -> set[str]:
        return set()

    def unfinished(self, job: Job, finished: Finished) -> list[str]:
        return []  # These runners report only at their end.

    def _module(self, written: ExplicitModule, root: Path, earlier: list[Module]) -> Module:
        output = root.parent / f"{root.name}.classes" / str(len(earlier))
        classes, test_classes = output / "main", output / "test"
        [directory] = self._folders([written.directory], root)
        libraries = [path for pattern in written.class_path for path in self._expand(pattern, root)]
        needed = [*(module.classes for module in earlier), *libraries]
        to_compile = [path for pattern in written.compile_class_path for path in self._expand(pattern, root)]
        resources = self._folders(written.resource_roots, root)
        inherited = [entry for module in earlier for entry in module.tests.class_path]
        patterns = Patterns(includes=written.includes or USUAL_INCLUDES, excludes=written.excludes or USUAL_EXCLUDES)
        test_compiler_args = written.compiler_args if written.test_compiler_args is None else written.test_compiler_args
        return Module(
            name=written.name,
            directory=directory,
            jdk=default_jdk().home,
            encoding=written.encoding,
            source_roots=self._folders(written.source_roots, root),
            generated_roots=(output / "generated", *self._folders(written.generated_roots, root)),
            test_roots=self._folders(written.test_roots, root),
            classes=classes,
            test_classes=(test_classes,),
            compile_class_path=(*to_compile, *needed),
            compile_only=tuple(to_compile),
            compiler_args=written.compiler_args,
            test_compiler_args=test_compiler_args,
            tests=TestSettings(
                class_path=tuple(dict.fromkeys((test_classes, classes, *resources, *needed, *inherited))),
                jvm_args=("-ea", *written.jvm_args),
                environment=written.environment,
                directory=directory,
                classes=select_classes([test_classes], patterns.includes, patterns.excludes),
                patterns=patterns,
                isolated=written.isolate_tests,
            ),
            resources=tuple(ResourceRoot(folder=folder, output=folder) for folder in resources),
        )

    def _folders(self, names: Iterable[str], root: Path) -> tuple[Path, ...]:
        folders = {name: Path(os.path.normpath(root / name)) for name in names}
        for name, folder in folders.items():
            if not folder.is_relative_to(root) or not folder.is_dir():
                raise UsageError(f"pracrepair.toml names {name}, which is no folder inside {self._origin}. Correct it.")
        return tuple(folders.values())

    def _expand(self, pattern: str, root: Path) -> list[Path]:
        """What was not copied, such as a library outside the project, is read where it lies."""
        for base in (root, self._origin):
            if found := glob.glob(os.path.expanduser(pattern), root_dir=base, recursive=True):  # noqa: PTH111, PTH207
                return sorted(Path(os.path.normpath(base / name)) for name in found)
        raise UsageError(f"The class_path entry {pattern} in pracrepair.toml matches nothing. Correct it, or build it.")

    def _compilations(self, job: Job) -> Iterator[list[str | Path]]:
        for module in self.layout(job).modules:
            tests = _java_files(module.test_roots)
            from_processors, *generated = module.generated_roots
            main = sorted(set(_java_files((*module.source_roots, *generated))) - set(tests))
            [test_classes] = module.test_classes
            for_tests = (*module.compile_only, *module.tests.class_path)
            for files, into, class_path, generated_into, flags in (
                (main, module.classes, module.compile_class_path, from_processors, module.compiler_args),
                (tests, test_classes, for_tests, test_classes, module.test_compiler_args),
            ):
                into.mkdir(parents=True, exist_ok=True)
                generated_into.mkdir(exist_ok=True)
                arguments = [
                    *("-g", "-encoding", module.encoding, "-d", str(into), "-s", str(generated_into)),
                    *("-cp", _joined((into, *class_path)), *flags, *map(str, files)),
                ]
                if files:
                    listing = write_argument_file(job.folder / "javac.arguments", arguments, javac=Jdk(module.jdk))
                    for_its_jvm = (f"-J{flag}" for flag in (*QUICK_START, COMPILER_STACK))
                    yield [Jdk(module.jdk).program("javac"), *for_its_jvm, listing]


def _test(module: Module, job: Job, reports: Path) -> Finished:
    classes = [name for name in module.tests.classes if not job.only or name.partition("$")[0] in job.only]
    if not classes:
        return Finished(0, "")
    runner = isolating_runner if module.tests.isolated else _runner
    class_path, main_class, arguments = runner(module.tests.class_path, classes, reports)
    jdk = Jdk(module.jdk)
    leading, trailing = leading_and_trailing(job.jvm_args)
    options = [*leading, *module.tests.jvm_args, *trailing, "-cp", _joined(class_path)]
    words = [*options, main_class, *arguments]
    if jdk.version > 8:
        words = [write_argument_file(job.folder / "java.arguments", words)]
    finished = job.execute([jdk.program("java"), *words], module.tests.environment, module.tests.directory)
    if finished.status is None:
        return finished
    # A runner may exit with 1 when tests fail, and a test may exit with 0.
    return Finished(0 if any(reports.rglob("TEST-*.xml")) else 1, finished.output)


def _runner(class_path: Sequence[Path], classes: list[str], reports: Path) -> tuple[list[Path], str, list[str]]:
    """The test JVM's class path, main class and arguments."""
    jars = " ".join(entry.name for entry in class_path)
    if re.search(r"\btestng\b", jars):
        reporter = ("-usedefaultlisteners", "false", "-listener", "org.testng.reporters.JUnitReportReporter")
        return [*class_path], "org.testng.TestNG", [*reporter, "-d", str(reports), "-testclass", ",".join(classes)]
    found = re.search(r"junit-platform-(?:commons|console-standalone)-(\d[\w.-]*)\.jar", jars)
    version = found[1] if found else _CONSOLE_VERSION
    has_subcommands = [int(number) for number in re.findall(r"\d+", version)] >= [1, 10]
    arguments = [
        *(["execute"] if has_subcommands else []),
        *("--details=none", "--include-classname=.*", f"--reports-dir={reports}"),
        *(f"--select-class={name}" for name in classes),
    ]
    console = fetch_jars([f"{_CONSOLE}:{version}"], ["*:*"])
    return [*console, *class_path], "org.junit.platform.console.ConsoleLauncher", arguments


def _java_files(roots: Iterable[Path]) -> list[Path]:
    return sorted(file for root in roots for file in root.rglob("*.java") if file.name != "module-info.java")


def _joined(class_path: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, class_path))
