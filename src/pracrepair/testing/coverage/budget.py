"""Choosing the tests to measure when the whole suite would take too long."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pracrepair.project.project import Project
from pracrepair.source.sources import qualified_name
from pracrepair.testing.service import TestService
from pracrepair.values.records import TestResult

_LEAST_PATIENCE = 15
_MOST_SLOWDOWN = 20


@dataclass(frozen=True)
class Selection:
    tests: tuple[str, ...] | None = None
    """The tests to run, or None for the whole suite as the build selects it."""
    left_out: tuple[str, ...] = ()
    needed: tuple[str, ...] | None = None
    """The classes that must run, if the classes' times are not known. The rest follow in order, while there is time."""


def select_tests(service: TestService, targets: Sequence[str], seconds: float) -> Selection:
    """Selects the targets' classes, then those nearest to them for as long as the baseline's times fit."""
    project, results = service.project, service.results
    if targets and not results.is_whole():
        return _nearest_first(project, {_outermost(test) for test in targets})
    baseline = results.known() if results.is_whole() else results.build_all()
    times: dict[str, float] = defaultdict(float)
    for result in baseline.results:
        times[_outermost(result.id)] += result.seconds
    if sum(times.values()) <= seconds:
        return Selection()
    needed = {_outermost(test) for test in targets or [result.id for result in baseline.failures]}
    chosen = set(needed)
    # The targets' own time is spent in any case. Were it to count, a slow target would leave no passing test.
    remaining = seconds
    nearness = _nearness(project, needed)
    for name in sorted(times.keys() - needed, key=lambda name: (-nearness.get(name, 0), times[name], name)):
        # No one class may use up the budget: many different tests say more than one long one.
        if times[name] <= min(remaining, seconds / 5):
            chosen.add(name)
            remaining -= times[name]
    return Selection(tuple(sorted(chosen)), left_out=tuple(sorted(times.keys() - chosen)))


def _nearest_first(project: Project, needed: set[str]) -> Selection:
    nearness = _nearness(project, needed)
    others = {_outermost(name) for module in project.layout.modules for name in module.tests.classes} - needed
    ordered = sorted(others, key=lambda name: (-nearness.get(name, 0), name))
    return Selection((*sorted(needed), *ordered), needed=tuple(sorted(needed)))


def patience(results: Iterable[TestResult]) -> float:
    """How long one of these tests may run under probes before it counts as hanging."""
    ending = [result.seconds for result in results if result.status != "timeout"]
    return _LEAST_PATIENCE + _MOST_SLOWDOWN * max(ending, default=0)


def _outermost(test: str) -> str:
    return re.split(r"[#$]", test)[0]


def _nearness(project: Project, needed: set[str]) -> dict[str, float]:
    """Scores each test class's nearness to the needed ones.

    Production classes that both name count, rare ones most, and so do shared packages.
    """
    production = {qualified_name(file).rpartition(".")[2] for file in project.sources if file.role != "test"}
    tests = (file for file in project.sources if file.role == "test")
    named = {qualified_name(file): production.intersection(re.findall(r"\b[A-Z]\w+", file.text)) for file in tests}
    wanted = {word for name in needed for word in named.get(name, ())}
    weights = {word: 1 / sum(word in words for words in named.values()) for word in wanted}

    packages = set().union(*map(_packages, needed))

    return {
        name: sum(weights[word] for word in sorted(words & wanted)) + len(packages & _packages(name)) / 100
        for name, words in named.items()
    }


def _packages(name: str) -> set[str]:
    return {name[: dot.start()] for dot in re.finditer(r"\.", name)}
