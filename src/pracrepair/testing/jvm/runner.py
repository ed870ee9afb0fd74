"""A JVM that runs one module's tests as its build would."""

import logging
import math
import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pracrepair.project.project import Project
from pracrepair.source.layout import Layout, Module
from pracrepair.source.test_ids import TestId
from pracrepair.testing.jvm.channel import WORKER, Fields, Jvm, Message
from pracrepair.testing.jvm.frameworks import find_frameworks
from pracrepair.testing.jvm.reach import Reach, sees_into_libraries
from pracrepair.toolchain.agent import BOOT, for_later_agents
from pracrepair.toolchain.jdk import QUICK_START, Jdk
from pracrepair.values.records import TestResult

log = logging.getLogger(__name__)

_GRACE_SECONDS = 10
"""The JVM keeps its own time. We step in only if it is too far gone for that."""
_LAST_CLASS_SECONDS = 1
"""How long past an allowance a class may go on. A new JVM would cost as much."""
_WARM_FLAGS = ("-Xms48m", "-Xmx768m", "-XX:-OmitStackTraceInFastThrow")
_JACOCO = re.compile(r"-javaagent:[^=]*jacoco")
"""It adds a member to each class as it loads, and the JVM then refuses new bodies that come without that."""


@dataclass(frozen=True)
class Limits:
    """The time limits of a run of tests, in seconds."""

    total: float = 600
    each: float = 1e9
    """The limit for one test, or for one class's setup."""
    computing: float = 1e9
    """The same limit as `each`, but in processor time."""


@dataclass
class RunnerResult:
    results: list[TestResult] = field(default_factory=list)
    aborted: bool = False
    """The last result ended the run before its time."""
    outer_class: str = ""
    """The selected class that was running last."""
    reusable: bool = False
    kept: bool = False
    """Whether the tests ran in an application that an earlier run had started."""
    refused: bool = False
    """Whether nothing ran, because the JVM's application cannot serve this version or probe."""
    reach: Reach = field(default_factory=Reach)
    last_message: Message | None = None


@dataclass
class Allowance:
    """A time for the test classes that are not `needed`, from when the first of them starts. It may span JVMs."""

    needed: Collection[str]
    seconds: float
    began: float | None = None

    @property
    def left(self) -> float:
        return math.inf if self.began is None else self.began + self.seconds - time.monotonic()

    def note(self, test: str) -> None:
        if self.began is None and TestId.parse(test).outer_class not in self.needed:
            self.began = time.monotonic()


class Runner:
    """A JVM that runs tests.

    A warm one serves many runs, each in a fresh class loader or in the application that it keeps.
    Any other serves one, on the real class path.
    """

    def __init__(
        self,
        project: Project,
        module: Module,
        *,
        warm: bool,
        keeps: bool = False,
        protected: bool = True,
        overlay: Path | None = None,
        jvm_args: Sequence[str] = (),
        setup: Fields | None = None,
    ) -> None:
        """Starts the JVM. One that is not `protected` may run only the user's own code.

        A warm one that `keeps` holds on to Spring's contexts, if the tests have any.
        """
        settings = module.tests
        frameworks = find_frameworks(settings.class_path)
        whole_path = [*([overlay] if overlay else []), *frameworks.class_path]
        self._setup: dict[str, Iterable[str | bytes | Path]] = {
            **(setup or {}),
            "path": whole_path,
            "framework": frameworks.drivers,
            "testClass": settings.classes,
            "group": settings.groups,
            "excludedGroup": settings.excluded_groups,
            "suiteFile": settings.suite_files,
        }
        if warm:
            self._setup["reloaded"] = [entry for entry in whole_path if entry not in frameworks.lasting]
            own = (project.root, *(entry for entry in whole_path if entry.suffix != ".jar"))
            self._setup["own"] = {*own, *(folder.resolve() for folder in own)}
        if warm or overlay:
            self._setup["hidden"] = WORKER.class_path()
            jvm_args = [*jvm_args, *for_later_agents()]
        if warm and sees_into_libraries(module):
            self._setup["watchesLibraries"] = [""]
        if warm and settings.isolated:
            self._setup["isolated"] = [""]
        own_args = list(settings.jvm_args)
        if keeps and frameworks.has_contexts and not settings.isolated:
            self._setup |= {"keeps": [""], "scratch": [project.scratch]}
            own_args = [argument for argument in own_args if not _JACOCO.match(argument)]
        self.stale: set[str] = set()
        """The classes that have changed on disk since the last run."""
        self._project, self._directory = project, settings.directory
        with project.running_tests():
            around = project.surroundings(module, patched=protected)
            self._runs_changed_code = around.runs_changed_code
            self.jvm = Jvm(
                project,
                Jdk(module.jdk),
                "pracrepair.worker.runner.TestServer",
                [*(frameworks.lasting if warm else whole_path), WORKER.jar(), BOOT.jar()],
                _options([*around.jvm_args, *jvm_args, *own_args], _WARM_FLAGS if warm else ()),
                settings.directory,
                settings.environment,
                lambda command: [*around.prefix, *command],
            )
            self._directory_id = self._directory.stat().st_ino

    def set_up(self) -> None:
        """The JVM needs this before any request."""
        if self._setup:
            self.jvm.send(self._setup)
            self._setup = {}

    def run(
        self,
        tests: Sequence[str] | None,
        limits: Limits,
        *,
        classes: Mapping[str, bytes] | None = None,
        skip: Collection[str] = (),
        decisive: Collection[str] = (),
        allowance: Allowance | None = None,
        on_result: Callable[[TestResult], object] | None = None,
        request: Fields | None = None,
    ) -> RunnerResult:
        """Run the tests, or all. No further class is started once a decisive test has failed.

        Nor is one once the allowance is spent. A class that then goes on for long ends the JVM, and has no results.
        """
        self.set_up()
        classes = classes or {}
        seconds = {name: [str(value)] for name, value in vars(limits).items()}
        selection = {"test": tests or (), "skip": skip, "decisive": decisive, "stale": self.stale, **(request or {})}
        if allowance:
            selection |= {"needed": allowance.needed, "allowance": [str(min(allowance.seconds, allowance.left))]}
        self.stale = set()
        patience = min(limits.total, limits.each) + _GRACE_SECONDS
        with self._project.running_tests():
            self._require_servers_allowed()
            self.jvm.send({**selection, **seconds, "class": classes.keys(), "bytecode": classes.values()})
            run = self._listen(patience, tests[0] if tests else "", allowance or Allowance((), math.inf), on_result)
        self._require_servers_allowed()  # Tests that had not run before may have been refused.
        if self._project.protection:
            self._project.protection.warn_of_refusal()
        if self._directory.stat().st_ino != self._directory_id:
            run.reusable = False  # A test deleted it, and the one restored in its place is not this JVM's.
        return run

    def _require_servers_allowed(self) -> None:
        if self._runs_changed_code:
            self._project.servers.require_allowed()

    def _listen(
        self, patience: float, first: str, allowance: Allowance, on_result: Callable[[TestResult], object] | None
    ) -> RunnerResult:
        run = RunnerResult()
        running = {"id": first, "case": ""}
        try:
            while message := self.jvm.receive(min(patience, allowance.left + _LAST_CLASS_SECONDS)):
                if "running" in message:
                    running = {"id": message.text("running"), "case": message.text("case")}
                    run.outer_class = message.text("outer")
                    allowance.note(running["id"])
                elif "id" in message:
                    run.results.append(_result(message))
                    if on_result:
                        on_result(run.results[-1])
                elif "aborted" in message:
                    run.aborted = True
                else:
                    run.reusable = "spent" not in message
                    run.kept, run.refused = "kept" in message, "refused" in message
                    if reason := message.text("spent"):
                        log.debug("The application starts anew: %s", reason)
                    run.reach = Reach.read(message)
                    run.last_message = message
                    return run
                if allowance.left <= -_LAST_CLASS_SECONDS:
                    raise TimeoutError
            printed = self.jvm.output_tail()
            ending = {"status": "crashed", "message": f"The JVM ended with status {self.jvm.child.wait(0)}\n{printed}"}
        except TimeoutError:
            if allowance.left <= -_LAST_CLASS_SECONDS:
                unfinished = TestId.parse(running["id"]).outer_class
                self.jvm.child.kill()
                return RunnerResult([r for r in run.results if TestId.parse(r.id).outer_class != unfinished])
            ending = {"status": "timeout", "message": "The JVM stopped answering"}
        if not run.aborted:
            run.results.append(TestResult.model_validate(running | ending))
            run.aborted = True
        return run


def tests_by_module(
    layout: Layout, tests: Sequence[str], compiled: Mapping[str, Module]
) -> list[tuple[Module, list[str]]]:
    """The modules that hold these tests, in the order in which they are first needed.

    Tests that neither the build nor we have compiled are left out.
    """
    homes = {name: [module] for name, module in compiled.items()}
    found: dict[str, tuple[Module, list[str]]] = {}
    for test in tests:
        name = TestId.parse(test).owner
        if name not in homes:
            homes[name] = _homes_of(layout, name)
        for module in homes[name]:
            found.setdefault(module.name, (module, []))[1].append(test)
    return list(found.values())


def _homes_of(layout: Layout, name: str) -> list[Module]:
    """Returns the modules that run a test class.

    Several executions of tests may share a folder of classes, each with its own choice of them.
    """
    file = name.replace(".", "/") + ".class"
    holding = [m for m in layout.modules if any((folder / file).is_file() for folder in m.test_classes)]
    choosing = [m for m in holding if name in m.tests.classes or TestId(name).outer_class in m.tests.classes]
    return choosing or holding[:1]


def _result(message: Message) -> TestResult:
    return TestResult.model_validate({name: message.text(name) for name in list(message.values)})


def _options(own: Sequence[str], defaults: Sequence[str]) -> list[str]:
    """The project's options win, and the JVM refuses two collectors or a first heap above the largest."""
    ours = [*QUICK_START, *defaults]
    for kind in (r"-XX:\+Use\w+GC", r"-Xm[sx].*"):
        if any(re.fullmatch(kind, option) for option in own):
            ours = [option for option in ours if not re.fullmatch(kind, option)]
    return [*ours, *own]
