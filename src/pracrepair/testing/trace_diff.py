"""What a patch changes in a run: branch outcomes, statements run or no longer run, and values."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from pracrepair.errors import BadReference, EditRejected
from pracrepair.instrumentation.tracing import trace_text as text
from pracrepair.instrumentation.tracing.alignment import align, pair_invocations, pair_sites, rounds_of, wording
from pracrepair.instrumentation.tracing.sites import Site
from pracrepair.instrumentation.tracing.trace_table import Invocation, Step, Trace, same_method
from pracrepair.instrumentation.tracing.values import Value, differences, look_up
from pracrepair.source.patching import changed_methods
from pracrepair.source.syntax import Method
from pracrepair.testing.tracer import Tracer
from pracrepair.values.records import Changes

MOST_LINES = 28
_REPEATS = 2
"""How often one statement is reported for one reason in one invocation."""
_SHORTEST_TIMEOUT = 10


@dataclass(frozen=True)
class Difference:
    mark: str
    """The kind: `!` a branch outcome, `~` values, `-` only in the old run, `+` only in the new."""
    site: Site | None
    words: str


def describe_trace_diff(tracer: Tracer, test: str, changes: Changes, methods: Sequence[Method] = ()) -> str:
    """How the test's run through the changed methods, and through `methods`, differs with the patch."""
    original = tracer.sources()
    undoing = {path: original[path].data for path in changes.keys() & original.files.keys()}
    # What undoing the patch would change includes the methods that it adds.
    chosen = [*changed_methods(original, changes), *changed_methods(tracer.sources(changes), undoing), *methods]
    if not chosen:
        return "No trace diff: the patch changes no method that can be traced."
    try:
        old = tracer.trace([test], chosen).get(test)
        # A patch that makes the test hang should not cost a whole minute more.
        patience = max(_SHORTEST_TIMEOUT, min(60, round(old.result.seconds) * 10)) if old else 0
        new = tracer.trace([test], chosen, changes, timeout=patience, case=old.case).get(test) if old else None
    except (BadReference, EditRejected) as refusal:
        return f"No trace diff. {refusal}"
    return describe_difference(old, new) if old and new else f"No trace diff: {text.short_name(test)} did not run."


def describe_difference(old: Trace, new: Trace) -> str:
    lines = [f"Trace diff of {text.run_name(old)}, original -> patched"]
    before, after = text.ending(old.result), text.ending(new.result)
    lines.append(f"The test still {after}" if before == after else f"The test {before} -> {after}")
    lines += dict.fromkeys(f"[{note}]" for note in (*old.notes, *new.notes))
    if old.dropped or new.dropped:
        lines.append("[Only the start of these long runs is compared.]")
    if unreached := _unreached(old, new):
        lines.append(f"New or changed, but never run: line {text.some(unreached, 8)}")
    differing = [(invocation, found) for invocation, found in _compare(old, new) if found]
    body = list(_body(differing[:MOST_LINES]))
    if not body:
        ran = old.invocations or new.invocations
        return "\n".join(
            [*lines, "No traced step or value differs." if ran else "The test runs none of these methods."]
        )
    lines.append("! branch, ~ values, - no longer run, + newly run; line numbers are the patched file's except after -")
    room = MOST_LINES - len(lines)
    if len(body) > room:
        cut = f"[Cut: {text.count(len(differing), 'invocation')} differ. The trace tools show either version in full.]"
        body = [*body[: room - 1], cut]
    return "\n".join(lines + body)


def _unreached(old: Trace, new: Trace) -> list[str]:
    known = {wording(site) for sites in old.sites.values() for site in sites}
    ran = {(step.site.path, step.site.line) for step in new.steps}
    fresh = (site for sites in new.sites.values() for site in sites if wording(site) not in known)
    # A declaration without a value has no code to run.
    idle = (site for site in fresh if (site.path, site.line) not in ran and (site.reads or not site.writes))
    return [] if new.dropped or not new.steps else list(dict.fromkeys(str(site.line) for site in idle))


def _body(differing: Sequence[tuple[Invocation, Sequence[Difference]]]) -> Iterator[str]:
    told: dict[object, int] = {}
    for invocation, found in differing:
        heading = f"{text.call(invocation)} invocation {invocation.number}"
        shape = invocation.method, *((difference.mark, difference.site) for difference in found)
        if len(found) > 2 and told.setdefault(shape, invocation.number) != invocation.number:
            yield f"{heading}: differs at the same steps as invocation {told[shape]}"
        elif len(found) == 1:
            yield f"{heading}: {found[0].mark} {found[0].words}"
        else:
            yield from (f"{heading}:", *(f"  {row}" for row in _rows(found)))


def _rows(found: Sequence[Difference]) -> Iterator[str]:
    said: Counter[tuple[str, Site | None]] = Counter()
    left_out = []
    for mark, run in groupby(found, lambda difference: difference.mark):
        shown = 0
        for difference in run:
            said[mark, difference.site] += 1
            repeated = difference.site and said[mark, difference.site] > _REPEATS
            if difference.site and (repeated or (mark in "+-" and shown >= 4)):
                left_out.append(str(difference.site.line))
            else:
                shown += 1
                yield f"{mark} {difference.words}"
    if left_out:
        lines = text.some(list(dict.fromkeys(left_out)), 8)
        yield f"[and {text.count(len(left_out), 'more difference')}, at line {lines}]"


def _compare(old: Trace, new: Trace) -> list[tuple[Invocation, list[Difference]]]:
    compared: list[tuple[Invocation, list[Difference]]] = []
    methods = [*old.sites, *(m for m in new.sites if not any(same_method(m, other) for other in old.sites))]
    for method in methods:
        old_sites, new_sites = ([s for m in t.sites if same_method(m, method) for s in t.sites[m]] for t in (old, new))
        origins = pair_sites(old_sites, new_sites)
        starts = (trace.before_gap(trace.of(method)) for trace in (old, new))
        for one, other in pair_invocations(*starts):
            if one and other:
                compared.append((other, list(_invocations(one, other, origins, old, new))))
            elif (only := one or other) and not (new.gap if one else old.gap):
                words = f"{'no longer' if one else 'newly'} called; it {text.result_of(only, 60)}"
                compared.append((only, [Difference("-" if one else "+", None, words)]))
    return sorted(compared, key=lambda entry: entry[0].order)


def _invocations(
    old: Invocation, new: Invocation, origins: Mapping[Site, Site], old_run: Trace, new_run: Trace
) -> Iterator[Difference]:
    old_steps, new_steps = old_run.before_gap(old.steps), new_run.before_gap(new.steps)
    pairs = align(old_steps, new_steps, origins)
    cut_short = any(gap and (i.ended is None or i.ended > gap) for i, gap in ((old, old_run.gap), (new, new_run.gap)))
    while cut_short and pairs and None in pairs[-1]:
        pairs.pop()
    rounds = {s: r for steps in (old_steps, new_steps) for s, r in zip(steps, rounds_of(steps), strict=True)}
    given = [(n, v, new.arguments[n]) for n, v in old.arguments.items() if v.is_plain and new.arguments.get(n, v) != v]
    if given:
        yield Difference("~", None, f"called with {_transitions(given)}")
    for one, other in pairs:
        step = other or one
        assert step
        place = text.statement(step.site)
        if one and other and wording(one.site) != wording(other.site):
            place += f" (was {text.shorten(one.site.text, 60)})"
        place += text.round_tag(rounds[step])
        if one and other:
            yield from _steps(one, other, place)
        else:
            thrown = f"throws {step.thrown.show(80)}" if step.thrown else ""
            details = (place, text.listing(text.inputs(step), 3, 40), text.decision(step), thrown)
            yield Difference("+" if other else "-", step.site, "  ".join(filter(None, details)))
    if not cut_short and (before := text.result_of(old, 80)) != (after := text.result_of(new, 80)):
        yield Difference("~", None, f"{before} -> {after}")


def _steps(old: Step, new: Step, place: str) -> Iterator[Difference]:
    if old.outcome != new.outcome and None not in (old.outcome, new.outcome):
        read = text.listing(text.inputs(new), 3, 40)
        words = f"{place}: {text.truth(old.outcome)} -> {text.decision(new)}" + (f" with {read}" if read else "")
        yield Difference("!", new.site, words)
    elif (old.thrown and old.thrown.type) != (new.thrown and new.thrown.type):
        before, after = (f"throws {step.thrown.show(80)}" if step.thrown else "completes" for step in (old, new))
        yield Difference("!", new.site, f"{place}: {before} -> {after}")
    elif values := _written(old, new) or (_read(old, new) if new.outcome is None else []):
        yield Difference("~", new.site, f"{place}: {_transitions(values)}")


def _written(old: Step, new: Step) -> list[tuple[str, Value, Value]]:
    """Returns the variables that either step changed, and in which the two leave different values."""
    if old.after == new.after:
        return []
    touched = dict.fromkeys(name for step in (new, old) for name, _ in text.changes(step.before, step.after))
    ends = ((name, look_up(old.after, name), look_up(new.after, name)) for name in touched)
    found = [difference for name, one, other in ends if one and other for difference in differences(name, one, other)]
    # What a call was given says more than what became of it inside some object.
    return found if any("." not in name for name, _, _ in found) else [*(_read(old, new) if found else ()), *found]


def _read(old: Step, new: Step) -> list[tuple[str, Value, Value]]:
    if old.before == new.before:
        return []
    earlier = dict(text.inputs(old))
    return [(name, earlier[name], value) for name, value in text.inputs(new) if earlier.get(name, value) != value]


def _transitions(values: Sequence[tuple[str, Value, Value]]) -> str:
    phrases = [f"{name.removeprefix('this.')} {one.show(60)} -> {other.show(60)}" for name, one, other in values]
    return text.some(list(dict.fromkeys(phrases)), 3)


def distance(old: Trace, new: Trace) -> int:
    """How many invocations, steps, branch outcomes and values differ between two runs."""
    return sum(len(found) for _, found in _compare(old, new))
