"""The witnesses of a change that has no failing test to start from."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.project.copy.repository import repository_prefix
from pracrepair.source.diffs import readable_diff
from pracrepair.source.layout import Module
from pracrepair.source.sources import qualified_name
from pracrepair.source.test_ids import TestId
from pracrepair.testing.coverage.measuring import Coverage, measure_coverage
from pracrepair.testing.jvm.runner import tests_by_module
from pracrepair.values.records import Changes, Record, Witness
from pracrepair.verdict.review import Review, review
from pracrepair.verdict.revision import Revision
from pracrepair.verdict.witnesses.areas import Spot, area_of, by_neighbour
from pracrepair.verdict.witnesses.explorer import LoadedVersion
from pracrepair.verdict.witnesses.probing import Prober
from pracrepair.verdict.witnesses.written_tests import witness_tests
from pracrepair.workspace.workspace import Workspace

_COVERAGE_SECONDS = 5.0
_LEAST_SECONDS_AN_AREA = 4.0


class Findings(Record):
    """What generated inputs show of a change."""

    witnesses: tuple[Witness, ...] = ()
    tests_diff: str = ""
    """The witnesses as tests."""
    inputs: int = 0
    differing: int = 0
    """How many of the inputs have another result. Only those that a test bears out become witnesses."""
    checked: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


def coverage_near(workspace: Workspace, spots: Sequence[Spot], first: Sequence[str] = ()) -> Coverage:
    """Measures a short suite whole. Of a long one it takes the classes of `first`, and those that name the spots."""
    times: Counter[str] = Counter()
    for result in workspace.service.results.known().results:
        times[TestId.parse(result.id).outer_class] += round(result.seconds * 1000)
    names = {PurePosixPath(spot.method.path).stem for spot in spots}
    tests = (file for file in workspace.project.sources if file.role == "test")
    mentions = Counter({qualified_name(file): sum(map(file.text.count, names)) for file in tests})
    chosen: list[str] = []
    left = 1000 * _COVERAGE_SECONDS / 2
    for name in dict.fromkeys([*(TestId.parse(test).outer_class for test in first), *dict((+mentions).most_common())]):
        if name in times and (times[name] <= left or not chosen):
            chosen.append(name)
            left -= times[name]
    return measure_coverage(workspace.service, chosen, seconds=_COVERAGE_SECONDS)


def find_witnesses(
    workspace: Workspace,
    coverage: Coverage,
    spots: Sequence[Spot],
    revisions: Sequence[Revision],
    changes: Changes,
    *,
    seconds: float,
    first: Sequence[str] = (),
    earlier: Callable[[Module], LoadedVersion | None] | None = None,
) -> Findings:
    """Reviews each area of a change in turn.

    `changes` are a patch of the project, or with `earlier` they lead from the project back to that version.
    """
    project, deadline = workspace.project, time.monotonic() + seconds
    groups = sorted(by_neighbour(project.sources, project.layout, coverage, spots).items(), key=lambda g: -len(g[1]))
    reviews: list[Review] = []
    tests: dict[str, bytes] = {}
    for number, (neighbour, own) in enumerate(groups):
        edits = [edit for edit in revisions if any(spot.method.path == edit.after.path for spot in own)]
        area = area_of(project.sources, coverage, own, edits or revisions, neighbour, first)
        for module, _ in tests_by_module(project.layout, [neighbour], {})[:1]:
            version, left = earlier(module) if earlier else None, deadline - time.monotonic()
            if left > 0 and (version or not earlier):
                prober = Prober(workspace.service, workspace.explorer, coverage, (), replace(area, earlier=version))
                share = max(left / (len(groups) - number), min(left, _LEAST_SECONDS_AN_AREA))
                reviews.append(review(prober, changes, share))
                tests |= witness_tests(project, neighbour, reviews[-1].contrasts, taken=" ".join(tests))
    witnesses = [contrast.witness for seen in reviews for contrast in seen.contrasts]
    methods = list(dict.fromkeys(witness.method for witness in witnesses))
    found = Findings(
        witnesses=tuple(sorted(witnesses, key=lambda witness: methods.index(witness.method))),
        tests_diff=readable_diff(project.sources, tests, repository_prefix(project.origin)),
        inputs=sum(seen.inputs for seen in reviews),
        differing=sum(seen.differing for seen in reviews),
        doubts=tuple(dict.fromkeys(str(doubt) for seen in reviews for doubt in seen.doubts)),
    )
    if not spots:
        return found
    obstacle = (
        "the time was up, or the earlier version has no such code" if groups else "no Java test is near the change"
    )
    return found.model_copy(update={"checked": tuple(_summary(found, reviews, spots, obstacle))})


def _summary(found: Findings, reviews: Sequence[Review], spots: Sequence[Spot], obstacle: str) -> list[str]:
    if not found.inputs:
        said = (sentence for seen in reviews for sentence in seen.checked)
        return list(dict.fromkeys(said)) or [f"No input was varied, as {obstacle}."]
    inputs = f"{count(found.inputs, 'input')} ran before and after the change"
    if not found.differing:
        sentences = [f"{inputs}, all with the same results."]
    else:
        unseen = "" if found.witnesses else " No test bore one of them out."
        sentences = [f"{inputs}, {found.differing} with other results.{unseen}"]
    run = {method for seen in reviews for method in seen.methods_run}
    names = (str(TestId(spot.method.owner, spot.method.name)) for spot in spots if spot.lines)
    if untried := [name.rpartition(".")[2].replace("#", ".") for name in dict.fromkeys(names) if name not in run]:
        more = f" and {count(len(untried) - 3, 'other method')}" if untried[3:] else ""
        sentences.append(f"None of them ran {', '.join(untried[:3])}{more}.")
    return sentences
