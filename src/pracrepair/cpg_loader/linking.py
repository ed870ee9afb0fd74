"""Which methods a call can reach.

The compiled classes or Joern name each call's receiver type and signature. Joern's own linking misses inherited and
generic methods and those that override a library's, so the class hierarchy is walked here.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pracrepair.cpg_loader.call_sites import CONSTRUCTOR, CallSite
from pracrepair.source.syntax import Method, simple_type

OBJECT = "java.lang.Object"

Parameters = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Callee:
    id: str
    path: str
    owner: str
    """Joern's name for its class."""
    name: str
    parameters: Parameters
    """Erased and qualified."""
    source: Method | None
    """The method's declaration, or None if the compiler supplies it."""

    def accepts(self, arguments: int | None) -> bool:
        count = len(self.parameters)
        listed = self.source.node.child_by_field_name("parameters") if self.source else None
        varargs = listed is not None and any(child.type == "spread_parameter" for child in listed.children)
        return arguments is None or arguments == count or (varargs and arguments >= count - 1)

    @property
    def overridable(self) -> bool:
        first = self.source.node.children[0] if self.source else None
        modifiers = {child.type for child in first.children} if first and first.type == "modifiers" else set()
        return self.name != CONSTRUCTOR and not modifiers & {"private", "static"}


@dataclass(frozen=True)
class Resolved:
    """The types of a call, as the compiled classes or Joern give them."""

    receiver: str
    parameters: Parameters | None
    declarer: str | None = None
    """The class that declares the called method. Only the compiled classes tell it."""

    @classmethod
    def of(cls, full_name: str) -> "Resolved":
        method, _, signature = full_name.partition(":")
        return cls(method.rpartition(".")[0], None if "<unresolved" in signature else parameters_of(signature))


def parameters_of(signature: str) -> Parameters:
    return tuple(filter(None, signature.partition("(")[2].removesuffix(")").split(",")))


class Hierarchy:
    """Which types inherit from which."""

    def __init__(self, supertypes: Mapping[str, Sequence[str]]) -> None:
        self._supertypes = supertypes
        self._lineages: dict[str, list[str]] = {}
        self._subtypes: dict[str, list[str]] = defaultdict(list)
        for name in supertypes:
            for ancestor in self.lineage(name)[1:]:
                self._subtypes[ancestor].append(name)

    def __contains__(self, name: str) -> bool:
        return name in self._supertypes

    def subtypes(self, name: str) -> Sequence[str]:
        return self._subtypes.get(name, ())

    def lineage(self, name: str) -> list[str]:
        """Returns the type and its ancestors. A class comes before the interfaces that it implements."""
        if name not in self._lineages:
            self._lineages[name] = [name]  # Misread names can form a cycle.
            above = [ancestor for parent in self._supertypes.get(name, ()) for ancestor in self.lineage(parent)]
            # Keeping the last mention puts a shared ancestor after all that inherit from it.
            self._lineages[name] = list(dict.fromkeys(reversed([name, *above, OBJECT])))[::-1]
        return self._lineages[name]


class Linker:
    def __init__(self, hierarchy: Hierarchy, methods: Iterable[Callee]) -> None:
        self._hierarchy = hierarchy
        self._declared: dict[tuple[str, str], list[Callee]] = defaultdict(list)
        self._named: dict[str, list[Callee]] = defaultdict(list)
        for method in methods:
            self._declared[method.owner, method.name].append(method)
            if method.source:
                self._named[method.source.name if method.name == CONSTRUCTOR else f".{method.name}"].append(method)

    def targets(self, site: CallSite, resolved: Resolved | None) -> tuple[list[Callee], bool]:
        """The project's methods that the call may name, and whether that is certain."""
        if resolved is None:
            return self._by_name(site), False
        if resolved.declarer is not None:
            declared = self._declared.get((resolved.declarer, site.name), ())
            exact = [method for method in declared if method.parameters == resolved.parameters]
            alike = [method for method in declared if method.accepts(site.arguments)]
            return exact or alike, bool(exact) or not alike
        members = self._members(site, resolved.receiver)
        if resolved.parameters is not None:
            if exact := [method for method in members if method.parameters == resolved.parameters]:
                return [method for method in exact if method.owner == exact[0].owner], True
            if site.qualified:
                return [], True
            # A static import or an outer class's method, for which Joern may name the calling class.
            return [method for method in self._by_name(site) if method.parameters == resolved.parameters], False
        # Of methods that override one another, the nearest stands for all.
        fitting = {method.parameters: method for method in reversed(members) if method.accepts(site.arguments)}
        if fitting:
            return list(fitting.values()), len(fitting) == 1
        if site.qualified and resolved.receiver.startswith("java.") and resolved.receiver != OBJECT:
            return [], True
        return self._by_name(site), False

    def implementations(self, site: CallSite, resolved: Resolved, target: Callee | None) -> list[Callee]:
        """The methods that run in place of the target, or of a library's method, on subtypes of the receiver."""
        if site.name == CONSTRUCTOR or (target and not target.overridable) or f".{site.name}" not in self._named:
            return []
        found = []
        for subtype in self._hierarchy.subtypes(resolved.receiver):
            members = [method for method in self._members(site, subtype) if method.overridable]
            parameters = target.parameters if target else resolved.parameters
            if parameters is None:
                found += [method for method in members if method.accepts(site.arguments)]
            else:
                # The nearest class wins, and within it the same parameters win over narrowed ones.
                members = [method for method in members if _overrides(method, parameters, target)]
                nearest = [method for method in members if method.owner == members[0].owner]
                found += [method for method in nearest if method.parameters == parameters] or nearest
        return [method for method in dict.fromkeys(found) if method is not target]

    def _members(self, site: CallSite, receiver: str) -> list[Callee]:
        """The receiver's methods of that name, nearest first."""
        if site.name == CONSTRUCTOR and receiver not in self._hierarchy:
            # Joern may guess the package from a wildcard import, even for `this(...)`.
            named = self._named.get(site.qualifier, ())
            receiver = next((method.owner for method in named if method.path == site.path), receiver)
        owners = self._hierarchy.lineage(receiver)
        if site.name == CONSTRUCTOR:
            # An anonymous class hands its arguments to the class that it extends.
            owners = [owner for owner in owners[:2] if simple_type(owner) == site.qualifier][:1]
        return [method for owner in owners for method in self._declared.get((owner, site.name), ())]

    def _by_name(self, site: CallSite) -> list[Callee]:
        named = self._named.get(site.qualifier if site.name == CONSTRUCTOR else f".{site.name}", ())
        fitting = [method for method in named if method.accepts(site.arguments)]
        if site.qualified:
            return [method for method in fitting if simple_type(method.owner) == site.qualifier] or fitting
        return [method for method in fitting if method.path == site.path] or fitting


def _overrides(method: Callee, parameters: Parameters, target: Callee | None) -> bool:
    """Parameters have to be the same, except where the overridden method has a type variable."""
    if len(method.parameters) != len(parameters):
        return False
    if target and target.source:
        variable = [simple_type(p) != written for p, written in zip(parameters, target.source.parameters, strict=False)]
    else:
        variable = [parameter == OBJECT and method.name != "equals" for parameter in parameters]
    pairs = zip(method.parameters, parameters, variable, strict=False)
    return all(own == theirs or (is_variable and "." in own) for own, theirs, is_variable in pairs)
