"""The methods that a change can affect, and the tests from whose calls their inputs are made."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import PurePosixPath
from typing import NamedTuple

from pracrepair.source.layout import Layout
from pracrepair.source.sources import SourceFile, Sources, qualified_name
from pracrepair.source.syntax import Method, descendants, text_of
from pracrepair.source.test_ids import TestId
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.verdict.revision import Revision
from pracrepair.verdict.witnesses.explorer import LoadedVersion

_MOST_TESTS = 24
_MOST_CLASSES = 6
"""The most test classes to record, since each costs its framework's search for tests."""
_SECONDS_A_TEST = 0.3
_MOST_INVENTED = 40


class Spot(NamedTuple):
    """A method of the project that a change can affect."""

    method: Method
    lines: Collection[int] = ()
    """The lines of it that change."""

    @property
    def span(self) -> range:
        return range(self.method.first_line, self.method.last_line + 1)


@dataclass(frozen=True)
class Area:
    """A part of a change whose witnesses fit into one test class."""

    neighbour: str
    """The test beside whose class the witnesses are written."""
    members: tuple[str, ...]
    """The changed code: methods as `Class#name` or `Class#*`, or else a library's packages as `org.library.*`."""
    tests: tuple[str, ...]
    revisions: tuple[Revision, ...] = ()
    """The changed files, each from its earlier text to its later."""
    entries: tuple[str, ...] = ()
    """The methods for which calls may be made up."""
    earlier: LoadedVersion | None = None
    """The version before the change, if the project itself is the one after it."""

    @property
    def is_of_libraries(self) -> bool:
        """Whether the recorded calls are wanted as they are, with no other inputs."""
        return any(member.endswith(".*") for member in self.members)


def changed_spots(sources: Sources, revisions: Iterable[Revision]) -> list[Spot]:
    """Lists the changed methods, and those that name a changed field. Each revision leads to the project's file."""
    spots: dict[Method, Spot] = {}
    for revision in revisions:
        file = revision.after
        spots |= {method: Spot(method, revision.lines_of(method)) for method in revision.changed_methods}
        fields = [*revision.added("field_declaration"), *revision.removed("field_declaration")]
        declarators = (part for field in fields for part in descendants(field) if part.type == "variable_declarator")
        names = {text_of(part.child_by_field_name("name")) for part in declarators}
        users = (one for one in sources if one.role == "main" and PurePosixPath(file.path).stem in one.text)
        for spot in spots_naming(users, names) if names else ():
            spots.setdefault(spot.method, spot)
        has_changed = revision.changed_lines or revision.reversed.changed_lines
        if has_changed and not any(method.path == file.path for method in spots):
            spots |= {method: Spot(method) for method in file.outline.methods}
    return list(spots.values())


def spots_naming(files: Iterable[SourceFile], words: Collection[str]) -> list[Spot]:
    mention = re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})\b")
    methods = (method for file in files if mention.search(file.text) for method in file.outline.methods)
    return [Spot(method) for method in methods if mention.search(text_of(method.node))]


def area_of(
    sources: Sources,
    coverage: Coverage,
    spots: Sequence[Spot],
    revisions: Sequence[Revision],
    neighbour: str,
    first: Sequence[str] = (),
) -> Area:
    """Makes the area of some spots. Of the tests that run them, those in `first` are recorded in any case."""
    methods = [*(spot.method for spot in spots), *(m for revision in revisions for m in revision.changed_methods)]
    members = {_name_of(method) for method in methods}
    for revision in revisions:
        outline = revision.after.outline
        around = (outline.declaration_at(line) for line in revision.changed_lines if not outline.method_at(line))
        members.update(f"{declared.owner}#*" for declared in around if declared)
    return Area(
        neighbour,
        tuple(sorted(members)),
        tuple(_tests_near(coverage, spots, neighbour, first)),
        tuple(revisions),
        tuple(dict.fromkeys(map(_name_of, islice(_entries(sources, [s.method for s in spots]), _MOST_INVENTED)))),
    )


def by_neighbour(sources: Sources, layout: Layout, coverage: Coverage, spots: Sequence[Spot]) -> dict[str, list[Spot]]:
    """Groups spots by a test class that can name their code, with one class for each package of tests."""
    tests = {qualified_name(file): file for file in sources if file.role == "test" and not file.hidden}
    ran = {TestId.parse(result.id).outer_class for result in coverage.report.results}
    groups: dict[str, list[Spot]] = {}
    for path in dict.fromkeys(spot.method.path for spot in spots):
        own = [spot for spot in spots if spot.method.path == path]
        covering = coverage.tests_covering(path, chain.from_iterable(spot.span for spot in own))
        counts = Counter(TestId.parse(test).outer_class for test in covering)
        package, module = sources[path].outline.package, layout.module_of(path)
        ranks = {
            name: (name.rpartition(".")[0] == package, counts[name], name in ran)
            for name, file in tests.items()
            if counts[name] or (layout.module_of(file.path) is module and not (counts and name not in ran))
        }
        if best := max(sorted(ranks), key=ranks.__getitem__, default=""):
            folder = PurePosixPath(tests[best].path).parent
            beside = (name for name in groups if PurePosixPath(tests[name].path).parent == folder)
            groups.setdefault(next(beside, best), []).extend(own)
    return groups


def _name_of(method: Method) -> str:
    name = "<init>" if "constructor" in method.node.type else "*" if method.name == "<clinit>" else method.name
    return f"{method.owner}#{name}"


def _entries(sources: Sources, methods: Sequence[Method]) -> Iterator[Method]:
    """Yields the methods that a test could call, and for a private one its callers in the same file."""
    pending = list(methods)
    for method in pending:
        modifiers = (part.type for child in method.node.children[:1] for part in child.children)
        if "private" not in modifiers:
            yield method
        else:
            callers = spots_naming([sources[method.path]], [method.name])
            pending += [spot.method for spot in callers if spot.method not in pending]


def _tests_near(coverage: Coverage, spots: Sequence[Spot], neighbour: str, first: Sequence[str]) -> list[str]:
    """Chooses quick tests for each spot in turn, from few classes. Those that run its changed lines come first."""
    slow = {result.id for result in coverage.report.results if result.seconds > _SECONDS_A_TEST}
    home = TestId.parse(neighbour).owner
    choices, wanted = [], []
    for spot in spots:
        covering = coverage.tests_covering(spot.method.path, spot.span)
        wanted += [test for test in first if test in covering]
        passing = covering & coverage.passing
        on_lines = coverage.tests_covering(spot.method.path, spot.lines) & passing
        for tests in (on_lines, passing - on_lines):
            sizes = Counter(TestId.parse(test).owner for test in tests)
            classes = sorted(sizes, key=lambda name: (name != home, -sizes[name], name))[:_MOST_CLASSES]
            quick = sorted(test for test in tests - slow if TestId.parse(test).owner in classes)
            # A class's first test pays for loading it, and so may only seem slow.
            choices.append(quick[:: len(quick) // _MOST_TESTS + 1] or sorted(tests)[:1])
    in_turn = chain.from_iterable(zip_longest(*choices[::2], *choices[1::2]))
    ordered = list(dict.fromkeys([*wanted[: _MOST_TESTS // 2], *filter(None, in_turn)]))
    classes = list(dict.fromkeys(TestId.parse(test).owner for test in ordered))[:_MOST_CLASSES]
    return [test for test in ordered if TestId.parse(test).owner in classes][:_MOST_TESTS]
