"""Runs of one test under conditions, and what counts as a change in its outcome."""

import logging
import math
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path

from pathspec import GitIgnoreSpec

from pracrepair.diagnosis.reproduction.notes import Notes
from pracrepair.diagnosis.reproduction.places import Places, Side
from pracrepair.instrumentation.conditions import Topic, Watch
from pracrepair.source.layout import Module
from pracrepair.source.test_ids import TestId
from pracrepair.testing.jvm.runner import Limits, tests_by_module
from pracrepair.testing.observations import Conditions, Route, Version
from pracrepair.testing.service import TestService
from pracrepair.testing.symptom import is_same_failure
from pracrepair.values.conditions import Kind, Under
from pracrepair.values.records import FailedRun, TestResult

log = logging.getLogger(__name__)

ALONE = Under()
HANG_SECONDS = 3
"""The least time after which a test counts as hanging."""
TIGHT_MILLIS = 500
"""A time limit above this is generous: no delay is long enough to trip it."""

_BY_CHANCE = 0.02
"""How likely a run of like outcomes may be, for a test that flips by itself, before we put it down to a condition."""
_MOST_REPEATS = 12
_GRACE_SECONDS = 20
"""The time to shrink and explain what was found just before the time was up."""
_MOST_STRETCH = 3
_GRADLE_LOGIC = GitIgnoreSpec.from_lines(["*.gradle", "*.gradle.kts", "gradle.properties", "buildSrc/", "build-logic/"])
_OWN_LIMIT_SECONDS = 12
"""The time for a test to run into a limit of its own, such as that of a `join`, and fail by itself."""
_FRAMEWORKS_LIMIT = re.compile(r"(?:timed out after|exceeded timeout of|within the time-out) (\d+)( s| min)?")


class OutOfTime(Exception):
    """The search has used its time."""


class Habit(Enum):
    """What a test does under no conditions."""

    PASSES = auto()
    FLIPS = auto()
    FAILS = auto()


@dataclass(frozen=True)
class Trial:
    """One run of the test."""

    failure: TestResult | None
    """The failure, if it is the one that is sought."""
    passed: bool
    notes: Notes
    stopped_in: str = ""
    """The test that hung or ended the JVM, which may be an earlier one."""


@dataclass(frozen=True)
class Finding:
    """A cause that has changed the test's outcome, and has yet to be measured."""

    kind: Kind
    under: Under | None
    """The conditions under which the test fails. None is for a test that needs none."""
    culprit: str
    lines: Sequence[str]
    at_fault: Side | None = None


Steps = Iterator[Finding | None]
"""The search of one kind. It yields None after each try, so that the kinds can take turns."""


@dataclass
class Trials:
    """The runs of one search."""

    service: TestService
    test: str
    version: Version
    failed_run: FailedRun
    seed: int
    deadline: float
    folder: Path
    each: float
    """The time after which the test counts as hanging, until it is known how long it takes."""
    alone: list[Trial] = field(default_factory=list)
    tried: Counter[str] = field(default_factory=Counter)
    """How many conditions were tried, by their noun in the singular."""
    example: TestResult | None = None
    """The first failure that was reported or seen, under whatever conditions."""
    sighted: TestResult | None = None
    """The first failure of a method, when `test` is a whole class."""
    seconds: list[float] = field(default_factory=list)
    """How long each run under no conditions took, with the set-up of its class."""

    def __post_init__(self) -> None:
        self.places = Places(self.service.project.sources)
        self.route = Route.NEW_JVM if self.service.route == Route.NEW_JVM else Route.WARM_JVM
        self.reported = next((failure for failure in self.failed_run.failures if failure.id == self.test), None)
        self.example = self.reported
        self._last_moment = self.deadline + _GRACE_SECONDS
        self._stretch, self._patience = 1.0, 0

    @property
    def module(self) -> Module:
        homes = self.version.compilation.test_homes if self.version.compilation else {}
        return tests_by_module(self.service.project.layout, [self.test], homes)[0][0]

    @property
    def failures_alone(self) -> list[TestResult]:
        return [trial.failure for trial in self.alone if trial.failure]

    @property
    def habit(self) -> Habit:
        if not self.failures_alone:
            return Habit.PASSES
        return Habit.FLIPS if any(trial.passed for trial in self.alone) else Habit.FAILS

    def pins(self, *settings: str) -> bool:
        """Whether the build sets one of these properties or variables, which then are the same on every machine."""
        project, tests = self.service.project, self.module.tests
        given = {*tests.environment, *(argument.removeprefix("-D").partition("=")[0] for argument in tests.jvm_args)}
        if project.layout.tool == "Gradle" and "user.language" in given.intersection(settings):
            # Gradle hands the machine's language to every test JVM, whether or not the build asks for one.
            scripts = filter(_GRADLE_LOGIC.match_file, project.digests())
            return any(b"user.language" in (project.root / path).read_bytes() for path in scripts)
        return not given.isdisjoint(settings)

    def allow_for_runs_of(self, seconds: float) -> None:
        """Gives a test of several seconds, such as one that starts an application, as many times the time."""
        if (stretch := min(seconds, _MOST_STRETCH)) > self._stretch:
            self.deadline += (stretch / self._stretch - 1) * max(self.deadline - time.monotonic(), 0)
            self._stretch = stretch
            self._last_moment = self.deadline + stretch * _GRACE_SECONDS

    def watching(self, *topics: Topic, state: Sequence[str] = ()) -> Watch:
        return Watch(self.folder / "notes.json", topics, state)

    def run(self, under: Under, watch: Watch | None = None, route: Route | None = None, total: float = 1e9) -> Trial:
        """Runs the test once. Raises OutOfTime if the time is up, unless a `route` is given."""
        left = self.deadline - time.monotonic()
        if left <= 0 and not route:
            raise OutOfTime
        watch = watch or self.watching()
        watch.file.unlink(missing_ok=True)
        each = self._limit(under, watch, route or self.route)
        limits = Limits(min(total, max(left, 0) + max(each, _GRACE_SECONDS)), each)
        conditions = Conditions(limits, keep_going=False, under=under, watch=watch)
        results = self.service.run([self.test], self.version, conditions, route=route or self.route).report.results
        notes = Notes.model_validate_json(watch.file.read_bytes()) if watch.file.is_file() else Notes()
        own = [result for result in results if self._is_own(result.id)]
        failure = next((result for result in own if result.broken and self._is_sought(result, under, notes)), None)
        passed = any(result.status == "passed" for result in own) and not any(result.broken for result in own)
        log.debug("Under %s: %s", under, " ".join(dict.fromkeys(result.status for result in own)) or "it did not run")
        if under.delays and not (failure or self._patience) and any(result.status == "timeout" for result in own):
            self._patience = _OWN_LIMIT_SECONDS
            self.allow_for_runs_of(_OWN_LIMIT_SECONDS)
            return self.run(under, watch, route, total)
        if failure and not TestId.parse(self.test).method and TestId.parse(failure.id).method:
            self.sighted = self.sighted or failure
            return Trial(None, False, notes)
        self.example = self.example or failure
        return Trial(failure, passed, notes, next((result.id for result in results if result.ends_the_run), ""))

    def run_alone(self, times: int, seconds: float) -> None:
        """Learns more of the test's habit, with at least one run."""
        end = time.monotonic() + seconds
        for _ in range(times):
            began = time.monotonic()
            self.alone.append(self.run(ALONE))
            self.seconds.append(time.monotonic() - began)
            if time.monotonic() > end:
                break

    def differs(self, trial: Trial) -> bool:
        """Whether a run failed. For a test that always fails, it is a pass that tells the cause."""
        return trial.passed if self.habit == Habit.FAILS else trial.failure is not None

    def turns(self, under: Under, watch: Watch | None = None, *, counted_as: str = "") -> bool:
        """Whether the conditions change the outcome so often in a row that it is no chance."""
        if counted_as:
            self.tried[counted_as] += 1
        for done in range(self._repeats(len(self.failures_alone))):
            if not self.differs(self.run(under, watch)):
                if done and self.habit != Habit.FLIPS:  # It may flip by itself after all.
                    self.run_alone(3, 2)
                return False
        self.deadline = max(self.deadline, min(self._last_moment, time.monotonic() + self._stretch * _GRACE_SECONDS))
        return True

    def keeps(self, under: Under) -> bool:
        """Whether the test has its usual outcome under these conditions, or passes steadily if it flips."""
        trials = (self.run(under) for _ in range(self._repeats(len(self.alone) - len(self.failures_alone))))
        return all(trial.failure if self.habit == Habit.FAILS else trial.passed for trial in trials)

    def finding(self, kind: Kind, under: Under, culprit: str, lines: Sequence[str], side: Side | None) -> Finding:
        """Returns the finding for conditions that turn the test. One that always fails needs none to fail."""
        if self.habit == Habit.FAILS:
            return Finding(
                kind, None, culprit, [*lines, f"It fails as things are here, and passes under {under}."], side
            )
        return Finding(kind, under, culprit, lines, side)

    def only_at(self, under: Under, places: Sequence[str]) -> bool:
        """Whether it is enough to vary the input at these places."""
        watch = replace(self.watching(), places=places)
        return self.turns(under, watch) if self.habit == Habit.FLIPS else self.differs(self.run(under, watch))

    def _limit(self, under: Under, watch: Watch, route: Route) -> float:
        """Returns the time for one test. It is short, since a wrong order of threads may well end in a hang."""
        if under.after:
            return self.service.project.options.test_timeout
        if under == ALONE and not watch.topics:
            return self.each
        usual = max(self.seconds) if route == Route.NEW_JVM or watch.topics else self.seconds[-1]
        held = sum((delay.millis or 0.1) * delay.times for delay in under.delays) / 1000
        return (
            min(self.each, HANG_SECONDS + self._patience + 3 * usual) * (3 if "threads" in watch.topics else 1) + held
        )

    def _repeats(self, alike: int) -> int:
        if self.habit != Habit.FLIPS:
            return 2
        return min(_MOST_REPEATS, max(3, math.ceil(math.log(_BY_CHANCE, (alike + 1) / (len(self.alone) + 2)))))

    def _is_own(self, test: str) -> bool:
        """Whether a result is the test's. A failure in the set-up of its class is."""
        sought, seen = TestId.parse(self.test), TestId.parse(test)
        if sought.method and seen.method:
            return sought == seen
        return sought.outer_class == seen.outer_class

    def _is_sought(self, failure: TestResult, under: Under, notes: Notes) -> bool:
        if self.reported and not is_same_failure(self.reported, failure):
            # Where the report has the test's own time limit, we may have seen the deadlock before that ran out.
            return bool(notes.deadlock) and bool(re.search("(?i)time", self.reported.exception + self.reported.message))
        if under == ALONE or notes.deadlock:
            return True
        if failure.status == "timeout":  # The limit is ours, and may only have been too short.
            is_stuck = all(thread.state in ("WAITING", "BLOCKED") for thread in notes.threads)
            return bool(self.reported) or (bool(notes.threads) and is_stuck)
        limit = _FRAMEWORKS_LIMIT.search(failure.message)
        is_generous = limit and (limit[2] or int(limit[1]) > TIGHT_MILLIS)
        return not (is_generous and 3 * sum(delay.millis for delay in notes.held) / 1000 > failure.seconds)
