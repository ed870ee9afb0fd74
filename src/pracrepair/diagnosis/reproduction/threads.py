"""The search that holds threads up at the accesses, locks and hand-overs that the test was seen to have."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from pracrepair.diagnosis.history.narrowing import narrowed
from pracrepair.diagnosis.reproduction import hangs, race_text
from pracrepair.diagnosis.reproduction.notes import Access, Conflict, Notes, Wait
from pracrepair.diagnosis.reproduction.trials import TIGHT_MILLIS, Finding, Habit, Steps, Trials
from pracrepair.values.conditions import Delay, Kind, Threads, Under
from pracrepair.values.records import TestResult

_LONGEST_MILLIS = 3000
_MARGIN_MILLIS = 150
_LONG = 50, 4
"""The milliseconds and the number of delays that let other threads pass a point."""
_SHORT = 1, 300
"""The same for a point in a loop, where the held thread must come back while the others are still at work."""
_POINTS, _FIRST_POINTS = 48, 6
_EARLY_LOOKS = 3


def delays(trials: Trials, seen: Notes) -> Steps:
    if not (seen.conflicts or seen.tasks):
        return
    if trials.habit == Habit.FAILS:
        yield from _always_lost(trials, seen, _points(seen, trials.example))
        return
    credit: Counter[str] = Counter()
    is_first = True
    for group, outlasts in _plans(trials, seen, credit):
        trials.tried["delay between threads"] += 1
        if trials.differs(trials.run(Under(delays=group))):
            credit.update(delay.point for delay in group)
            if under := _firm(trials, group, seen, or_likely=is_first):
                is_first = False
                yield _finding(trials, under, seen, outlasts)
        yield None


def _points(seen: Notes, failure: TestResult | None) -> list[Delay]:
    """Ranks the points at which a delay could change the order of two threads' accesses."""
    scores: dict[Delay, float] = {}
    stack = failure.stack if failure else ""
    orders = {(conflict.first.point, conflict.second.point) for conflict in seen.conflicts}
    for conflict in seen.conflicts:
        for own, other in ((conflict.first, conflict.second), (conflict.second, conflict.first)):
            score = 3 * (not conflict.guarded) + own.writes + other.writes + (own is conflict.first) / 2
            score += 2 * (not (own.of_test or other.of_test)) + (
                (conflict.second.point, conflict.first.point) in orders
            )
            score += 2 * (own.act == "lock" and own.locks > 0) - (own.act == "lock")
            score += 4 * (f"{own.frame.partition('(')[0]}(" in stack and not own.of_test)
            acts = {own.point: score}
            if own.act == "call":
                acts[_as(own, "after")] = score - 1.5
                if race_text.NOT_SAFE_FOR_THREADS.fullmatch(own.subject) and own.writes and not conflict.guarded:
                    acts[_as(own, "inside")] = score + 1
            for point, worth in acts.items():
                delay = Delay(point, 0, 0, _threads_of(own))
                scores[delay] = max(worth, scores.get(delay, worth))
    for task in seen.tasks:
        scores.setdefault(Delay(task.point, 0, 0, "others"), 5)
    for start in seen.starts:
        scores.setdefault(Delay(_as(start, "after"), 0, 0, _threads_of(start)), 5)
    return sorted(scores, key=lambda delay: -scores[delay])


def _as(call: Access | Wait, act: str) -> str:
    return call.point.replace(":call:", f":{act}:")


def _threads_of(access: Access) -> Threads:
    return "test" if access.of_test else "others"


def _plans(trials: Trials, seen: Notes, credit: Counter[str]) -> Iterator[tuple[tuple[Delay, ...], Wait | None]]:
    """Yields the delays to try together, with the sleep or time limit that they are meant to outlast.

    `credit` counts for each point the failures that it had a part in.
    """
    points = _points(seen, trials.example)
    if waits := _short_waits(seen, of_test=True):
        tasks = [point for point in points if ":enter:" in point.point]
        for point in [*tasks[:3], *(point for point in points if point.threads == "others" and point not in tasks)][:6]:
            millis = _outlasting(sum(wait.total for wait in waits), seen)
            yield (_timed(point, millis, 1),), max(waits, key=lambda wait: wait.total)
    chance = random.Random(trials.seed)
    tried: list[Delay] = []
    while len(tried) < min(len(points), _POINTS):
        points = _points(seen, trials.example)  # A failure that has turned up since tells where to look.
        tried.append(next(point for point in points if point not in tried))
        yield (_timed(tried[-1], *(_SHORT if _call_of(tried[-1]) in seen.hot else _LONG)),), None
        if len(points) > _POINTS and len(tried) > _FIRST_POINTS:  # Several at once find the right one sooner.
            yield _stirring(chance, points, seen, credit), None
    if waits := [wait for wait in _short_waits(seen, of_test=False) if wait.millis <= TIGHT_MILLIS]:
        longest = max(waits, key=lambda wait: wait.millis)
        for point in [point for point in points if point.threads == "test"][:4]:
            yield (_timed(point, _outlasting(longest.millis, seen), 1),), longest
    yield from (((_timed(point, *_LONG),), None) for point in tried if _call_of(point) in seen.hot)
    for done in count() if len(points) > 1 else ():
        if done >= min(len(points), _POINTS) and not (trials.example and len(points) > _FIRST_POINTS):
            break
        yield _stirring(chance, points, seen, credit), None


def _call_of(delay: Delay) -> str:
    """Returns the point that was watched for one that lies after or inside a call."""
    return re.sub(":(after|inside):", ":call:", delay.point)


def _timed(point: Delay, millis: int, times: int) -> Delay:
    return point._replace(millis=millis, times=times)


def _stirring(chance: random.Random, points: Sequence[Delay], seen: Notes, credit: Counter[str]) -> tuple[Delay, ...]:
    """Returns some of the likelier points, with delays that together are about as long as those of one."""
    weights = [(1 + credit[point.point]) ** 2 / (rank + _FIRST_POINTS) for rank, point in enumerate(points)]
    millis = chance.choice((0, 0, 0, 1, 20) if seen.hot else (20,))
    chosen = {point.point: point for point in chance.choices(points, weights, k=chance.randint(2, 8 if millis else 24))}
    return _sharing(tuple(chosen.values()), millis, 300)


def _sharing(group: Sequence[Delay], millis: int, total: int) -> tuple[Delay, ...]:
    """Returns delays of this length that share a total time."""
    return tuple(_timed(delay, millis, max(1, int(total / (millis or 0.1) / len(group)))) for delay in group)


def _short_waits(seen: Notes, *, of_test: bool) -> list[Wait]:
    """Returns the sleeps and the tight time limits of the test's thread, or of the others."""
    waits = (wait for wait in seen.waits if wait.of_test == of_test and wait.total)
    return [wait for wait in waits if wait.is_sleep or wait.millis <= TIGHT_MILLIS]


def _outlasting(millis: int, seen: Notes) -> int:
    """Returns a delay that is longer than this, as far as it stays well within every generous time limit."""
    generous = [wait.millis // 2 for wait in seen.waits if not wait.is_sleep and wait.millis > TIGHT_MILLIS]
    return min([min(millis * 5 // 4, _LONGEST_MILLIS) + _MARGIN_MILLIS, *generous])


def _firm(trials: Trials, group: tuple[Delay, ...], seen: Notes, *, or_likely: bool) -> Under | None:
    """Lengthens delays that have made the test fail once until it fails each time, and then shrinks them.

    With `or_likely`, delays under which it fails twice in a row will do if there are no better.
    """
    room, millis = _outlasting(TIGHT_MILLIS, seen), group[0].millis
    likely: list[Sequence[Delay]] = []

    def is_firm(delays: Sequence[Delay]) -> bool:
        if not trials.turns(Under(delays=tuple(delays))):
            return False
        likely.append(delays)
        return millis > 1 or all(trials.turns(Under(delays=tuple(delays))) for _ in range(2))  # Stirring is chancy.

    lengths = (millis, 2 * millis) if millis > 1 else (0, 1)
    firm = next(
        filter(is_firm, (group, *(_sharing(group, length, room) for length in lengths if length <= room))), None
    )
    if not firm:
        return Under(delays=tuple(likely[0])) if likely and or_likely else None
    # The delays that remain take over the time of those that go.
    kept = narrowed(firm, lambda some: is_firm(_sharing(some, firm[0].millis, room)))
    return Under(delays=firm if kept == firm else _sharing(kept, firm[0].millis, room))


def _always_lost(trials: Trials, seen: Notes, points: Sequence[Delay]) -> Steps:
    """Shows a race in a test that always fails: it passes if the threads take turns."""
    races = [conflict for conflict in seen.conflicts if not conflict.guarded and conflict.first.act != "lock"]
    millis = min(_LONGEST_MILLIS, round(2000 * trials.seconds[-1]) + _MARGIN_MILLIS)
    hand_overs = [_timed(point, millis, 1) for point in points if ":enter:" in point.point]
    hand_overs += [Delay(_as(start, "after"), millis, 8, _threads_of(start)) for start in seen.starts]
    for delay in list(dict.fromkeys(hand_overs))[:4] if races else ():
        if trials.turns(Under(delays=(delay,)), counted_as="delay between threads"):
            race = max(races, key=_telling)
            under = Under(delays=(_timed(points[0], *_LONG),))
            sure = under if trials.keeps(under) else None
            yield race_text.finding(
                trials.places, race, sure, ["It passes when the threads do not run at the same time."]
            )
        yield None


def _finding(trials: Trials, under: Under, seen: Notes, outlasts: Wait | None) -> Finding:
    places = trials.places
    notes = trials.run(under, trials.watching("threads")).notes
    notes = notes if notes.held else trials.run(under).notes
    stops = [f"{race_text.position(one.point)} {places.of(one.frame)}" for one in notes.held]
    who = f'"{notes.held[0].thread}" is' if len(stops) == 1 else "threads are"
    listed = ", and ".join([*stops[:3], *([f"at {len(stops) - 3} more"] if stops[3:] else [])])
    held = [f"It fails when {who} held up for {under.delays[0].millis or 0.1} ms {listed}."] if stops else []
    if notes.deadlock:
        found = hangs.deadlock(places, notes, under)
        return replace(found, lines=[*found.lines, *held])
    races = (_race_at(delay, source) for source in (notes, seen) for delay in under.delays)
    race = next(filter(None, races), None)
    if outlasts:
        what = f"{'sleep' if outlasts.is_sleep else 'time limit'} of {outlasts.millis} ms"
        lines = [f"The {what} at {places.of(outlasts.frame)} counts on another thread being done by then.", *held]
        culprit = f"the {what} at {places.brief(outlasts.frame)}"
        return Finding(Kind.WAIT, under, culprit, lines, places.test_if_within([outlasts.frame]))
    stuck = hangs.waiting(places, notes.threads) if all(t.state != "RUNNABLE" for t in notes.threads) else []
    if not race:
        at = places.brief(notes.held[0].frame) if notes.held else under.delays[0].point
        return Finding(Kind.RACE, under, f"the timing of the thread at {at}", [*held, *stuck])
    is_with_the_test = any(own.of_test and (race.overtook or not own.writes) for own in (race.first, race.second))
    if not is_with_the_test and (early := _looks_too_early(trials, under, notes)):
        if isinstance(early, Wait):
            lines = [f"{early.method}() at {places.of(early.frame)} returns before the other threads are done.", *held]
            return Finding(Kind.WAIT, under, f"the wait at {places.brief(early.frame)}", lines)
        race, stuck = early, ["It passes if the test waits a moment before it looks."]
    return race_text.finding(places, race, under, [*held, *stuck])


def _looks_too_early(trials: Trials, under: Under, notes: Notes) -> Wait | Conflict | None:
    """Returns a wait of the test that ends too soon, or a read that comes too soon.

    No pause of the test's own would mend a race between the other threads.
    """
    pairs = ((c, own) for c in notes.conflicts for own in (c.first, c.second) if own.of_test and not own.writes)
    moments: dict[str, Wait | Conflict] = {_as(wait, "after"): wait for wait in notes.waits[::-1] if wait.of_test}
    moments |= {own.point: conflict for conflict, own in pairs}
    millis = min(sum(held.millis for held in notes.held), TIGHT_MILLIS) + _LONG[0]
    for point in list(moments)[:_EARLY_LOOKS]:
        if trials.keeps(under.but(delays=(*under.delays, Delay(point, millis, _LONG[1], "test")))):
            return moments[point]
    return None


def _race_at(delay: Delay, notes: Notes) -> Conflict | None:
    """Returns the two accesses whose order the delay decides."""
    point = _call_of(delay)
    is_hand_over = ":enter:" in point or any(start.point == point for start in notes.starts)

    def is_at(conflict: Conflict) -> bool:
        return point in (conflict.first.point, conflict.second.point)

    near = [conflict for conflict in notes.conflicts if conflict.overtook or is_at(conflict) or is_hand_over]
    return max(near, key=lambda c: (c.overtook and is_at(c), is_at(c), c.overtook, _telling(c)), default=None)


def _telling(conflict: Conflict) -> tuple[bool, ...]:
    first, second = conflict.first, conflict.second
    return (
        first.act != "lock",
        not conflict.guarded,
        first.writes and second.writes,
        not (first.of_test or second.of_test),
    )
