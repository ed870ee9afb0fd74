"""The layout of a Maven build, from what our extension saw the compiler and Surefire being given."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import javaproperties

from pracrepair.project.builds.class_patterns import USUAL_EXCLUDES, USUAL_INCLUDES, select_classes
from pracrepair.source.layout import Layout, Module, Patterns, ResourceRoot, TestSettings
from pracrepair.toolchain.jdk import home_of_runtime
from pracrepair.toolchain.launchers import NO_CACHES
from pracrepair.values.records import Record

_TEST_GOALS = ("test", "integration-test")
_FAILSAFE_INCLUDES = ("**/IT*.java", "**/*IT.java", "**/*ITCase.java")
_ORDERS: dict[str, Literal["names", "reversed names", "files"]] = {
    "alphabetical": "names",
    "reversealphabetical": "reversed names",
}


class _Resource(Record):
    directory: str | None
    target_path: str | None
    includes: tuple[str, ...]
    excludes: tuple[str, ...]
    filtering: bool


class _GoalRun(Record):
    """One execution of a plugin's goal."""

    goal: str
    execution: str
    jar: str
    """The name of the module's, without its ending."""
    repackaged: bool
    version: str
    module: str
    directory: Path
    output: Path
    classes: Path
    class_path: list[Path]
    compile_class_path: list[Path]
    source_roots: list[str]
    """The project's, which version 4 of the compiler plugin uses unless it is given others."""
    resources: list[_Resource]
    test_resources: list[_Resource]
    parameters: dict[str, Any]
    java_home: Path
    processor_path: list[str] | None
    arg_line: str
    user_properties: dict[str, str]

    def __getitem__(self, name: str) -> Any:
        return self.parameters.get(name)

    def items(self, name: str) -> list[str]:
        return [item for item in self[name] or () if item]

    def path(self, written: str) -> Path:
        return Path(os.path.normpath(self.directory / written))

    @property
    def skipped(self) -> bool:
        return any(self[name] for name in ("skip", "skipMain", "skipTests", "skipITs", "skipExec"))


def read_layout(root: Path, folder: Path) -> Layout:
    modules: dict[Path, list[_GoalRun]] = {}
    for file in sorted(folder.glob("step-*.json")):
        step = _GoalRun.model_validate_json(file.read_bytes())
        modules.setdefault(step.directory, []).append(step)
    folders = {jar: classes for steps in modules.values() for jar, classes in _plain_jars(steps)}
    used = {entry for steps in modules.values() for step in steps for entry in step.class_path}
    found: list[Module] = []
    for steps in modules.values():
        shaded = steps[0].repackaged and any(e.parent == steps[0].output and e.suffix == ".jar" for e in used)
        unpacked = [_unpacked(step, folders) for step in steps]
        found += _executions(_module(unpacked).model_copy(update={"repackaged": shaded}), unpacked)
    leaves_out = (folder / "without-integration-tests").exists()
    return Layout(root=root, tool="Maven", modules=tuple(found), lacks_integration_tests=leaves_out)


def _plain_jars(steps: list[_GoalRun]) -> Iterator[tuple[Path, Path]]:
    """Those of a module that hold just what it compiled, each with that folder."""
    for step in steps:
        if not step.repackaged:
            yield step.output / f"{step.jar}.jar", step.classes
        if step["testClassesDirectory"]:
            yield step.output / f"{step.jar}-tests.jar", Path(step["testClassesDirectory"])


def _unpacked(step: _GoalRun, folders: Mapping[Path, Path]) -> _GoalRun:
    """A build that goes past `test` hands on its siblings' jars, which our own compiler cannot keep up to date."""
    paths = {"class_path": step.class_path, "compile_class_path": step.compile_class_path}
    return step.model_copy(update={name: [folders.get(entry, entry) for entry in path] for name, path in paths.items()})


def _executions(module: Module, steps: list[_GoalRun]) -> Iterator[Module]:
    """The module with its first tests, and one without sources for each further execution of tests."""
    yield module
    running = {(step.goal, step.execution): step for step in steps if step.goal in _TEST_GOALS and not step.skipped}
    compiler = next((step for step in steps if step.goal == "compile"), steps[0])
    bare = {"source_roots": (), "generated_roots": (), "test_roots": (), "resources": ()}
    for step in running.values():
        tests = _test_settings(step)
        if tests != module.tests and (tests.classes or tests.suite_files):
            own = {
                "name": f"{module.name}:{step.execution}",
                "jdk": _jdk(compiler, step),
                "test_classes": (Path(step["testClassesDirectory"]),),
                "tests": tests,
            }
            yield module.model_copy(update=bare | own)


def _module(steps: list[_GoalRun]) -> Module:
    def first(goal: str) -> _GoalRun:
        fitting = [step for step in steps if step.goal == goal] or steps
        return next((step for step in fitting if not step.skipped), fitting[0])

    main, test, surefire = first("compile"), first("testCompile"), first("test")
    roots, test_roots = (_roots(steps, goal) for goal in ("compile", "testCompile"))
    generated = [root for root in roots if root.is_relative_to(main.output)]
    test_classes = surefire["testClassesDirectory"]
    # Version 4 of the compiler plugin finds its libraries by itself, and Maven lists them only for Surefire.
    class_path = main.class_path if set(main.class_path) - {main.classes} else surefire.compile_class_path
    return Module(
        name=main.module,
        directory=main.directory,
        jdk=_jdk(main, surefire),
        encoding=main["encoding"] or "UTF-8",
        source_roots=tuple(root for root in roots if root not in generated),
        generated_roots=tuple(generated),
        test_roots=tuple(test_roots),
        classes=main.classes,
        test_classes=(Path(test_classes),) if test_classes else (),
        compile_class_path=tuple(entry for entry in class_path if entry != main.classes),
        compiler_args=_compiler_args(main),
        test_compiler_args=_compiler_args(test),
        tests=_test_settings(surefire) if test_classes else TestSettings(directory=main.directory),
        resources=(
            *_resource_roots(main, surefire.resources, main.classes),
            *_resource_roots(main, surefire.test_resources if test_classes else [], Path(test_classes or "")),
        ),
    )


def _resource_roots(step: _GoalRun, resources: list[_Resource], output: Path) -> list[ResourceRoot]:
    return [
        ResourceRoot(
            folder=step.path(resource.directory),
            output=Path(os.path.normpath(output / (resource.target_path or ""))),
            patterns=Patterns(includes=resource.includes, excludes=resource.excludes),
            filtered=resource.filtering,
        )
        for resource in resources
        if resource.directory
    ]


def _roots(steps: list[_GoalRun], goal: str) -> list[Path]:
    found = []
    for step in steps:
        if step.goal == goal and not step["multiReleaseOutput"]:
            generated = step["generatedSourcesDirectory"] or step["generatedTestSourcesDirectory"]
            roots = step.items("compileSourceRoots") or step.source_roots
            found += [step.path(root) for root in (*roots, generated) if root]
    return [root for root in dict.fromkeys(found) if root.is_dir()]


def _jdk(compiler: _GoalRun, surefire: _GoalRun) -> Path:
    for program in (surefire["jvm"], compiler["fork"] and compiler["executable"]):
        if program and Path(program).is_absolute():
            return Path(program).resolve().parent.parent
    return home_of_runtime(surefire.java_home)


def _compiler_args(step: _GoalRun) -> tuple[str, ...]:
    def setting(name: str) -> Any:
        return step[f"test{name[0].upper()}{name[1:]}"] or step[name]

    level = ("--release", "release"), ("-source", "source"), ("-target", "target")
    args = [
        word
        for flag, name in (level[:1] if setting("release") else level[1:])
        if setting(name)
        for word in (flag, setting(name))
    ]
    args += [
        flag for name, flag in (("parameters", "-parameters"), ("enablePreview", "--enable-preview")) if step[name]
    ]
    if step["showWarnings"] is False and not step["failOnWarning"]:
        args.append("-nowarn")
    if step["proc"]:
        args.append(f"-proc:{step['proc']}")
    if processors := step.items("annotationProcessors"):
        args += ["-processor", ",".join(processors)]
    if step.processor_path:
        args += ["-processorpath", os.pathsep.join(step.processor_path)]
    for name, value in (setting("compilerArguments") or {}).items():
        flag = name if name.startswith("-") else f"-{name}"
        args += [f"{flag}={value}"] if value and flag.startswith("-A") else [flag, value]
    args += [setting("compilerArgument"), *(step.items("testCompilerArgs") or step.items("compilerArgs"))]
    return tuple(arg.strip() for arg in args if arg and not arg.startswith(("-J", "-g:")))


def _test_settings(step: _GoalRun) -> TestSettings:
    directory = step.path(step["workingDirectory"] or ".")
    suites = tuple(map(step.path, step.items("suiteXmlFiles")))
    patterns = _patterns(step)
    classes = select_classes([Path(step["testClassesDirectory"])], patterns.includes, patterns.excludes)
    return TestSettings(
        class_path=(*_kept_dependencies(step), *map(step.path, step.items("additionalClasspathElements"))),
        jvm_args=_jvm_args(step),
        environment={name: value or "" for name, value in (step["environmentVariables"] or {}).items()},
        directory=directory,
        classes=() if step.skipped else classes,
        patterns=None if step.skipped else patterns,
        groups=_groups(step["groups"]),
        excluded_groups=_groups(step["excludedGroups"]),
        suite_files=() if step.skipped or step["test"] else suites,
        isolated=step["reuseForks"] is False and str(step["forkCount"]) != "0",
        order=_ORDERS.get(str(step["runOrder"]).lower(), "files"),
        retries=bool(step["rerunFailingTestsCount"]) and step["failOnFlakeCount"] != 1,
    )


def _kept_dependencies(step: _GoalRun) -> list[Path]:
    excluded = [name.split(":")[:2] for name in step.items("classpathDependencyExcludes") if ":" in name]
    folders = [f"/{group.replace('.', '/')}/{artifact}/" for group, artifact in excluded]
    return [entry for entry in step.class_path if not any(folder in entry.as_posix() for folder in folders)]


def _jvm_args(step: _GoalRun) -> tuple[str, ...]:
    properties = {
        "basedir": str(step.directory),
        **(step["systemProperties"] or {}),
        **_properties_file(step),
        **(step["systemPropertyVariables"] or {}),
        **step.user_properties,
    }
    ours = (
        "maven.ext.class.path",
        "style.color",
        "argLine",
        *(flag[2:].partition("=")[0] for flag in NO_CACHES["Maven"]),
    )
    words = re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", re.sub(r"[@$]\{[^}]*\}", "", step.arg_line))
    args = (
        *(("-ea",) if step["enableAssertions"] else ()),
        *(re.sub(r""""([^"]*)"|'([^']*)'""", r"\1\2", word) for word in words),
        *(f"-D{name}={value or ''}" for name, value in properties.items() if name not in ours),
    )
    return tuple(arg.replace("${surefire.forkNumber}", "1") for arg in args)


def _properties_file(step: _GoalRun) -> dict[str, str]:
    name = step["systemPropertiesFile"]
    try:
        return javaproperties.loads(step.path(name).read_bytes()) if name else {}
    except (OSError, javaproperties.InvalidUEscapeError):
        return {}  # Surefire meets the same fault, and reports it.


def _lines(step: _GoalRun, parameter: str) -> list[str]:
    if not step[parameter] or not step.path(step[parameter]).is_file():
        return []
    lines = map(str.strip, step.path(step[parameter]).read_text(encoding="latin-1").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _patterns(step: _GoalRun) -> Patterns:
    if step["test"]:
        return Patterns(includes=(step["test"],))
    knows_plural = [int(number) for number in re.findall(r"\d+", step.version)] >= [2, 20]
    usual: Sequence[str] = USUAL_INCLUDES if knows_plural else USUAL_INCLUDES[:-1]
    if step.goal == "integration-test":
        usual = _FAILSAFE_INCLUDES
    includes = [*step.items("includes"), *_lines(step, "includesFile")]
    excludes = [*step.items("excludes"), *_lines(step, "excludesFile")]
    return Patterns(includes=tuple(includes or usual), excludes=tuple(excludes or USUAL_EXCLUDES))


def _groups(written: str | None) -> tuple[str, ...]:
    return tuple(group.strip() for group in (written or "").split(",") if group.strip())
