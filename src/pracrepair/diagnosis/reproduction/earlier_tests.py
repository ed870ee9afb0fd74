"""The search for an earlier test that leaves state which makes this one fail, or which this one needs."""

import math
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence

from pracrepair.diagnosis.history.narrowing import narrowed
from pracrepair.diagnosis.reproduction.notes import Change, Input, Notes
from pracrepair.diagnosis.reproduction.places import short
from pracrepair.diagnosis.reproduction.trials import ALONE, Finding, Habit, Steps, Trials
from pracrepair.source.sources import qualified_name
from pracrepair.source.test_ids import TestId
from pracrepair.values.conditions import Kind, Under

_SETTINGS = {Kind.ZONE: "the default time zone", Kind.LOCALE: "the default locale"}
"""The agent's names for the settings of the JVM that are no properties."""
_SUSPECTS_A_BATCH = 8
_LARGEST_BATCH = 32
_BATCH_SECONDS = 15


def earlier_tests(trials: Trials, seen: Notes) -> Steps:
    """Runs the other tests before this one, likeliest first, and watches who changes what this one reads.

    Whoever does is tried by itself, since a later test may have cleaned up after it.
    """
    if trials.habit == Habit.FLIPS:
        return
    reads = {read.subject: read for read in seen.of(Kind.ORDER)}
    reads |= {name: uses[0] for kind, name in _SETTINGS.items() if (uses := seen.of(kind))}
    watch = trials.watching("state", state=[*reads] or ["nothing"])
    changes: list[Change] = []
    cleared: set[tuple[object, ...]] = set()
    batches = deque(_batches(trials, seen, reads))
    while batches:
        batch = batches.popleft()
        trial = trials.run(Under(after=batch), watch, total=_BATCH_SECONDS if len(batch) > 1 else 4 * _BATCH_SECONDS)
        trials.tried["earlier test"] += len(set(trial.notes.ran) - set(seen.ran))
        if rest := _after(batch, TestId.parse(trial.stopped_in).outer_class):
            batches.append(rest)
        new = [
            change
            for change in trial.notes.changes
            if change.test not in (trials.test, TestId.parse(trials.test).owner)
        ]
        changes += new
        yield None
        for suspect in _suspects(new, changes, cleared):
            if trials.turns(Under(after=(suspect,))):
                yield _finding(trials, (suspect,), reads, changes)
            yield None
        if trials.differs(trial) and trials.turns(Under(after=batch)):
            yield _finding(trials, _shrunk(trials, batch), reads, changes)


def _batches(trials: Trials, seen: Notes, reads: dict[str, Input]) -> Iterator[tuple[str, ...]]:
    own = TestId.parse(trials.test)
    if not own.method:
        yield from [] if seen.pinned else [seen.ran[::-1]]
    elif not seen.pinned:
        yield (own.outer_class,)
    else:
        whole = trials.service.run([own.outer_class], trials.version).report.by_test()
        yield from filter(None, [_before(list(whole), trials.test)])
    if trials.module.tests.isolated:
        return
    classes = dict.fromkeys(TestId(name).outer_class for name in trials.module.tests.classes)
    reported = tuple(t for t in _before(trials.failed_run.order, trials.test) if TestId.parse(t).outer_class in classes)
    scores = _relevance(trials, reads)
    others = sorted(classes.keys() - {own.outer_class}, key=lambda name: (name not in reported, -scores[name], name))
    size = 2
    while others:
        yield tuple(others[:size])
        if size == 4 and len(reported) > 2:  # Some failures take several tests, in their order.
            yield reported
        others, size = others[size:], min(2 * size, _LARGEST_BATCH)
    if len(reported) > 1 and size <= 4:
        yield reported


def _before(order: Sequence[str], test: str) -> tuple[str, ...]:
    own = TestId.parse(test)
    end = next((at for at, other in enumerate(order) if other in (test, own.owner, own.outer_class)), len(order))
    return tuple(order[:end])


def _after(batch: tuple[str, ...], stopped_in: str) -> tuple[str, ...]:
    return batch[batch.index(stopped_in) + 1 :] if stopped_in in batch else ()


def _relevance(trials: Trials, reads: dict[str, Input]) -> Counter[str]:
    """Scores the test classes by how much their text has to do with the state that the test reads."""
    texts = {qualified_name(file): file.text for file in trials.service.project.sources if file.role == "test"}
    patterns = set()
    for name in reads:
        if name in _SETTINGS.values():
            patterns.add(r"(?:TimeZone|Locale)\.setDefault")
        elif " " in name:
            patterns.add(re.escape(f'"{name.split()[-1]}"'))
        else:
            owner = short(name, 2).partition(".")[0].partition("$")[0]
            patterns |= {rf"{owner}\b", rf"{owner}\.(?:set|add|put|register|clear|reset|remove|init|\w+ = )"}
    scores: Counter[str] = Counter()
    for pattern in map(re.compile, patterns):
        users = [name for name, text in texts.items() if pattern.search(text)]
        scores.update({name: round(100 / math.sqrt(len(users))) for name in users})
    return scores


def _suspects(new: Sequence[Change], known: Sequence[Change], cleared: set[tuple[object, ...]]) -> list[str]:
    """Returns the tests that made changes unlike any tried so far. What many tests change is likely a cache."""
    changers = Counter(change.name for change in known)
    suspects: list[str] = []
    for change in sorted(new, key=lambda change: changers[change.name]):
        likeness = change.name, change.stack[:2], change.after if change.after.isalpha() else ""
        if likeness not in cleared and change.test not in suspects and len(suspects) < _SUSPECTS_A_BATCH:
            suspects.append(change.test)
            cleared.add(likeness)
    return suspects


def _shrunk(trials: Trials, batch: Sequence[str]) -> tuple[str, ...]:
    def suffice(some: Sequence[str]) -> bool:
        return trials.differs(trials.run(Under(after=tuple(some))))

    classes = narrowed(batch, suffice)
    methods = [test for test in dict.fromkeys(trials.run(Under(after=tuple(classes))).notes.ran) if test != trials.test]
    return tuple(narrowed(methods, suffice) if methods and suffice(methods) else classes)


def _finding(trials: Trials, earlier: tuple[str, ...], reads: dict[str, Input], known: Sequence[Change]) -> Finding:
    if not TestId.parse(earlier[0]).method:
        earlier = _shrunk(trials, earlier)
    under, places = Under(after=earlier), trials.places
    left = trials.run(under, trials.watching("state", state=[*reads] or ["nothing"])).notes.changes
    changers = Counter(change.name for change in known)
    changes = [change for change in left if change.test != trials.test and change.stack]
    # A line of the test that sets a plain value says more than a cache that fills on the way.
    changes.sort(key=lambda c: (changers[c.name], places.side_of(c.stack[:2]) == "code", c.before == c.after))
    who = " and ".join(map(short, earlier))
    is_needed = trials.habit == Habit.FAILS
    lines = [f"It {'passes' if is_needed else 'fails'} after {who}, and {'fails' if is_needed else 'passes'} alone."]
    for change in changes[:2]:
        read = reads[change.name]
        was = f", where it was {change.before}" if change.before and change.before != change.after else ""
        lines.append(f"{short(change.test)} {_leaves(change)}{was}. It does so {places.along(change.stack)}.")
        lines.append(f"This test reads that {places.along(read.stack)}.")
    if not changes:
        lines.append(
            "No static field or setting that it reads was seen to change. The state may lie in a file or a library."
        )
    culprit = f"{who}, which {_leaves(changes[0])}" if changes else who
    if is_needed:
        return Finding(Kind.ORDER, ALONE, f"it needs {culprit}", lines, "test")
    return Finding(Kind.ORDER, under, culprit, lines, "test")


def _leaves(change: Change) -> str:
    name = short(change.name, 2)
    if not change.after or change.after == change.before:
        return f"leaves {name} changed"
    return f"leaves {name} {'with' if ' ' in change.after else 'at'} {change.after}"
