"""The piece of the graph that tells who calls one method, made from as few parts as will do."""

from collections import defaultdict
from collections.abc import Iterable

from pracrepair.cpg_loader.call_sites import CallSite, called_name, sites_naming
from pracrepair.cpg_loader.compiled import CompiledClasses
from pracrepair.cpg_loader.joern import Fragment
from pracrepair.cpg_loader.linking import Hierarchy, Resolved
from pracrepair.cpg_loader.parts import Parts, method_id
from pracrepair.cpg_loader.skeleton import resolve, skeleton
from pracrepair.source.sources import Sources
from pracrepair.source.syntax import Method


def calls_of(method: Method, sources: Sources, classes: CompiledClasses, parts: Parts) -> Fragment:
    """Returns the calls that can reach a method, and the methods through which they do.

    Every call with the method's name is a candidate. The compiled classes rule out or settle most of them, and Joern
    analyses the bodies around the others. Of the classes that declare a related method it reads only the declarations.
    """
    sites = [site for file in sources for site in sites_naming(file, method)]
    readings = classes.read(sites, called_name(method))
    own = parts.get(sources[method.path], [method.node.start_byte])
    owner = next((declared.owner for declared in own.methods if declared.source == method), method.owner)
    family = _Family(owner, classes.hierarchy([own]))
    sites = [site for site in sites if site not in readings.options or any(map(family.may_run, readings.options[site]))]

    built = {method.path: own}
    for path, needed in _bytes_by_file(site for site in sites if not readings.settled(site)).items():
        needed += [method.node.start_byte] if path == method.path else []
        # A new overload can take a call in dead code, which leaves no trace in the caller's classes.
        built[path] = parts.get(sources[path], needed, depends_on=str(readings.declarers))
    calls = {site: resolve(site, readings, built.get(site.path)) for site in sites}

    hierarchy = classes.hierarchy(built.values())
    related = {name for call in set(calls.values()) if call for name in family.deciding(call, hierarchy)}
    for file in classes.files_of(related & readings.declarers.keys()):
        built[file.path] = built.get(file.path) or parts.get(file, [])
    return _leading_to(method_id(method), skeleton(built, calls, hierarchy))


class _Family:
    """The types on which a method of one class can be called."""

    def __init__(self, owner: str, hierarchy: Hierarchy) -> None:
        self._above = set(hierarchy.lineage(owner))
        self._below = set(hierarchy.subtypes(owner))
        self._all = self._above.union(*map(hierarchy.lineage, self._below))

    def may_run(self, call: Resolved) -> bool:
        return call.receiver in self._all and call.declarer not in self._below

    def deciding(self, call: Resolved, hierarchy: Hierarchy) -> set[str]:
        """Returns the classes whose declarations decide whether a call reaches the method."""
        names = {call.declarer} if call.declarer else set(hierarchy.lineage(call.receiver))
        if call.receiver not in self._above | self._below:
            # A subclass may implement an interface with the method that it inherits, unless it overrides that.
            for subtype in self._below.intersection(hierarchy.subtypes(call.receiver)):
                names.update(hierarchy.lineage(subtype))
        return names


def _bytes_by_file(sites: Iterable[CallSite]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for site in sites:
        found[site.path].append(site.span[0])
    return found


def _leading_to(method: str, whole: Fragment) -> Fragment:
    dispatches = [edge for edge in whole.edges if edge[0] == "DISPATCHES_TO" and edge[2] == method]
    named = {method, *(edge[1] for edge in dispatches)}
    calls = [edge for edge in whole.edges if edge[0] in ("CALL", "MAY_CALL") and edge[2] in named]
    ids = named | {edge[1] for edge in calls}
    return Fragment([node for node in whole.nodes if node[1]["id"] in ids], dispatches + calls)
