"""The searches that vary what a test takes in: unspecified orders, the locale and random numbers."""

from collections.abc import Sequence

from pracrepair.diagnosis.history.narrowing import narrowed
from pracrepair.diagnosis.reproduction.notes import DEFAULTS, Input, Notes
from pracrepair.diagnosis.reproduction.trials import Finding, Habit, Steps, Trials
from pracrepair.values.conditions import Kind, Under

_SHUFFLES = 14
_SEEDS, _SEEDS_FOR_A_REPORT = 400, 20_000
_LOCALES = ("de-DE", "tr-TR", "fr-FR", "ja-JP", "en-US")
_SHOWN = 3
_LISTS = {"reflection": "members", "folder": "files"}


def unspecified_orders(trials: Trials, seen: Notes) -> Steps:
    if not seen.of(Kind.HASH):
        return
    first = 3 + _SHUFFLES * trials.seed
    # The order of insertion is the one that a failing test most likely expects.
    numbers = [*([0] if trials.habit == Habit.FAILS else []), 1, 2, *range(first, first + _SHUFFLES)]
    for number in numbers:
        under = Under(hash=number)
        # A test that does not flip by itself has its control in the JVM's own order.
        controls = (trials.habit != Habit.FLIPS or trials.keeps(Under(hash=other)) for other in (0, *numbers))
        if trials.turns(under, counted_as="hash order") and any(controls):
            found = _deciding(trials, under, seen.of(Kind.HASH))[:_SHOWN]
            lines = [f"The outcome depends on {_iterated(one)} {trials.places.along(one.stack)}." for one in found]
            lines.append("Java does not specify that order. It can differ between JDKs, machines and runs.")
            frame = trials.places.own_frame(found[0].stack)
            culprit = f"{_iterated(found[0])} at {trials.places.brief(frame)}"
            side = trials.places.test_if_within([frame])
            # Each JVM chooses these orders anew, so that failing every time in ours does not make it so in the next.
            is_chance = trials.habit == Habit.FAILS and found[0].subject.startswith(("Immutable", "reflection"))
            others = (Under(hash=other) for other in numbers if is_chance)
            if failing := next(filter(trials.keeps, others), None):
                yield Finding(Kind.HASH, failing, culprit, lines, side)
            yield trials.finding(Kind.HASH, under, culprit, lines, side)
        yield None


def locales(trials: Trials, seen: Notes) -> Steps:
    if not seen.of(Kind.LOCALE) or trials.habit == Habit.FLIPS:
        return
    usual = () if trials.pins("user.language") else _LOCALES
    for tag in dict.fromkeys(filter(None, (trials.failed_run.locale, *usual))):
        under = Under(locale=tag)
        if trials.turns(under, counted_as="locale"):
            yield of_default(trials, Kind.LOCALE, under, seen)
        yield None


def seeds(trials: Trials, seen: Notes) -> Steps:
    draws = seen.of(Kind.RANDOM)
    first = _SEEDS * trials.seed
    for seed in range(first, first + (_SEEDS_FOR_A_REPORT if trials.reported else _SEEDS)) if draws else ():
        under = Under(seed=seed)
        others = (Under(seed=other) for other in range(seed + 1, seed + _SHUFFLES))
        if trials.turns(under, counted_as="random seed") and any(map(trials.keeps, others)):
            lines = [f"Random numbers are drawn with no seed {trials.places.along(d.stack)}." for d in draws[:_SHOWN]]
            frames = [trials.places.own_frame(draw.stack) for draw in draws]
            culprit = f"the random numbers drawn at {trials.places.brief(frames[0])}"
            yield trials.finding(Kind.RANDOM, under, culprit, lines, trials.places.test_if_within(frames))
        yield None


def of_default(trials: Trials, kind: Kind, under: Under, seen: Notes) -> Finding:
    """Returns the finding for a zone or a locale that turns the test."""
    uses = _deciding(trials, under, seen.of(kind))[:_SHOWN]
    lines = [f"{use.api} uses {DEFAULTS[kind]} {trials.places.along(use.stack)}." for use in uses]
    frame = trials.places.own_frame(uses[0].stack)
    culprit = f"{DEFAULTS[kind]}, used by {uses[0].api} at {trials.places.brief(frame)}"
    return trials.finding(kind, under, culprit, lines, trials.places.test_if_within([frame]))


def _deciding(trials: Trials, under: Under, uses: Sequence[Input]) -> Sequence[Input]:
    """Narrows the places at which the test takes in an input to those at which it is enough to vary it."""

    def suffice(some: Sequence[Input]) -> bool:
        return trials.only_at(under, [use.place for use in some])

    # The last use is the nearest to the assertion.
    return narrowed(uses[::-1], suffice) if len(uses) > 1 and suffice(uses) else uses[::-1]


def _iterated(iteration: Input) -> str:
    if iteration.subject in _LISTS:
        return f"the order of the {_LISTS[iteration.subject]} from {iteration.api}"
    if iteration.subject.startswith("Immutable"):
        return f"the order of a {'Map' if 'Map' in iteration.subject else 'Set'}.of"
    return f"the order of a {iteration.subject}"
