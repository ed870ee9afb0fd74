"""The JVM that records the tests' calls and runs programs. Explorer.java is the other half."""

import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

from pracrepair.project.copy.protection import Protection
from pracrepair.project.project import Project
from pracrepair.source.layout import Module
from pracrepair.testing.jvm.channel import WORKER, Fields, Message
from pracrepair.testing.jvm.runner import Limits, Runner, RunnerResult
from pracrepair.values.records import TestResult
from pracrepair.verdict.witnesses.outcomes import ProgramRun
from pracrepair.verdict.witnesses.programs import Program, written
from pracrepair.verdict.witnesses.seeds import Recording

_GRACE_SECONDS = 10
_KEPT_VERSIONS = 6
_HEAP = "-Xmx320m"
"""The explorer's heap is small, so that an input which asks for gigabytes fails at once."""


@dataclass(frozen=True)
class LoadedVersion:
    """A version of the project's code, as it differs from the build's."""

    name: str
    classes: Mapping[str, bytes]
    """The production classes that replace the build's."""
    test_classes: Mapping[str, bytes] = field(default_factory=dict)
    """They serve only to record calls, so that no difference comes from a test's own class."""
    absent: frozenset[str] = frozenset()
    """The build's classes that this version does not have."""
    class_path: tuple[Path, ...] = ()
    """What replaces the build's class path, for a version with other libraries or resources."""
    watched: Mapping[str, bool] = field(default_factory=dict)
    """The lines of the changed methods, as `pkg.Outer:12`, and whether each is itself changed."""


class Explorer:
    """The JVM that runs generated inputs. It starts when first needed, and anew after an input that would not end."""

    def __init__(self, project: Project, secret_names: Sequence[str]) -> None:
        self._project = project
        self._secrets = ["".join(filter(str.isalnum, name.lower())) for name in secret_names]
        self._runner: tuple[Module, Runner] | None = None
        self._loaded: dict[str, None] = {}
        """The versions that the JVM has, the one used last at the end."""
        self._turn = threading.RLock()

    def record(
        self,
        module: Module,
        tests: Sequence[str],
        version: LoadedVersion,
        changed: Sequence[str],
        seconds: float,
        invented: Sequence[str] = (),
    ) -> Recording | None:
        """Records the calls that tests make, or returns None if they do not end in time.

        `changed` names methods as `Area.members` does. Calls of the `invented` ones are also made up.
        """
        classes = {**version.classes, **version.test_classes}
        run = self._run_tests(module, tests, classes, {"changed": changed, "invent": invented}, seconds)
        reply = run.last_message
        if not reply or (not run.reusable and not reply.texts("step")):
            return None
        return Recording(reply.texts("step"), reply.texts("enum"))

    def test(
        self, module: Module, owner: str, added: Mapping[str, bytes], version: LoadedVersion, seconds: float
    ) -> list[TestResult]:
        """Runs a new test class on a version, in a class loader that no input has used."""
        return self._run_tests(module, [owner], {**version.classes, **added}, _path_of(version), seconds).results

    def run(
        self, module: Module, programs: Sequence[Program], version: LoadedVersion, each: float, deadline: float
    ) -> dict[Program, ProgramRun]:
        """Runs as many programs as there is time for. `each` is the processor time for one, in seconds."""
        runs: dict[Program, ProgramRun] = {}
        left = list(dict.fromkeys(programs))
        while left and (total := deadline - time.monotonic()) > 0:
            request = {"program": map(written, left), "each": [str(each)], "total": [str(total)]}
            reply = self._ask(module, version, {**request, "line": version.watched}, total + 10 * each)
            outcomes = reply.texts("outcome") if reply else []
            if not outcomes:
                break
            for program, outcome in zip(left, outcomes, strict=False):
                digits, _, lines = outcome.partition("\n")
                visited = frozenset(compress(version.watched, map(int, digits))) if lines else frozenset()
                runs[program] = ProgramRun(program, lines or outcome, visited)
            left = left[len(outcomes) :]
        return runs

    def spell(
        self, module: Module, programs: Sequence[Program], version: LoadedVersion, package: str
    ) -> tuple[list[str], list[str]]:
        """Returns each program as lines of Java, and the imports.

        A program is empty if the package cannot name its classes.
        """
        reply = self._ask(module, version, {"program": map(written, programs), "package": [package]}, 0)
        return (reply.texts("source"), reply.texts("import")) if reply else ([""] * len(programs), [])

    def close(self) -> None:
        runner, self._runner = self._runner, None
        self._loaded.clear()
        if runner:
            runner[1].jvm.close()

    def _run_tests(
        self, module: Module, tests: Sequence[str], classes: Mapping[str, bytes], request: Fields, seconds: float
    ) -> RunnerResult:
        with self._turn:
            run = None
            try:
                run = self._for(module).run(tests, Limits(total=seconds), classes=classes, request=request)
            finally:
                if not run or not run.reusable:
                    self.close()
            return run

    def _ask(self, module: Module, version: LoadedVersion, request: Fields, seconds: float) -> Message | None:
        with self._turn:
            runner, reply = self._for(module), None
            try:
                with self._project.running_tests():
                    runner.jvm.send({**request, **self._naming(version)})
                    reply = runner.jvm.receive(seconds + _GRACE_SECONDS)
            except TimeoutError:
                return None
            finally:
                if not reply or "spent" in reply:
                    self.close()
            return reply

    def _naming(self, version: LoadedVersion) -> Fields:
        classes = {} if version.name in self._loaded else version.classes
        self._loaded[version.name] = self._loaded.pop(version.name, None)
        forgotten = list(self._loaded)[:-_KEPT_VERSIONS]
        for name in forgotten:
            del self._loaded[name]
        naming: Fields = {"version": [version.name], "forget": forgotten, **_path_of(version)}
        return {**naming, "class": classes.keys(), "bytecode": classes.values()}

    def _for(self, module: Module) -> Runner:
        if not self._runner or self._runner[0] != module:
            self.close()
            setup: Fields = {"testFolder": module.test_classes, "secret": filter(None, self._secrets)}
            runner = Runner(self._project, module, warm=True, jvm_args=[_HEAP, *self._guard()], setup=setup)
            self._runner = module, runner
            runner.set_up()
        return self._runner[1]

    def _guard(self) -> list[str]:
        """Returns the JVM's arguments for the guard.

        Generated inputs are ours, so they are guarded even where the user's tests are not.
        """
        project = self._project
        if project.protection and not project.options.confine:
            return []
        own = project.scratch / "explorer"
        return Protection(own, (), confined=True).guarding([own, project.root])


def _path_of(version: LoadedVersion) -> Fields:
    return {"reloaded": version.class_path, "hidden": WORKER.class_path()} if version.class_path else {}
