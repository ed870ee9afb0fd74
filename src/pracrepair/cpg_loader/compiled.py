"""What the compiled classes tell of a project's types and calls, so that most callers need no analysis."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from pracrepair.cpg_loader.call_sites import CONSTRUCTOR, CallSite
from pracrepair.cpg_loader.joern import ClassPath, Joern, Row
from pracrepair.cpg_loader.linking import OBJECT, Hierarchy, Resolved
from pracrepair.cpg_loader.parts import Part
from pracrepair.source.sources import SourceFile, Sources, qualified_name
from pracrepair.source.syntax import simple_type

_LOCAL_CLASS = re.compile(r"\$\d")


class Readings(NamedTuple):
    """What the classes know of some call sites."""

    options: dict[CallSite, set[Resolved]]
    """For a site, the calls on its line of which it is one. It is absent if the classes cannot tell."""
    declarers: dict[str, list[str]]
    """The descriptors of the project's methods of the sites' name, by class."""

    def settled(self, site: CallSite) -> Resolved | None:
        """Returns a site's types, if the classes leave no doubt about them."""
        options = self.options.get(site, set())
        if len(options) != 1:
            return None
        [call] = options
        # A constructor may have hidden parameters, and javac may name Object in place of the receiver's own type.
        is_exact = len(call.parameters or ()) == site.arguments if site.name == CONSTRUCTOR else call.receiver != OBJECT
        return call if is_exact else None


class CompiledClasses:
    def __init__(self, joern: Joern, class_path: ClassPath, sources: Sources) -> None:
        self._joern, self._class_path, self._sources = joern, class_path, sources

    def hierarchy(self, parts: Iterable[Part]) -> Hierarchy:
        """Returns the hierarchy of all classes, with Joern's names for the local and anonymous ones of these parts."""
        analysed = {row["FULL_NAME"]: row["supertypes"] for part in parts for row in part.types}
        return Hierarchy(analysed | self._types["supertypes"])

    def files_of(self, classes: Iterable[str]) -> list[SourceFile]:
        sources = {self._types["sources"].get(name) for name in classes}
        return [file for file in self._sources if self._names[file.path] in sources]

    def read(self, sites: Sequence[CallSite], name: str = "") -> Readings:
        """Matches sites, which are all that have this name or else all, with the calls on their lines."""
        answer = self._joern.read(self._class_path, "calls", name)
        on_line = defaultdict(list)
        for source, calls in answer["calls"].items():
            for line, called, receiver, declarer, parameters in calls:
                made = simple_type(receiver) if called == CONSTRUCTOR else ""
                on_line[source, line, called, made].append(Resolved(receiver, tuple(parameters), declarer or None))
        places = {site: self._place(site) for site in sites}
        written = Counter(places.values())
        options = {}
        for site, place in places.items():
            calls = on_line.get(place, [])
            # The classes lack dead code, method references, and calls that go through an accessor.
            is_whole = len(calls) >= written[place] and self._is_traceable(site)
            if is_whole and all(call.declarer and not _LOCAL_CLASS.search(call.receiver) for call in calls):
                options[site] = set(calls)
        return Readings(options, answer["declarers"])

    def _place(self, site: CallSite) -> tuple[str, int, str, str]:
        return self._names[site.path], site.line, site.name, site.qualifier if site.name == CONSTRUCTOR else ""

    def _is_traceable(self, site: CallSite) -> bool:
        """Whether a site's line in the classes is its own. A constructor's call has that of its last argument."""
        is_placed = site.arguments is not None and (site.one_line or site.name != CONSTRUCTOR)
        return is_placed and not self._sources.has_namesakes([site.path])

    @cached_property
    def _types(self) -> Row:
        return self._joern.read(self._class_path, "types")

    @cached_property
    def _names(self) -> dict[str, str]:
        return {file.path: qualified_name(file) for file in self._sources}
