"""The review of a patch that passes the tests: what was checked, and what remains in doubt."""

import logging
import time
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from pracrepair.errors import BadReference, EditRejected
from pracrepair.instrumentation.coverage.measuring import Coverage
from pracrepair.instrumentation.tracing.trace_text import count, short_name
from pracrepair.instrumentation.tracing.tracer import Tracer
from pracrepair.project.project import Project
from pracrepair.records import Changes, Record
from pracrepair.source.patching import changed_methods
from pracrepair.source.test_ids import TestId
from pracrepair.trust import behaviour, shortcuts
from pracrepair.trust.hunks import hunks_of
from pracrepair.trust.revision import Revision, revisions
from pracrepair.validation.expectations import results_of
from pracrepair.validation.validator import Validator

log = logging.getLogger(__name__)

_HUNK_SECONDS = 20
_TRACED_TESTS = 16
_TRACED_SECONDS = 1.0
"""A test that takes longer untraced is left out."""
_EVENTS = 3000


class Review(Record):
    """No doubt is no proof: a patch can pass every check here and still be wrong."""

    checked: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    unneeded_hunks: tuple[str, ...] = ()
    """As `path:lines` of the patched file. The tests pass without each, but it may well be right."""

    @property
    def remarks(self) -> tuple[str, ...]:
        """All that there is to say apart from the doubts."""
        if not self.unneeded_hunks:
            return self.checked
        hunks = ", ".join(self.unneeded_hunks)
        return *self.checked, f"No test needs the change at {hunks}. It is kept, as it may be right."


def review(
    project: Project, validator: Validator, tracer: Tracer, coverage: Coverage, targets: Sequence[str], changes: Changes
) -> Review:
    log.info("Looking for reasons to distrust the patch")
    revised = revisions(project.sources, changes)
    parts = (
        _read(project, targets, revised),
        compare_traces(project, tracer, coverage, targets, changes),
        Review() if project.sources.has_namesakes(changes) else _take_apart(validator, revised, changes),
    )
    return Review(
        checked=tuple(line for part in parts for line in part.checked),
        doubts=tuple(dict.fromkeys(line for part in parts for line in part.doubts)),
        unneeded_hunks=tuple(line for part in parts for line in part.unneeded_hunks),
    )


def draws_a_doubt(
    project: Project, tracer: Tracer, coverage: Coverage, targets: Sequence[str], changes: Changes
) -> bool:
    """By its text or its traces."""
    if _read(project, targets, revisions(project.sources, changes)).doubts:
        return True
    return bool(compare_traces(project, tracer, coverage, targets, changes).doubts)


def _read(project: Project, targets: Sequence[str], revised: Sequence[Revision]) -> Review:
    results = [result for target in targets for result in results_of(target, project.results())]
    failures = "\n".join(result.exception + result.stack for result in results)
    tests = list(_code_of(project, [result.id for result in results if result.broken]))
    doubts = shortcuts.shortcuts_in(revised, tests, failures)
    return Review(doubts=tuple(doubts))


def _code_of(project: Project, tests: Sequence[str]) -> Iterator[Node]:
    """Each test's method, or its whole class if the method is not declared there."""
    for test in dict.fromkeys(tests):
        owner, name = TestId.parse(test)
        for declared in project.sources.types(owner):
            methods = project.sources[declared.path].outline.methods
            yield from [method.node for method in methods if method.name == name] or [declared.node]


def compare_traces(
    project: Project, tracer: Tracer, coverage: Coverage, targets: Sequence[str], changes: Changes
) -> Review:
    originals = {revision.before.path: revision.before.data for revision in revisions(project.sources, changes)}
    methods = changed_methods(tracer.sources(changes), originals)
    if not methods or project.sources.has_namesakes(changes):
        return Review()
    passing = _passing_tests(project, coverage, changes)
    failing = {r.id for target in targets for r in results_of(target, project.results()) if r.broken}
    tests = [*sorted(failing), *passing]
    try:
        before, after = (tracer.trace(tests, methods, version, events=_EVENTS) for version in ({}, changes))
    except (BadReference, EditRejected):
        return Review()
    if not before or not after:
        return Review()
    comparison = behaviour.Comparison(before, after)
    # What never happened cannot be read from a trace with a gap.
    whole = not any(trace.dropped for trace in after.values())
    doubts = [*comparison.switched_off(), *comparison.unreached_code()] if whole else []
    rewrites = comparison.unwitnessed_rewrites(
        lambda site: bool(coverage.passing & coverage.tests_covering(site.path, range(site.line, site.last_line + 1)))
    )
    remarks = list(rewrites)[:1]  # These are no doubts, since too many real fixes draw them.
    usual = {test: before[test] for test in passing if test in before}
    if changed := behaviour.changed_runs(usual, after):
        # Clocks and random seeds differ between any two runs. Another request is another run.
        noisy = behaviour.changed_runs(usual, tracer.trace(list(changed), methods, events=_EVENTS + 1))
        if steady := [test for test in changed if test not in noisy]:
            remarks.append(
                f"The patch changes what happens in {count(len(steady), 'test')} that passed already. "
                f"In {short_name(steady[0])}, {changed[steady[0]]}."
            )
    return Review(doubts=tuple(doubts), checked=tuple(remarks))


def _passing_tests(project: Project, coverage: Coverage, changes: Changes) -> list[str]:
    """Quick passing tests that run the changed methods: first enough to reach every line, then a spread of others."""
    slow = {result.id for result in coverage.report.results if result.seconds > _TRACED_SECONDS}
    by_line = [
        coverage.tests_covering(method.path, [line]) & coverage.passing - slow
        for method in changed_methods(project.sources, changes)
        for line in range(method.first_line, method.last_line + 1)
    ]
    chosen: set[str] = set()
    for tests in sorted(filter(None, by_line), key=len):
        if not chosen & tests:
            chosen.add(min(tests))
    others = sorted(set().union(*by_line) - chosen)
    room = _TRACED_TESTS - len(chosen)
    return sorted(chosen.union(others[:: len(others) // room + 1] if room > 0 else ()))


def _take_apart(validator: Validator, revised: Sequence[Revision], changes: Changes) -> Review:
    hunks = hunks_of(revised)
    if len(hunks) < 2 or not validator.is_fast:
        return Review()
    deadline = time.monotonic() + _HUNK_SECONDS
    tried = (hunk for hunk in hunks if time.monotonic() < deadline)
    verdicts = {str(hunk): validator.judge(hunk.undone(changes), covering_only=True) for hunk in tried}
    return Review(unneeded_hunks=tuple(hunk for hunk, verdict in verdicts.items() if verdict.outcome == "plausible"))
