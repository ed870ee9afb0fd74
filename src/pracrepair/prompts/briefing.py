"""The bug as every prompt of a run describes it. It stands first and never changes, so that providers cache it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from pracrepair.diagnosis.localisation.stacks import thrown_chain
from pracrepair.prompts import selection
from pracrepair.prompts.surroundings import fields_used, inherited_documentation
from pracrepair.source.frames import read_frame
from pracrepair.source.sources import Sources
from pracrepair.source.syntax import Declaration, Method
from pracrepair.source.test_ids import TestId
from pracrepair.state import State
from pracrepair.testing.coverage.agent import Place
from pracrepair.tools.listings import listing, title
from pracrepair.tools.paging import clip
from pracrepair.values.records import Suspect, TestResult

_FAILURES_SHOWN = 3
_FRAMES_SHOWN = 12
_SUSPECTS_NAMED = 10
_SUSPECTS_LISTED = 3
_LINES_OF_A_SUSPECT = 60
_LINES_OF_A_TEST = 60
_LINES_OF_A_CLASS = 12
_LIBRARY_FRAMES = 4
_LEADING_SCORE = 0.2
"""The score from which a suspect is shown at greater length."""
_LINES_OF_A_LEADER = 110
_WORDS_OF_A_LEADER = 700
_FEW_WORDS = 200
_LEAST_NAMED = 0.002
_SHORTEST_EXCERPT = 200
_MOST_PARTNERS = 4
_USERS_OF_FIELDS = 5
_FAILURES_COMPARED = 8
_CHARACTERS_OF_ANOTHER_TEST = 1200
_CALLED = re.compile(r"\w+(?=\()")


@dataclass(frozen=True)
class Excerpt:
    declaration: Declaration
    title: str
    code: str


def excerpt(
    sources: Sources,
    found: Declaration,
    marked: tuple[int, ...] = (),
    most: int = 400,
    *,
    ran: Collection[int] = (),
    said: int = _WORDS_OF_A_LEADER,
) -> Excerpt:
    """Lists a declaration with `said` characters of its documentation, which may come from any file in `sources`."""
    code = listing(sources[found.path], found, marked, most, ran=ran, said=said)
    return Excerpt(found, title(found), "\n".join(filter(None, (inherited_documentation(sources, found, said), code))))


class Briefing:
    def __init__(self, state: State, sources: Sources) -> None:
        self._sources = sources.hiding(state.settings.hides)
        self._visible = self._sources.visible
        self.located = state.located
        failures = list({failure.id: failure for failure in reversed(state.failures)}.values())[::-1]
        self.tests = self._test_code(failures[0]) if failures else []
        if state.variant.additions:
            self.tests += self._most_different_test(failures[1:])
        self.failures = [(failure, self._stack(failure)) for failure in failures[:_FAILURES_SHOWN]]
        self.further_failures = [failure.id for failure in failures[_FAILURES_SHOWN:]]
        self.further_lines = [
            f"{failure.id}: {clip(' '.join((failure.message or failure.exception).split()), 160)}"
            for failure in failures[_FAILURES_SHOWN:]
        ]
        suspects = [suspect for suspect in state.suspects if suspect.path in self._visible.files]
        is_ranked = state.variant.additions and not self.located and any(suspect.lines for suspect in suspects)
        self.is_flat = is_ranked and selection.is_flat(suspects)
        self.partners: list[Excerpt] = []
        if is_ranked:
            self.code = [] if self.is_flat else self._likely_code(suspects)
            self.partners = self._partners(suspects)
            self._shorten_titles()
        else:
            listed = suspects if self.located else suspects[:_SUSPECTS_LISTED]
            self.code = [code for suspect in listed if (code := self._suspect_code(suspect))]
        self.at_the_cause = self._code_at(state.reproduction.places) if state.reproduction else []
        users = (*self.tests, *self.at_the_cause, *self.code[:_USERS_OF_FIELDS])
        self.fields = fields_used(self._sources, ((one.declaration, one.code) for one in users))
        shown = {one.declaration for one in (*self.code, *self.partners)}
        names = {f"{s.owner.rpartition('.')[2]}#{s.name}": s for s in reversed(suspects[:_SUSPECTS_NAMED])}
        self.further_suspects = [
            f"{name} (line {suspect.line})"
            for name, suspect in sorted(names.items(), key=lambda pair: -pair[1].score)
            if self._declaration_of(suspect) not in shown
            and f"{name}(" not in state.failing_path
            and (not is_ranked or suspect.score >= _LEAST_NAMED)
        ]

    @property
    def shown_whole(self) -> set[Declaration]:
        """What a later part of the prompt need not repeat."""
        shown = (*self.tests, *self.code, *self.partners, *self.at_the_cause)
        return {code.declaration for code in shown if " not shown]" not in code.code}

    def excerpt(self, found: Declaration, marked: tuple[int, ...] = (), most: int = 400) -> Excerpt:
        """Returns an excerpt of a file that is not excluded, with no word from one that is."""
        return excerpt(self._visible, found, marked, most)

    def _stack(self, failure: TestResult) -> str:
        """The failure and its causes, each with the project's own frames."""
        rows: list[str] = []
        seen: set[Place] = set()
        chain = thrown_chain(self._sources, failure)
        for thrown in chain[:1] + chain[1:][-2:]:
            said = ": ".join(filter(None, [thrown.exception or failure.status, thrown.message.strip()]))
            rows.append(f"Caused by {clip(said, 300)}" if rows else clip(said, 1200))
            places = [
                place for place in dict.fromkeys(thrown.places) if place not in seen and not self._is_bridge(place)
            ]
            rows += [] if thrown.places or seen else _library_frames(failure)
            rows += map(self._frame, places[:_FRAMES_SHOWN])
            rows += [f"  and {len(places) - _FRAMES_SHOWN} more frames"] if places[_FRAMES_SHOWN:] else []
            seen.update(places)
        return "\n".join(rows)

    def _is_bridge(self, place: Place) -> bool:
        """Whether a frame is of a method that javac made. It has the line of its class."""
        outline = self._sources[place.path].outline
        return not outline.method_at(place.line) and any(declared.line == place.line for declared in outline.types)

    def _frame(self, place: Place) -> str:
        file = self._sources[place.path]
        method = file.outline.method_at(place.line)
        name = f"{method.owner.rpartition('.')[2]}#{method.name}" if method else file.path.rpartition("/")[2]
        is_listed = any(test.declaration == method for test in self.tests)
        shown = not is_listed and not file.hidden and 0 < place.line <= len(file.lines)
        return f"  at {name} line {place.line}" + (f": {clip(file.quote(place.line).strip(), 160)}" if shown else "")

    def _test_code(self, failure: TestResult) -> list[Excerpt]:
        """The test method and the test code between it and the failure, with the lines that were running."""
        marks: dict[Declaration, tuple[int, ...]] = {}
        for place in (place for thrown in thrown_chain(self._sources, failure) for place in reversed(thrown.places)):
            file = self._sources[place.path]
            if file.role == "test" and (method := file.outline.method_at(place.line)):
                marks[method] = (*marks.get(method, ()), place.line)
        owner, name = TestId.parse(failure.id)
        if not any(method.name == name for method in marks):
            declared = (m for t in self._sources.types(owner) for m in self._sources[t.path].outline.methods)
            marks = {method: () for method in declared if method.name == name and method.owner == owner} | marks
        visible = [(method, lines) for method, lines in marks.items() if method.path in self._visible.files]
        return [self.excerpt(method, lines, _LINES_OF_A_TEST) for method, lines in visible[:3]]

    def _code_at(self, places: Sequence[tuple[str, int]]) -> list[Excerpt]:
        """Returns the methods around some lines, unless they are shown already."""
        shown = {code.declaration for code in (*self.tests, *self.code, *self.partners)}
        marks: dict[Declaration, tuple[int, ...]] = {}
        for path, line in places:
            method = self._visible[path].outline.method_at(line) if path in self._visible.files else None
            if method and method not in shown:
                marks[method] = (*marks.get(method, ()), line)
        first = list(marks.items())[:_MOST_PARTNERS]
        return [self.excerpt(method, lines, _LINES_OF_A_SUSPECT) for method, lines in first]

    def _most_different_test(self, failures: Sequence[TestResult]) -> list[Excerpt]:
        """Returns the other failing test with the most new names, since it may meet the fault in another place."""
        known = {word for test in self.tests for word in _CALLED.findall(test.code)}
        others = [code for failure in failures[:_FAILURES_COMPARED] for code in self._test_code(failure)[:1]]
        short = (code for code in others if len(code.code) <= _CHARACTERS_OF_ANOTHER_TEST)
        news = {code: set(_CALLED.findall(code.code)) - known - {code.declaration.name} for code in short}
        return sorted((code for code in news if len(news[code]) > 1), key=lambda code: -len(news[code]))[:1]

    def _likely_code(self, suspects: Sequence[Suspect]) -> list[Excerpt]:
        chosen: dict[Declaration, Excerpt] = {}
        room = selection.MOST_CHARACTERS
        for suspect in suspects:
            found = self._declaration_of(suspect)
            if not found or found in chosen or (chosen and not selection.repays(suspect, _SHORTEST_EXCERPT)):
                continue
            is_leader = not chosen or suspect.score >= _LEADING_SCORE
            most, said = (_LINES_OF_A_LEADER, _WORDS_OF_A_LEADER) if is_leader else (_LINES_OF_A_SUSPECT, _FEW_WORDS)
            marked = tuple(line.line for line in suspect.lines[:2] if line.score > suspect.lines[-1].score)
            if not isinstance(found, Method):
                marked, most = tuple(line.line for line in suspect.lines[:3]), _LINES_OF_A_CLASS
            code = excerpt(self._visible, found, marked, most, ran=suspect.ran, said=said)
            if not chosen or (len(code.code) <= room and selection.repays(suspect, len(code.title + code.code))):
                chosen[found] = code
                room -= len(code.code)
        return list(chosen.values())

    def _partners(self, suspects: Sequence[Suspect]) -> list[Excerpt]:
        shown = [code.declaration for code in self.code]
        leaders = (found for found in shown[:1] if isinstance(found, Method) and suspects[0].score >= _LEADING_SCORE)
        others = dict.fromkeys(other for found in leaders for other in selection.partners(self._visible, found))
        new = [other for other in others if other not in shown][:_MOST_PARTNERS]
        return [excerpt(self._visible, other, most=_LINES_OF_A_SUSPECT, said=_FEW_WORDS) for other in new]

    def _shorten_titles(self) -> None:
        """Names each folder once, unless a file's name alone would be ambiguous."""
        names = Counter(PurePosixPath(path).name for path in self._sources.files)
        folders: set[PurePosixPath] = set()
        for excerpts in (self.tests, self.code, self.partners):
            for index, code in enumerate(excerpts):
                path = PurePosixPath(code.declaration.path)
                if path.parent in folders and names[path.name] == 1:
                    excerpts[index] = replace(code, title=code.title.replace(str(path), path.name))
                folders.add(path.parent)

    def _declaration_of(self, suspect: Suspect) -> Declaration | None:
        return self._sources[suspect.path].outline.declaration_at(suspect.line)

    def _suspect_code(self, suspect: Suspect) -> Excerpt | None:
        found = self._declaration_of(suspect)
        if not found:
            return None
        lines = tuple(line.line for line in suspect.lines)
        if self.located:
            return self.excerpt(found, lines)
        return self.excerpt(found, lines[:3], _LINES_OF_A_SUSPECT if isinstance(found, Method) else _LINES_OF_A_CLASS)


def _library_frames(failure: TestResult) -> list[str]:
    """Returns the first few different frames of a stack that has none of the project's."""
    frames = dict.fromkeys(line.strip() for line in failure.stack.splitlines() if read_frame(line))
    return [f"  {frame}" for frame in list(frames)[:_LIBRARY_FRAMES]]
