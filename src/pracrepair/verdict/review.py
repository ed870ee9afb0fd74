"""The one review of a change: a patch that passes the tests, whoever wrote it, or a whole branch."""

import time
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.project.project import Project
from pracrepair.source.test_ids import TestId
from pracrepair.testing.expectations import results_of
from pracrepair.testing.service import TestService
from pracrepair.values.doubts import Doubt, DoubtKind
from pracrepair.values.records import Changes, Record, TestedWitness
from pracrepair.verdict.revision import revisions
from pracrepair.verdict.shortcuts import shortcuts_in
from pracrepair.verdict.validation.further_tests import FurtherTestClass
from pracrepair.verdict.witnesses.probing import Prober, line_names
from pracrepair.verdict.witnesses.showing import simplest_dispute, witnesses_of


class Review(Record):
    """What a review finds. A patch can come with no doubt and still be wrong."""

    checked: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    contrasts: tuple[TestedWitness, ...] = ()
    dispute: TestedWitness | None = None
    """The simplest input on which a rival behaves otherwise."""
    rival: int = 0
    """The index of the rival in `dispute`."""
    inputs: int = 0
    differing: int = 0
    methods_run: frozenset[str] = frozenset()
    """The changed methods that an input ran, as `pkg.Class#name`."""


def review(prober: Prober, changes: Changes, seconds: float, rivals: Sequence[Changes] = ()) -> Review:
    """Reads a patch, and runs it on generated inputs for `seconds`. Asking again costs little.

    `rivals` are other patches that pass, likeliest first.
    """
    is_patch = not (prober.area and prober.area.earlier)
    doubts = tuple(shortcuts_of(prober.service, prober.targets, changes)) if is_patch else ()
    if not seconds:
        return Review(doubts=doubts)
    prober.versions(changes)  # Starting a compiler is not to cost any inputs.
    began = time.monotonic()
    behaviour = prober.behaviour(changes, began + 0.7 * seconds)
    if crashes := len(behaviour.new_failures):
        doubts += (Doubt(kind=DoubtKind.NEW_CRASH, subject=count(crashes, "input")),)
    changed = (method for edit in (prober.area.revisions if prober.area else ()) for method in edit.changed_methods)
    found = Review(
        checked=(behaviour.summary,),
        doubts=doubts,
        inputs=len(behaviour.tried),
        differing=len(behaviour.changed),
        methods_run=frozenset(
            f"{m.owner}#{m.name}" for m in changed if not behaviour.visited.isdisjoint(line_names(m))
        ),
    )
    tests = FurtherTestClass.beside(prober.project.sources, prober.neighbour, "Witness")
    if not tests or tests.neighbour.hidden or not behaviour.tried:
        return found
    deadline = began + seconds
    found = found.model_copy(update={"contrasts": tuple(witnesses_of(prober, changes, tests, deadline))})
    for number, rival in enumerate(rivals):
        if prober.behaviour(rival, deadline).new_failures:
            continue
        if dispute := simplest_dispute(prober, rival, changes, tests, deadline):
            return found.model_copy(update={"dispute": dispute, "rival": number})
    return found


def shortcuts_of(service: TestService, targets: Sequence[str], changes: Changes) -> list[Doubt]:
    """Lists the ways round the targets that the patch's text shows."""
    project, known = service.project, service.results.known()
    results = [result for target in targets for result in results_of(target, known)]
    failures = "\n".join(result.exception + result.stack for result in results)
    tests = list(_code_of(project, [result.id for result in results if result.broken]))
    edits = [edit for edit in revisions(project.sources, changes, project.layout) if edit.after.role != "test"]
    return list(dict.fromkeys(shortcuts_in(edits, tests, failures)))


def _code_of(project: Project, tests: Sequence[str]) -> Iterator[Node]:
    """Yields each test's method, or its whole class if the method is not declared there."""
    for test in dict.fromkeys(tests):
        owner, name = TestId.parse(test)
        for declared in project.sources.types(owner):
            methods = project.sources[declared.path].outline.methods
            yield from [method.node for method in methods if method.name == name] or [declared.node]
