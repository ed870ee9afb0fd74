"""What the traces of the tests show about a patch, before and after it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from pracrepair.instrumentation.tracing.alignment import pair_invocations, pair_sites, wording
from pracrepair.instrumentation.tracing.conditions import bare
from pracrepair.instrumentation.tracing.sites import Site
from pracrepair.instrumentation.tracing.trace_table import Invocation, Trace
from pracrepair.instrumentation.tracing.trace_text import result_of, shorten
from pracrepair.instrumentation.tracing.values import Value, differences
from pracrepair.source.syntax import Method, text_of

Traces = Mapping[str, Trace]

_WIDTH = 40
_RELATION = re.compile(r"[<>]=?|[=!]=")
_CASE = re.compile(r"([\w.]+)==[\w.]+")


@dataclass
class _Seen:
    """What all the traced tests did at one statement."""

    outcomes: set[bool] = field(default_factory=set)
    operands: dict[str, set[bool]] = field(default_factory=lambda: defaultdict(set))


class Comparison:
    """The patched methods' statements in both versions. Each version's traces come from one run."""

    def __init__(self, before: Traces, after: Traces) -> None:
        self._seen: dict[Site, _Seen] = defaultdict(_Seen)
        for trace in (*before.values(), *after.values()):
            for step in trace.steps:
                seen = self._seen[step.site]
                seen.outcomes.update(() if step.outcome is None else (step.outcome,))
                for operand, holds in step.conditions:
                    seen.operands[" ".join(operand.split())].add(holds)
        old, new = (next(iter(traces.values())).sites for traces in (before, after))
        earlier = {(method.owner, method.signature): sites for method, sites in old.items()}
        self._written: dict[Site, Site | None] = {}
        """Each new or edited statement of a method that ran, with the one that it replaces."""
        for method, sites in new.items():
            if any(site in self._seen for site in sites):
                originals = earlier.get((method.owner, method.signature), [])
                kept, origins = set(map(wording, originals)), pair_sites(originals, sites)
                self._written |= {site: origins.get(site) for site in sites if wording(site) not in kept}

    def unreached_code(self) -> Iterator[str]:
        """A real fix often brings untested error handling, so neither a `throw` nor a small share is a doubt."""
        written = [site for site in self._written if site.node.type != "throw_statement"]
        unreached = [site for site in written if site not in self._seen]
        if unreached and 2 * len(unreached) >= len(written):
            yield (
                f"{_where(unreached[0])}: no traced test reaches `{shorten(unreached[0].text, 60)}`. "
                f"That is so for {len(unreached)} of the {len(written)} new or changed statements."
            )

    def unwitnessed_rewrites(self, is_witnessed: Callable[[Site], bool]) -> Iterator[str]:
        """Statements that compute something else now, while only the targets say what they should compute."""
        for site, origin in self._written.items():
            computes = site.kind == "statement" and site.node.type != "throw_statement"
            if not origin or not computes or site not in self._seen or origin not in self._seen:
                continue
            if not is_witnessed(origin) and not (_is_constant_method(origin) and _is_constant_method(site)):
                yield f"{_where(site)}: the statement was rewritten, and no passing test shows what it has to do."

    def switched_off(self) -> Iterator[str]:
        """Edited conditions that, as far as the tests can tell, might as well have been deleted."""
        inserted = (self._seen[site] for site, origin in self._written.items() if not origin and site in self._seen)
        elsewhere = [text for seen in inserted for text, values in seen.operands.items() if len(values) > 1]
        for site, origin in self._written.items():
            if not origin or origin not in self._seen or site not in self._seen:
                continue
            if _moves_a_bound(origin, site) or _lists_another_case(origin, site):
                continue
            old, new = self._seen[origin], self._seen[site]
            gone = [text for text, values in old.operands.items() if text not in new.operands and len(values) > 1]
            came = [text for text, values in new.operands.items() if text not in old.operands and len(values) > 1]
            cut_off = [
                text
                for text, values in old.operands.items()
                if text in site.text and values - new.operands.get(text, set())
            ]
            if len(new.outcomes) == 1 and old.outcomes - new.outcomes:
                always = str(*new.outcomes).lower()
                yield f"{_where(site)}: the changed condition is {always} in every traced test, as a constant would be."
            elif len(gone) > len(came) + len(elsewhere):
                yield f"{_where(site)}: `{shorten(gone[0], 60)}` told cases apart, and nothing does so in its place."
            elif cut_off and len(came) <= len(gone):
                yield f"{_where(site)}: `{shorten(cut_off[0], 60)}` no longer decides a case that it used to."


def _moves_a_bound(old: Site, new: Site) -> bool:
    """A check that still compares the same things before it throws. Suites often lack the case that it rejects."""
    throws = bool(new.guarded and new.guarded.text and re.match(rb"[{\s]*throw\b", new.guarded.text))
    return throws and _RELATION.sub("", old.text) == _RELATION.sub("", new.text)


def _lists_another_case(old: Site, new: Site) -> bool:
    """As when `kind == A || kind == B` gains `|| kind == C`. The other cases may have no test."""
    before, after = ({"".join(case.split()) for case in _cases(site)} for site in (old, new))
    subjects = {found[1] if (found := _CASE.fullmatch(case)) else None for case in after}
    return before < after and len(subjects) == 1 and None not in subjects


def _cases(site: Site) -> list[str]:
    return text_of(bare(site.condition)).split("||") if site.condition else []


def _is_constant_method(site: Site) -> bool:
    """A body that only returns a literal does the same for every input, so one test shows all that it does."""
    body = site.node.parent
    alone = bool(body and body.parent and body.parent.type == "method_declaration" and body.named_child_count == 1)
    values = [part.type for part in site.node.named_children] if site.node.type == "return_statement" else []
    return alone and len(values) == 1 and values[0].endswith(("_literal", "true", "false"))


def _where(site: Site) -> str:
    return f"{site.path.rpartition('/')[2]}:{site.line}"


def changed_runs(before: Traces, after: Traces) -> dict[str, str]:
    """For each test in which a patched method now ends differently on the same arguments, the first such call."""
    found = {}
    for test in sorted(before.keys() & after.keys()):
        old, new = before[test], after[test]
        pairs = (pair_invocations(_whole(old, method), _whole(new, method)) for method in old.sites)
        for one, other in chain.from_iterable(pairs):
            if one and other and one.arguments == other.arguments and (change := _change(one, other)):
                found[test] = f"{one.method} {change}"
                break
    return found


def _whole(trace: Trace, method: Method) -> list[Invocation]:
    """The calls that ended before any event was dropped."""
    return [c for c in trace.of(method) if c.ended is not None and not (trace.gap and c.ended >= trace.gap)]


def _change(old: Invocation, new: Invocation) -> str:
    if old.thrown and new.thrown and old.thrown.type != new.thrown.type:
        return "throws {} where before it throws {}".format(*_contrast(new.thrown, old.thrown))
    if bool(old.thrown) != bool(new.thrown):
        return f"{result_of(new, _WIDTH)} where before it {result_of(old, _WIDTH)}"
    if old.returned and new.returned:
        for part, was, now in differences("result", old.returned, new.returned):
            if part == "result":
                return "returns {} where before it returns {}".format(*_contrast(now, was))
            return "returns with {} as {} and not {}".format(part, *_contrast(now, was))
    states = [call.steps[-1].after if call.steps else {} for call in (old, new)]
    for name, given in old.arguments.items():
        if not given.is_plain and all(name in state for state in states):
            for part, was, now in differences(name, states[0][name], states[1][name]):
                return "leaves {} as {} and not {}".format(part, *_contrast(now, was))
    return ""


def _contrast(now: Value, was: Value) -> tuple[str, str]:
    """Two values that differ, each written shortly and so that the difference shows."""
    short = now.show(_WIDTH), was.show(_WIDTH)
    if short[0] != short[1]:
        return short
    if now.type != was.type:
        return f"{short[0]} ({now.type})", f"{short[1]} ({was.type})"
    if str(now) == str(was):
        return f"another {short[0]}", "one that differs deeper down"
    parting = next(at for at, (one, other) in enumerate(zip_longest(str(now), str(was))) if one != other)
    start = max(parting - _WIDTH // 4, 0)
    return "..." + shorten(str(now)[start:], _WIDTH), "..." + shorten(str(was)[start:], _WIDTH)
