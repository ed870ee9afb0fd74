"""Which lines of production code each test executes."""

import gzip
import logging
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from pracrepair.errors import EnvironmentFault
from pracrepair.home import digest, write_whole
from pracrepair.instrumentation.coverage.agent import CoverageAgent
from pracrepair.instrumentation.coverage.budget import Selection, patience, select_tests
from pracrepair.instrumentation.jvm.fresh_jvm import run_fresh
from pracrepair.progress import reporting
from pracrepair.project.project import Project
from pracrepair.records import Record, TestReport
from pracrepair.source.test_ids import TestId

log = logging.getLogger(__name__)

SECONDS = 20.0
"""How much of a long suite is measured, in the baseline's own times."""

Masks = dict[str, int]
"""By path. Bit N stands for line N, and bit 0 for a read of the file's static fields."""


class Measurement(Record):
    """What is stored. A mask is written as `file number:hexadecimal`, and each different one only once."""

    report: TestReport
    paths: tuple[str, ...]
    masks: tuple[str, ...]
    tests: dict[str, tuple[int, ...]]
    initializers: dict[str, tuple[int, ...]]
    left_out: tuple[str, ...]
    unmeasured: tuple[str, ...]


class Coverage:
    """A class's set-up is credited to each of its tests, and a file's class initializers to each test that uses it."""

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
        """For the name of a class, the lines of all its tests."""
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


def measure_coverage(project: Project, targets: Sequence[str] = (), *, seconds: float = SECONDS) -> Coverage:
    """Run the suite with line probes, or load what such a run stored.

    Of a suite that takes longer than `seconds`, only the classes nearest to the targets run. With no targets
    given, every failing test is one.
    """
    selection = select_tests(project, targets, seconds)
    agent = CoverageAgent(project)
    file = project.scratch / "coverage" / f"{digest(agent.version(), repr(selection))}.json.gz"
    if file.is_file():
        return Coverage(Measurement.model_validate_json(gzip.decompress(file.read_bytes())))
    nearest = f", less {len(selection.left_out)} slow or distant test classes" if selection.left_out else ""
    log.info("Measuring what each test covers%s", nearest)
    with reporting(lambda: "Still measuring what each test covers"):
        measurement = _measure(project, agent, selection)
    if selection.tests is None:
        _compare_selection(measurement.report, project.baseline())
    for note in measurement.unmeasured:
        log.info("No coverage of %s", note)
    write_whole(file, gzip.compress(measurement.model_dump_json().encode(), compresslevel=3))
    return Coverage(measurement)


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


def _measure(project: Project, agent: CoverageAgent, selection: Selection) -> Measurement:
    with tempfile.TemporaryDirectory(dir=project.scratch, ignore_cleanup_errors=True) as name:
        folder = Path(name)
        arguments = agent.jvm_args("lines", folder)
        each = patience(project.baseline().results)
        report = run_fresh(
            project, selection.tests, jvm_args=arguments, timeout=project.options.timeout, test_timeout=each
        )
        outputs = sorted(folder.glob("*.lines"))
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
        left_out=selection.left_out,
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
