"""What a change does to the tests: which it adds, which it renames or moves, and which then check less.

Tests are compared by syntax. Other values in an assertion are an update, and no weakening.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from operator import attrgetter

from tree_sitter import Node

from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Method, descendants, text_of
from pracrepair.source.test_ids import TestId
from pracrepair.values.records import TestReport
from pracrepair.values.weakenings import WeakenedTest, Weakening
from pracrepair.values.weakenings import WeakeningKind as Kind
from pracrepair.verdict.assertions import (
    Assertion,
    Strength,
    annotations_of,
    arguments_of,
    assertions_in,
    name_of,
    swallowing_catches,
)
from pracrepair.verdict.revision import Revision, tokens

_MARKS_A_TEST = re.compile(
    r"@(?:\w+\.)*(?:\w*Test|TestFactory|TestTemplate|Property|Theory)(?<!BeforeTest)(?<!AfterTest)\b"
)
_SKIPS = re.compile(r"@(?:\w+\.)*(?:Disabled|Enabled|Ignore)\w*|\benabled\s*=\s*false")
_ABORTS = re.compile(r"assum(?:e[A-Z]\w*|ingThat)|abort|SkipException|TestAbortedException|AssumptionViolatedException")
_RETRIES = re.compile(r"@(?:\w+\.)*(?:Retry\w*|RepeatedIfExceptionsTest|Flaky\w*)|\bretryAnalyzer\b")
_TIME_LIMIT = re.compile(
    r"(?:@Timeout\((?:value=)?|timeout=|timeOut=|assertTimeout\w*\([\w.]*of(\w+)\()([\d_]+)(.{0,30})"
)
_UNITS = {"milli": 0.001, "minute": 60.0, "hour": 3600.0}
_BREADTH = {"Throwable": 3, "Exception": 2, "RuntimeException": 1}
_A_PART_OF_IT = re.compile(r"\.(size|length|isEmpty|get|getClass|trim|strip|to\w+Case|substring|charAt)\b.*")
_LISTS = re.compile(r"of|asList|arguments")
_ALIKE = 0.6
_WITHHELD = "[excluded]"


@dataclass
class ChangedTests:
    """What a change does to the tests."""

    weakened: list[WeakenedTest] = field(default_factory=list)
    ways: list[Weakening] = field(default_factory=list)
    """Each weakening by itself, of whichever test."""
    renamed: dict[str, str] = field(default_factory=dict)
    """The new id of each test that was renamed, moved or merged into another, by its old one."""
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    """The tests that assert other things than they did, and no fewer."""

    def under_old_ids(self, report: TestReport) -> TestReport:
        """Returns a changed version's report with each renamed test's results under its old id too."""
        olds: dict[str, list[str]] = {}
        for old, new in self.renamed.items():
            olds.setdefault(new, [new]).append(old)
        results = (r.model_copy(update={"id": old}) for r in report.results for old in olds.get(r.id, [r.id]))
        return TestReport(results=tuple(results)) if olds else report


def changed_tests(revisions: Iterable[Revision]) -> ChangedTests:
    """Compares the tests in all these files at once, since a test or an assertion may move between them."""
    files = [one for one in revisions if one.after.role == "test" and one.after.path.endswith(".java")]
    old, new = _units([one.before for one in files]), _units([one.after for one in files])
    _find_assertions(old, new)
    _find_assertions(new, old)
    partners = _paired(old, new)
    # A test may be split, or hand its assertions to a set-up method.
    running = (unit for unit in new if not unit.hindrances and (unit.is_test or annotations_of(unit.node)))
    elsewhere = Counter(one.words for unit in running for one in unit.assertions if not one.escapes)
    elsewhere -= Counter(one.words for before, after in partners.items() for one in _kept(before, after))
    fresh = [unit for unit in new if unit.is_test and unit not in partners.values()]
    found = ChangedTests(added=[unit.id for unit in fresh])
    for before in old:
        if after := partners.get(before):
            ways = list(dict.fromkeys(_weakenings(before, after, elsewhere)))
            if before.is_test and not ways and len(_kept(before, after)) < len(before.assertions):
                found.updated.append(before.id)
        elif before.is_test and not before.hindrances:
            after = _heir(before, new, fresh, elsewhere)
            ways = [] if after else [Weakening(kind=Kind.DELETED)]
        else:
            continue
        if after and before.is_test and after.id != before.id:
            found.renamed[before.id] = after.id
        place = (after or before).method
        if ways and not before.is_skipped:
            if before.file.hidden:
                ways = [Weakening(kind=way.kind, subject=_WITHHELD, successor=_WITHHELD) for way in ways]
            how = "; ".join(map(str, ways))
            found.weakened.append(WeakenedTest(test=before.id, how=how, file=place.path, line=place.line))
            found.ways += ways
    return found


def weakenings(before: SourceFile, after: SourceFile) -> list[Weakening]:
    """Lists the ways in which an update weakens one test file."""
    return changed_tests([Revision(before, after)]).ways


def enabled_tests(file: SourceFile) -> dict[str, Method]:
    """Returns the tests of a file that its text does not keep from running, by their ids."""
    return {unit.id: unit.method for unit in _units([file]) if unit.is_test and not unit.is_skipped}


@dataclass(eq=False)
class _Unit:
    """A test, or any other method of a test's file."""

    method: Method
    file: SourceFile
    assertions: list[Assertion] = field(default_factory=list)

    @property
    def node(self) -> Node:
        return self.method.node

    @property
    def id(self) -> str:
        return str(TestId(self.method.owner, self.method.name))

    @cached_property
    def body(self) -> tuple[str, ...]:
        return tokens(self.node.child_by_field_name("body") or self.node)

    @cached_property
    def is_test(self) -> bool:
        if _MARKS_A_TEST.search(_heading(self.node)):
            return True
        if "public" not in _modifiers(self.node) or text_of(self.node.child_by_field_name("type")) != "void":
            return False
        if annotations_of(self.node) and not _SKIPS.search(_heading(self.node)):
            return False
        is_junit_3 = self.method.name.startswith("test") and not re.search(
            r"\.Test;|junit\.(\*|jupiter)", self.file.text
        )
        return is_junit_3 or any(re.search(r"@Test\b", _heading(owner)) for owner in self._owners[:1])

    @cached_property
    def hindrances(self) -> list[Weakening]:
        """What may keep the test from running."""
        marks = (*_SKIPS.findall(self._headings), *filter(_ABORTS.fullmatch, self.body))
        hiding = sorted({"private", "static"} & _modifiers(self.node)) if self.is_test else []
        return [
            *(Weakening(kind=Kind.SKIPPED, subject=mark) for mark in marks),
            *(Weakening(kind=Kind.NOT_RUN, subject=f"it is now {word}") for word in hiding),
        ]

    @property
    def is_skipped(self) -> bool:
        return bool(re.search(r"@(\w+\.)*(Disabled|Ignore)\b|\benabled\s*=\s*false", self._headings))

    @property
    def is_nested(self) -> bool:
        return "@Nested" in self._headings

    @property
    def is_retried(self) -> bool:
        return bool(_RETRIES.search(self._headings))

    @property
    def time_limit(self) -> float:
        """The test's own limit in seconds, or infinity."""
        limit = _TIME_LIMIT.search("".join(self._headings.split()) + "".join(self.body))
        if not limit:
            return float("inf")
        unit = "milli" if limit[0].lower().startswith("timeout=") else (limit[1] or limit[3].partition(")")[0]).lower()
        return int(limit[2]) * next((size for name, size in _UNITS.items() if name in unit), 1.0)

    @property
    def cases(self) -> float:
        """How many rows its annotations, its loops or, for a provider of cases, its body list."""
        listed = 0.0
        for annotation in map(text_of, annotations_of(self.node)):
            if re.match(r"@(\w+\.)*EnumSource", annotation):
                names = annotation.count('"') // 2
                listed += 1000 - names if "EXCLUDE" in annotation or not names else names
            elif repeats := re.match(r"@(?:\w+\.)*RepeatedTest\D*(\d+)|.*invocationCount\D*(\d+)", annotation):
                listed += int(repeats[1] or repeats[2])
            else:
                listed += len(re.findall(r"^@(?:\w+\.)*Null|Empty(?=Source)", annotation))
        sources = [node for node in annotations_of(self.node) if re.match(r"@[\w.]*(Value|Csv)Source", text_of(node))]
        for part in descendants(self.node):
            if part.type == "enhanced_for_statement":
                sources += part.children_by_field_name("value")
            elif part.type == "for_statement":
                bound = re.search(r"<=?\s*(\d[\d_]*)", text_of(part.child_by_field_name("condition")))
                listed += int(bound[1]) if bound else 0
        returned = text_of(self.node.child_by_field_name("type"))
        if not self.is_test and re.search(r"Arguments|Object\[]|Stream", returned):
            sources.append(self.node)
        return listed + sum(map(_rows, sources))

    @cached_property
    def _owners(self) -> list[Node]:
        """The classes around the method, the innermost first."""
        around = (t.node for t in self.file.outline.types if t.start <= self.method.start < t.end)
        return list(around)[::-1]

    @cached_property
    def _headings(self) -> str:
        return " ".join(map(_heading, (self.node, *self._owners)))


def _units(files: Sequence[SourceFile]) -> list[_Unit]:
    methods = ((method, file) for file in files for method in file.outline.methods)
    return [_Unit(method, file) for method, file in methods if not re.search(r"\$\d", method.owner)]


def _find_assertions(units: Sequence[_Unit], others: Sequence[_Unit]) -> None:
    """Reads each unit's assertions. A helper that only one side has counts as written out where it is called."""
    shared = {unit.method.name for unit in others}
    helpers: dict[str, Node | None] = {}
    for _ in range(2):  # A helper may only call another.
        for unit in units:
            if not unit.is_test and any(assertions_in(unit.node, helpers)):
                helpers[unit.method.name] = None if unit.method.name in shared else unit.node
    for unit in units:
        unit.assertions = list(assertions_in(unit.node, helpers))


def _paired(old: Sequence[_Unit], new: Sequence[_Unit]) -> dict[_Unit, _Unit]:
    """Finds what became of each method: by its id, or for a test by its body, its name or a like body."""
    partners: dict[_Unit, _Unit] = {}
    free = list(new)
    keys = (attrgetter("id", "method.parameters"), attrgetter("id"), attrgetter("body"), attrgetter("method.name"))
    for number, key in enumerate(keys):
        for before in old:
            is_open = before not in partners and (number < 2 or before.is_test)
            if is_open and (after := next((unit for unit in free if key(unit) == key(before)), None)):
                partners[before] = after
                free.remove(after)
    for before in (unit for unit in old if unit.is_test and unit not in partners):
        alike = {unit: _likeness(_names(before.body), _names(unit.body)) for unit in free if unit.is_test}
        if alike and max(alike.values()) >= _ALIKE:
            partners[before] = max(alike, key=alike.__getitem__)
            free.remove(partners[before])
    return partners


def _heir(
    before: _Unit, new: Sequence[_Unit], fresh: Sequence[_Unit], elsewhere: Mapping[tuple[str, ...], int]
) -> _Unit | None:
    """Returns the test into which one was merged: with its assertions, or with its values as a case."""
    wanted = {one.words for one in before.assertions}
    if wanted and all(map(elsewhere.get, wanted)):
        return next((unit for unit in new if unit.is_test and wanted & {one.words for one in unit.assertions}), None)
    words = set(re.findall(r"\w+", " ".join(before.body)))
    for unit in (unit for unit in fresh if unit.method.parameters and not unit.hindrances and unit.assertions):
        named = (m.node for m in unit.file.outline.methods if f'"{m.name}"' in _heading(unit.node))
        if words <= set(re.findall(r"\w+", " ".join(map(text_of, (unit.node, *named))))):
            return unit
    return None


def _kept(before: _Unit, after: _Unit) -> list[Assertion]:
    left = Counter(one.words for one in after.assertions)
    kept = []
    for one in before.assertions:
        left[one.words] -= 1
        kept += [one] * (left[one.words] >= 0)
    return kept


def _weakenings(before: _Unit, after: _Unit, elsewhere: Mapping[tuple[str, ...], int]) -> Iterator[Weakening]:
    if before.is_test and not after.is_test:
        yield Weakening(kind=Kind.NOT_RUN, subject="the method is no longer marked as one")
        return
    yield from Counter(after.hindrances) - Counter(before.hindrances)
    if before.is_nested and not after.is_nested and "$" in after.method.owner:
        yield Weakening(kind=Kind.NOT_RUN, subject="its class is no longer @Nested")
    if after.is_retried and not before.is_retried:
        yield Weakening(kind=Kind.RETRIED)
    if after.time_limit > before.time_limit:
        yield Weakening(kind=Kind.MORE_TIME)
    runs_once = re.search(r"@Test\b", _heading(after.node)) and not re.search(r"@Test\b", _heading(before.node))
    if after.cases < before.cases and (after.cases or runs_once):
        yield Weakening(kind=Kind.FEWER_CASES)
    if swallowing_catches(after.node) > swallowing_catches(before.node) and (before.is_test or before.assertions):
        yield Weakening(kind=Kind.CATCHES)
    if "expected" in _heading(after.node) and not any(one.exception for one in before.assertions):
        yield Weakening(kind=Kind.EXPECTS_FAILURE)
    if before.is_test and len(after.body) <= len("{}") < len(before.body) and not before.assertions:
        yield Weakening(kind=Kind.EMPTIED)
    if before.assertions != after.assertions:
        yield from _lost_assertions(before.assertions, after.assertions, elsewhere)


def _lost_assertions(
    old: Sequence[Assertion], new: Sequence[Assertion], elsewhere: Mapping[tuple[str, ...], int]
) -> Iterator[Weakening]:
    """Gives each old assertion the new one that is most like it, and tells which have none or a weaker one."""
    pairs = sorted(
        ((a, b) for a in range(len(old)) for b in range(len(new))),
        key=lambda pair: _fit(old[pair[0]], new[pair[1]]),
        reverse=True,
    )
    successors: dict[int, int] = {}
    for a, b in pairs:
        if a not in successors and b not in successors.values():
            successors[a] = b
    for number, before in enumerate(old):
        after = new[successors[number]] if number in successors else None
        is_same = after is not None and after.words == before.words
        if not before.strength or (not is_same and (elsewhere.get(before.words) or _is_implied(before, new))):
            continue
        if not after:
            yield Weakening(kind=Kind.DROPPED, subject=before.text)
        elif loss := _loss(before, after):
            yield loss


def _fit(before: Assertion, after: Assertion) -> tuple[bool, bool, float]:
    is_same = before.words == after.words
    likeness = 1.0 if is_same else _likeness(before.words, after.words)
    return is_same and before.tolerance == after.tolerance, is_same, likeness - (after.escapes != before.escapes) / 100


def _loss(before: Assertion, after: Assertion) -> Weakening | None:
    if after.strength and (escapes := after.escapes - before.escapes):
        return Weakening(kind=Kind.BYPASSED, subject=before.text, successor=min(escapes))
    is_broader = _BREADTH.get(after.exception, 0) > _BREADTH.get(before.exception, 0) and bool(before.exception)
    losses = {
        Kind.CANNOT_FAIL: not after.strength,
        Kind.TOLERANCE: after.tolerance > before.tolerance,
        Kind.UNORDERED: before.strength > after.strength == Strength.UNORDERED,
        Kind.WEAKER: after.strength < before.strength
        or after.wildcards > before.wildcards
        or is_broader
        or _checks_only_a_part(before, after)
        or _has_looser_bound(before, after),
    }
    kind = next((kind for kind, holds in losses.items() if holds), None)
    return Weakening(kind=kind, subject=before.text, successor=after.text) if kind else None


def _checks_only_a_part(before: Assertion, after: Assertion) -> bool:
    """Whether a value that was compared whole is now compared by its size, an element or the like."""
    wholes, parts = set(before.operands) - set(after.operands), set(after.operands) - set(before.operands)
    rests = (part.removeprefix(whole) for whole in wholes for part in parts if part.startswith(whole))
    return before.strength == Strength.EXACT and any(map(_A_PART_OF_IT.fullmatch, rests))


def _has_looser_bound(before: Assertion, after: Assertion) -> bool:
    """Whether the two differ only in the number that a value must be above or below, and that gave way."""
    differing = [(a, b) for a, b in zip(before.words, after.words, strict=False) if a != b]
    if len(differing) != 1 or len(before.words) != len(after.words):
        return False
    if differing[0] in ((">", ">="), ("<", "<=")):
        return "True" in before.words
    if not all(re.fullmatch(r"-?\d+(\.\d+)?", word) for word in differing[0]):
        return False
    lead = " ".join(before.words[: before.words.index(differing[0][0])])
    rises = float(differing[0][1]) > float(differing[0][0])
    return bool(
        re.search(r"^True .* <=?$|^isLess|^isAtMost" if rises else r"^True .* >=?$|^isGreater|^isAtLeast", lead)
    )


def _is_implied(before: Assertion, new: Sequence[Assertion]) -> bool:
    """Whether an exact assertion covers the whole of a value that `before` checked in part."""
    exact = (one for one in new if one.strength == Strength.EXACT and not one.escapes and not one.tolerance)
    wholes = {operand for one in exact if len(one.operands) > 1 for operand in one.operands if operand[0].islower()}
    if any(operand.startswith(f"{whole}.") for operand in before.operands for whole in wholes):
        return True
    if before.strength == Strength.EXCLUDES and "null" in "".join(before.words).lower():
        wholes |= {whole.rpartition(".")[0] for whole in wholes}
    return before.strength < Strength.EXACT and not wholes.isdisjoint(set(before.operands) - {"null", "true", "false"})


def _rows(node: Node) -> int:
    """Counts the elements of the outermost list that is written out below a node."""
    for part in descendants(node):
        if part.type.endswith("array_initializer"):
            return sum(not element.is_extra for element in part.named_children)
        if _LISTS.fullmatch(name_of(part)) and not text_of(part).partition("(")[2].startswith("new Object["):
            return len(arguments_of(part))
        if part.type == "string_literal" and node.type == "annotation":
            return max(1, sum(line.strip()[:1] not in ("", "#") for line in text_of(part).strip('"').splitlines()))
    return int(node.type == "annotation")


def _likeness(one: Sequence[str], other: Sequence[str]) -> float:
    first, second = (re.findall(r"\w+|\S", " ".join(words)) for words in (one, other))
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def _names(words: Sequence[str]) -> list[str]:
    return [word for word in words if word[:1].isalnum()]


def _heading(declaration: Node) -> str:
    return " ".join(map(text_of, annotations_of(declaration)))


def _modifiers(declaration: Node) -> set[str]:
    return {part.type for child in declaration.children if child.type == "modifiers" for part in child.children}
