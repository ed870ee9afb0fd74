"""Which lines of production code each test executes."""

import logging
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from pracrepair.errors import EnvironmentFault
from pracrepair.project.project import Project
from pracrepair.source.sources import qualified_name
from pracrepair.source.test_ids import TestId
from pracrepair.system.home import digest
from pracrepair.system.progress import reporting
from pracrepair.testing.coverage.agent import CoverageAgent
from pracrepair.testing.coverage.budget import Selection, patience, select_tests
from pracrepair.testing.coverage.measurement import Measurement
from pracrepair.testing.jvm.runner import Allowance, Limits
from pracrepair.testing.observations import ORIGINAL, Conditions, Route
from pracrepair.testing.service import TestService
from pracrepair.values.records import TestReport

log = logging.getLogger(__name__)

SECONDS = 20.0
"""How much of a long suite is measured, in the baseline's own times."""

Masks = dict[str, int]
"""The lines that ran, by path. Bit N stands for line N, and bit 0 for a read of the file's static fields."""


class Coverage:
    """The lines that each test runs.

    A class's set-up is credited to each of its tests, and a file's class initializers to each test that uses it.
    """

    def __init__(self, measurement: Measurement) -> None:
        self.report = measurement.report
        self.left_out = measurement.left_out
        """Test classes that the time budget left out. Any of their tests may cover any line."""
        self.unmeasured = measurement.unmeasured
        """Classes and methods that could take no probes, each with the reason."""
        self._measurement = measurement

    def tests_covering(self, path: str, lines: Iterable[int]) -> set[str]:
        wanted = sum(1 << line for line in set(lines))
        return {test for mask, tests in self._by_path.get(path, {}).items() if mask & wanted for test in tests}

    def lines_of(self, test: str) -> dict[str, set[int]]:
        """Returns the lines that a test runs, by path. For the name of a class, the lines of all its tests."""
        chosen = (
            [test]
            if TestId.parse(test).method
            else [known for known in self._by_test if TestId.parse(known).owner == test]
        )
        masks = _union(self._by_test.get(known, {}) for known in chosen)
        return {path: set(_lines(mask)) for path, mask in masks.items() if mask > 1}

    def passing_counts(self, path: str) -> Counter[int]:
        """How many passing tests execute each line."""
        counts: Counter[int] = Counter()
        for mask, tests in self._by_path.get(path, {}).items():
            if passing := len(self.passing.intersection(tests)):
                counts.update(dict.fromkeys(_lines(mask), passing))
        return counts

    def passing_alike(self, test: str, path: str, lines: range) -> int:
        """How many passing tests execute exactly those of these lines that the test does."""
        window = (1 << lines.stop) - (1 << lines.start)
        own = self._by_test.get(test, {}).get(path, 0) & window
        alike = (tests for mask, tests in self._by_path.get(path, {}).items() if mask & window == own)
        return sum(len(self.passing.intersection(tests)) for tests in alike)

    @cached_property
    def passing(self) -> frozenset[str]:
        """The tests of which every invocation passed."""
        return self.report.passing

    @cached_property
    def _by_test(self) -> dict[str, Masks]:
        stored = self._measurement
        parts = (mask.partition(":") for mask in stored.masks)
        masks = [{stored.paths[int(file)]: int(digits, 16)} for file, _, digits in parts]
        initializers = {path: _union(masks[n] for n in numbers) for path, numbers in stored.initializers.items()}
        by_test = {}
        for test in {result.id for result in self.report.results}:
            numbers = {*stored.tests.get(test, ()), *stored.tests.get(TestId.parse(test).owner, ())}
            own = _union(masks[number] for number in numbers)
            by_test[test] = _union([own, *(initializers[path] for path in own if path in initializers)])
        return by_test

    @cached_property
    def _by_path(self) -> dict[str, dict[int, list[str]]]:
        by_path: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for test, masks in self._by_test.items():
            for path, mask in masks.items():
                by_path[path][mask].append(test)
        return dict(by_path)


def measure_coverage(service: TestService, targets: Sequence[str] = (), *, seconds: float = SECONDS) -> Coverage:
    """Run the suite with line probes, or load what such a run stored.

    Of a suite that takes longer than `seconds`, only the classes nearest to the targets run. With no targets
    given, every failing test is one. What an earlier measurement found is kept where no edit can have changed it.
    """
    project, selection = service.project, select_tests(service, targets, seconds)
    agent = CoverageAgent(project)
    version = digest(agent.version(), repr(service.results.imposed))
    key = digest(version, repr(selection), "" if selection.needed is None else str(seconds))
    file = project.scratch / "coverage" / f"{key}.json.gz"
    if file.is_file():
        return Coverage(Measurement.load(file))
    latest = project.scratch / f"latest-coverage-{version}"
    digests = _digests(project)
    earlier = _still_true(Measurement.load(latest), digests, project, targets) if latest.is_file() else None
    if selection.needed is not None:
        log.debug("Measuring what the nearest tests cover")
    else:
        nearest = f", less {len(selection.left_out)} slow or distant test classes" if selection.left_out else ""
        log.debug("Measuring what each test covers%s", nearest)
    with reporting(lambda: "Measuring what the tests cover"):
        measurement = _measure_missing(service, agent, selection, seconds, earlier)
    measurement = measurement.model_copy(update={"digests": digests})
    if selection.tests is None and not project.layout.unbuilt:
        _compare_selection(measurement.report, service.results.known())
    for note in measurement.unmeasured:
        log.debug("No coverage of %s", note)
    measurement.save(file)
    measurement.save(latest)
    return Coverage(measurement)


def _digests(project: Project) -> dict[str, str]:
    files = project.digests()
    sources = {file.path: files.get(file.path) or digest(file.data) for file in project.sources}
    others = (f"{path} {sha256}" for path, sha256 in files.items() if path not in sources and "src/" in path)
    return sources | {"": digest(*others)}


def _still_true(
    earlier: Measurement, digests: dict[str, str], project: Project, targets: Sequence[str]
) -> Measurement | None:
    """The test classes that run no file which has been edited since, apart from the targets' own."""
    edited = {path for path in earlier.digests if earlier.digests[path] != digests.get(path)}
    tests = {file.path: qualified_name(file) for file in project.sources if file.role == "test"}
    present = {TestId.parse(name).outer_class for module in project.layout.modules for name in module.tests.classes}
    edited_tests = {tests[path] for path in edited & tests.keys()}
    # Test code has no probes, so any test may run an edited helper.
    if "" in edited or not edited_tests <= earlier.classes:
        return None
    stale = earlier.classes_running(edited) | edited_tests | {TestId.parse(test).outer_class for test in targets}
    kept = earlier.only(lambda name: name in present and name not in stale, edited)
    return kept if kept.report.results else None


def _measure_missing(
    service: TestService, agent: CoverageAgent, selection: Selection, seconds: float, earlier: Measurement | None
) -> Measurement:
    project, tests = service.project, selection.tests
    if earlier and any(module.tests.suite_files for module in project.layout.modules):
        earlier = None
    if earlier:
        everything = [name for module in project.layout.modules for name in module.tests.classes]
        measured = earlier.classes
        tests = tuple(name for name in tests or everything if TestId.parse(name).outer_class not in measured)
        if not tests:
            return earlier
    allowance = None if selection.needed is None else Allowance(selection.needed, seconds)
    measurement = _measure(service, agent, tests, allowance)
    if earlier:
        measurement = measurement.with_earlier(earlier)
    left_out = set(selection.left_out)
    if allowance and allowance.left <= 0:
        left_out.update(selection.tests or ())
    return measurement.model_copy(update={"left_out": tuple(sorted(left_out - measurement.classes))})


def _compare_selection(ours: TestReport, built: TestReport) -> None:
    ran, wanted = (
        {r.id for r in report.results if TestId.parse(r.id).method and r.status != "skipped"}
        for report in (ours, built)
    )
    if ran != wanted:
        log.warning(
            "Our own JVM runs %d of the build's %d test methods, and %d others. The build has the last word.",
            len(ran & wanted),
            len(wanted),
            len(ran - wanted),
        )


def _measure(
    service: TestService, agent: CoverageAgent, tests: Sequence[str] | None, allowance: Allowance | None
) -> Measurement:
    project = service.project
    conditions = Conditions(
        Limits(project.options.timeout, patience(service.results.known().results)), allowance=allowance
    )
    # A warm JVM saves little in a long run, and one test that behaves otherwise there would cost all a second run.
    route = None if allowance and allowance.seconds < SECONDS else Route.NEW_JVM
    with tempfile.TemporaryDirectory(dir=project.scratch, ignore_cleanup_errors=True) as name:
        probe = agent.probe("lines", Path(name))
        report = service.run(tests, ORIGINAL, conditions, probe, route=route).report
        outputs = sorted(probe.output.glob("*.lines"))
        if not outputs:
            raise EnvironmentFault(
                "The coverage agent did not start in the test JVM. Check the JVM arguments that the build gives its "
                "tests, and JAVA_TOOL_OPTIONS."
            )
        numbers: dict[str, int] = {}
        found: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for kind, key, masks in _records(outputs):
            found[kind][key].update(numbers.setdefault(mask, len(numbers)) for mask in masks)
    return Measurement(
        report=report,
        paths=tuple(file.path for file in agent.files),
        masks=tuple(numbers),
        tests={test: tuple(masks) for test, masks in found["test"].items()},
        initializers={agent.files[int(file)].path: tuple(masks) for file, masks in found["initializer"].items()},
        left_out=(),
        unmeasured=tuple(found["unmeasured"]),
    )


def _records(outputs: Iterable[Path]) -> Iterator[tuple[str, str, list[str]]]:
    for output in outputs:
        with output.open(encoding="utf-8", errors="replace", newline="\n") as records:
            for record in records:
                if record.endswith("\n"):  # A killed JVM may leave half a line.
                    kind, key, masks = record.split("\t")
                    yield kind, key, masks.split()


def _union(many: Iterable[Masks]) -> Masks:
    union: Masks = {}
    for masks in many:
        for path, mask in masks.items():
            union[path] = union[path] | mask if path in union else mask
    return union


def _lines(mask: int) -> Iterator[int]:
    digits = f"{mask:b}"[::-1]
    line = 0
    while (line := digits.find("1", line + 1)) > 0:
        yield line
