"""The search for an earlier test that leaves state which makes this one fail, or which this one needs."""

import math
import re
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence

from pracrepair.diagnosis.history.narrowing import narrowed
from pracrepair.diagnosis.reproduction.notes import DEFAULTS, Change, Input, Notes
from pracrepair.diagnosis.reproduction.places import short
from pracrepair.diagnosis.reproduction.trials import ALONE, Finding, Habit, Steps, Trials
from pracrepair.source.sources import qualified_name
from pracrepair.source.test_ids import TestId
from pracrepair.values.conditions import Kind, Under

_SUSPECTS_A_BATCH = 8
_LARGEST_BATCH = 32
_BATCH_SECONDS = 4


def earlier_tests(trials: Trials, seen: Notes) -> Steps:
    """Runs the other tests before this one, likeliest first, and watches who changes what this one reads.

    Whoever does is tried by itself, since a later test may have cleaned up after it.
    """
    if trials.habit == Habit.FLIPS:
        return
    reads = {read.subject: read for read in seen.of(Kind.ORDER)}
    reads |= {name: uses[0] for kind, name in DEFAULTS.items() if (uses := seen.of(kind))}
    state = _State(trials, reads)
    ran: set[str] = set()
    batches = deque((batch, _BATCH_SECONDS * math.sqrt(len(batch))) for batch in _batches(trials, seen, reads))
    while batches:
        batch, limit = batches.popleft()
        began = time.monotonic()
        trial = trials.run(Under(after=batch), state.watch, total=limit + trials.seconds[-1])
        ran |= set(trial.notes.ran) - set(seen.ran)
        trials.tried["earlier test"] = len(ran)
        if trial.stopped_in:
            stopped = TestId.parse(trial.stopped_in).outer_class
            end = batch.index(stopped) if stopped in batch else len(batch)
            if batch[end + 1 :]:
                batches.append((batch[end + 1 :], limit))
            if (
                time.monotonic() - began >= limit
            ):  # A slow class must not keep the others waiting, and comes again later.
                batches.append((batch[: end + 1], 4 * limit))
        for suspect in state.suspects(trial.notes.changes):
            if not trials.differs(trial):  # Otherwise the cause is at hand, and no other kind needs a turn.
                yield None
            if trials.turns(Under(after=(suspect,))):
                yield _finding(trials, (suspect,), state)
        if trials.differs(trial) and trials.turns(Under(after=batch)):
            yield _finding(trials, _shrunk(trials, batch), state)
        yield None


class _State:
    """The static fields and settings that the test reads, and what is known of who changes them."""

    def __init__(self, trials: Trials, reads: dict[str, Input]) -> None:
        self.reads, self._trials = reads, trials
        self.watch = trials.watching("state", state=[*reads]) if reads else trials.watching()
        self._own = {(change.name, change.stack[:1]) for change in trials.run(ALONE, self.watch).notes.changes}
        self._changers: Counter[str] = Counter()
        self._cleared: set[tuple[object, ...]] = set()

    def rank(self, change: Change) -> tuple[int, ...]:
        """Ranks the most deliberate change first.

        What the test does by itself too, or happens far below a test's own code, or many tests do, fills a cache.
        """
        depth = sum(self._trials.places.side_of([frame]) != "test" for frame in change.stack)
        return (change.name, change.stack[:1]) in self._own, min(depth, 3), self._changers[change.name]

    def ranked(self, changes: Sequence[Change]) -> list[Change]:
        of_others = (change for change in changes if change.test != self._trials.test and change.stack)
        return sorted(of_others, key=self.rank)

    def suspects(self, changes: Sequence[Change]) -> list[str]:
        """Takes in a batch's changes, and returns the tests whose changes are unlike any that were tried."""
        self._changers.update(change.name for change in changes)
        suspects: list[str] = []
        for change in self.ranked(changes):
            likeness = change.name, change.stack[:2], change.after if change.after.isalpha() else ""
            is_new = likeness not in self._cleared and change.test not in (
                *suspects,
                TestId.parse(self._trials.test).owner,
            )
            if is_new and len(suspects) < _SUSPECTS_A_BATCH:
                suspects.append(change.test)
                self._cleared.add(likeness)
        return suspects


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


def _relevance(trials: Trials, reads: dict[str, Input]) -> Counter[str]:
    """Scores the test classes by how much their text has to do with the state that the test reads."""
    texts = {qualified_name(file): file.text for file in trials.service.project.sources if file.role == "test"}
    patterns = set()
    for name in reads:
        if name in DEFAULTS.values():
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


def _shrunk(trials: Trials, batch: Sequence[str]) -> tuple[str, ...]:
    def suffice(some: Sequence[str]) -> bool:
        return trials.differs(trials.run(Under(after=tuple(some))))

    classes = narrowed(batch, suffice)
    methods = [test for test in dict.fromkeys(trials.run(Under(after=tuple(classes))).notes.ran) if test != trials.test]
    return tuple(narrowed(methods, suffice) if methods and suffice(methods) else classes)


def _finding(trials: Trials, earlier: tuple[str, ...], state: _State) -> Finding:
    if not TestId.parse(earlier[0]).method:
        earlier = _shrunk(trials, earlier)
    under, places = Under(after=earlier), trials.places
    changes = state.ranked(trials.run(under, state.watch).notes.changes)
    who = " and ".join(map(short, earlier))
    is_needed = trials.habit == Habit.FAILS
    lines = [f"It {'passes' if is_needed else 'fails'} after {who}, and {'fails' if is_needed else 'passes'} alone."]
    for change in [c for c in changes if state.rank(c)[:2] == state.rank(changes[0])[:2]][:2]:
        read = state.reads[change.name]
        # A collection that was null had only not been made yet.
        says_nothing = change.before in ("", change.after) or (change.before == "null" and " " in change.after)
        was = "" if says_nothing else f", where it was {change.before}"
        lines.append(f"{short(change.test)} {_leaves(change)}{was}. It does so {places.along(change.stack)}.")
        lines.append(f"This test reads that {places.along(read.stack)}.")
    if not changes:
        lines.append(
            "No static field, setting or database that it reads was seen to change. "
            "The state may lie in a file or a library."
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
