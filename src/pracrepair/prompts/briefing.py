"""The bug as every prompt of a run describes it. It stands first and never changes, so that providers cache it."""

from dataclasses import dataclass

from pracrepair.diagnosis.localisation.stacks import thrown_chain
from pracrepair.prompts.surroundings import fields_used, inherited_documentation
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


@dataclass(frozen=True)
class Excerpt:
    declaration: Declaration
    title: str
    code: str


def excerpt(sources: Sources, found: Declaration, marked: tuple[int, ...] = (), most: int = 400) -> Excerpt:
    """Documentation may come from any file in `sources`."""
    parts = inherited_documentation(sources, found), listing(sources[found.path], found, marked, most)
    return Excerpt(found, title(found), "\n".join(filter(None, parts)))


class Briefing:
    def __init__(self, state: State, sources: Sources) -> None:
        self._sources = sources.hiding(state.settings.hides)
        self._visible = self._sources.visible
        self.located = state.located
        failures = list({failure.id: failure for failure in reversed(state.failures)}.values())[::-1]
        self.failures = [(failure, self._stack(failure)) for failure in failures[:_FAILURES_SHOWN]]
        self.further_failures = [failure.id for failure in failures[_FAILURES_SHOWN:]]
        self.further_lines = [
            f"{failure.id}: {clip(' '.join((failure.message or failure.exception).split()), 160)}"
            for failure in failures[_FAILURES_SHOWN:]
        ]
        self.tests = self._test_code(failures[0]) if failures else []
        suspects = [suspect for suspect in state.suspects if suspect.path in self._visible.files]
        listed = len(suspects) if self.located else _SUSPECTS_LISTED
        self.code = [code for suspect in suspects[:listed] if (code := self._suspect_code(suspect))]
        self.fields = fields_used(sources, ((one.declaration, one.code) for one in (*self.tests, *self.code)))
        self.further_suspects = [
            f"{suspect.owner.rpartition('.')[2]}#{suspect.name} (line {suspect.line})"
            for suspect in suspects[listed:_SUSPECTS_NAMED]
        ]

    @property
    def shown_whole(self) -> set[Declaration]:
        """What a later part of the prompt need not repeat."""
        return {code.declaration for code in (*self.tests, *self.code) if " not shown]" not in code.code}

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
            rows.append(f"Caused by {clip(said, 300)}" if rows else clip(said, 800))
            places = [place for place in dict.fromkeys(thrown.places) if place not in seen]
            rows += map(self._frame, places[:_FRAMES_SHOWN])
            rows += [f"  and {len(places) - _FRAMES_SHOWN} more frames"] if places[_FRAMES_SHOWN:] else []
            seen.update(places)
        return "\n".join(rows)

    def _frame(self, place: Place) -> str:
        file = self._sources[place.path]
        method = file.outline.method_at(place.line)
        name = f"{method.owner.rpartition('.')[2]}#{method.name}" if method else file.path.rpartition("/")[2]
        shown = file.role != "test" and not file.hidden and 0 < place.line <= len(file.lines)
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

    def _suspect_code(self, suspect: Suspect) -> Excerpt | None:
        found = self._sources[suspect.path].outline.declaration_at(suspect.line)
        if not found:
            return None
        lines = tuple(line.line for line in suspect.lines)
        if self.located:
            return self.excerpt(found, lines)
        return self.excerpt(found, lines[:3], _LINES_OF_A_SUSPECT if isinstance(found, Method) else 12)
