"""The searches that vary the time zone, the clock, and how long a test takes."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pracrepair.diagnosis.reproduction.inputs import of_default
from pracrepair.diagnosis.reproduction.notes import Input, Notes
from pracrepair.diagnosis.reproduction.trials import Finding, Habit, Steps, Trials
from pracrepair.source.test_ids import TestId
from pracrepair.values.conditions import Delay, Kind, Pause, Under

_ZONES = ("Asia/Tokyo", "America/Los_Angeles", "Asia/Kolkata", "Pacific/Kiritimati", "Pacific/Pago_Pago", "UTC")
_WITH_SUMMER_TIME = "America/New_York"
_MIDDAY = "11:34:20.123"
_PAUSES = 50, 300
"""The milliseconds that a garbage collection or a busy machine can cost."""
_REPORTED_PAUSE = 1500
"""A pause so long that only a reported failure gives reason to try it."""
_PAUSED_READINGS = 8
_TIME_LIMIT = re.compile(r"@Timeout|\btime[oO]ut\s*=|assertTimeout|\bTimeout(?:\.\w+)?\(")
_WEDNESDAY, _SATURDAY, _SUNDAY = 2, 5, 6


def zones_and_clocks(trials: Trials, seen: Notes) -> Steps:
    uses_zone = bool(seen.of(Kind.ZONE))
    readings = [reading for reading in seen.of(Kind.CLOCK) if reading.subject != "System.nanoTime"]
    may_move = uses_zone and not trials.pins("user.timezone", "TZ")
    zones = [trials.failed_run.zone if uses_zone else "", *(_ZONES if may_move else ())]
    moments = list(_moments(trials, may_move=may_move)) if readings and trials.habit != Habit.FLIPS else []
    for zone in dict.fromkeys(filter(None, zones if trials.habit != Habit.FLIPS else ())):
        if trials.turns(Under(zone=zone), counted_as="time zone"):
            # What fails in this zone today may pass tomorrow.
            pinned = (Under(zone=zone, clock=clock) for clock in _ordinary_moments() if readings)
            if not any(map(trials.keeps, pinned)):
                yield of_default(trials, Kind.ZONE, Under(zone=zone), seen)
            moments[:0] = _at(datetime.now(UTC).isoformat(), zone) if readings else ()
        yield None
    for under, words in moments:
        controls = (under.but(clock=clock) for clock in _ordinary_moments())
        # If it fails at every time that we set, it compares ours with a clock that we do not, such as a file's.
        if trials.turns(under, counted_as="time of day or year") and any(map(trials.keeps, controls)):
            shrunk = under.but(zone="") if under.zone and trials.turns(under.but(zone="")) else under
            yield _of_moment(trials, shrunk, words, readings)
        yield None
    if trials.habit != Habit.FAILS:
        yield from _pauses(trials, seen.of(Kind.CLOCK), crossing=bool(readings))


def stalls(trials: Trials, _seen: Notes) -> Steps:
    """Holds up a test that its framework gives a time limit, as it starts and inside an `assertTimeout`."""
    sources, (owner, name) = trials.service.project.sources, TestId.parse(trials.test)
    files = (sources[declared.path] for declared in sources.types(owner) if trials.habit != Habit.FAILS)
    methods = (m for file in files if _TIME_LIMIT.search(file.text) for m in file.outline.methods if m.name == name)
    for method, part in product(methods, ("method", "lambda")):
        under = Under(delays=(Delay(f"{owner}.{name}:enter:{part}", _PAUSES[-1]),))
        if trials.turns(under, counted_as="stall") and (failure := trials.run(under).failure):
            place = f"{method.path}:{method.first_line}"
            lines = [f"The test at {place} runs out of time if a busy machine holds it up for {_PAUSES[-1]} ms."]
            if re.search("(?i)time", failure.exception + failure.message):
                yield Finding(
                    Kind.WAIT, under, f"the time limit of the test at {place.rpartition('/')[2]}", lines, "test"
                )
        yield None


def _of_moment(trials: Trials, under: Under, words: str, readings: Sequence[Input]) -> Finding:
    distinct = list({reading.place: reading for reading in readings}.values())
    frames = [trials.places.own_frame(reading.stack) for reading in distinct]
    when = f"{words} in {under.zone}" if under.zone else words
    lines = [f"It {'passes' if trials.habit == Habit.FAILS else 'fails'} {when}."]
    lines += [f"{_name_of(reading)} reads the clock {trials.places.along(reading.stack)}." for reading in distinct[:3]]
    culprit = f"the clock, read at {trials.places.brief(frames[0])}, {when}"
    return trials.finding(Kind.CLOCK, under, culprit, lines, trials.places.test_if_within(frames))


def _pauses(trials: Trials, readings: Sequence[Input], *, crossing: bool) -> Steps:
    """Lets time pass between two readings: a moment, or the turn of a second, a minute, a day or a year."""
    stacks = [reading.stack for reading in readings]
    numbers = [n for n, stack in enumerate(stacks, 1) if n > 1 and stacks[:n].count(stack) <= 2]
    in_the_test = f".{TestId.parse(trials.test).method}("  # Its set-up may read the clock many times.
    numbers = sorted(numbers, key=lambda n: not any(in_the_test in frame for frame in stacks[n - 1]))[:_PAUSED_READINGS]
    day = _next(1, 14, _WEDNESDAY)
    turns = {
        "a new second begins": f"{day}T11:34:20.500",
        "a new minute begins": f"{day}T11:34:59.500",
        "midnight passes": f"{day}T23:59:59.500",
        "a new year begins": f"{_next(12, 31)}T23:59:59.500",
    }
    for millis, number in product((*_PAUSES, _REPORTED_PAUSE) if trials.reported else _PAUSES, numbers):
        if trials.turns(under := Under(pause=Pause(number, millis)), counted_as="pause"):
            yield _of_pause(trials, under, f"{millis} ms pass", readings[number - 2 : number])
        yield None
    for number in numbers if crossing else ():
        under = Under(clock=turns["a new year begins"], pause=Pause(number, 500))
        if trials.turns(under, counted_as="pause") and trials.keeps(under.but(clock=f"{day}T11:34:20.001")):
            for words, clock in turns.items():
                if trials.turns(under.but(clock=clock)):
                    yield _of_pause(trials, under.but(clock=clock), words, readings[number - 2 : number])
                    break
        yield None


def _of_pause(trials: Trials, under: Under, words: str, pair: Sequence[Input]) -> Finding:
    first, second = (f"{_name_of(reading)} {trials.places.along(reading.stack)}" for reading in pair)
    frames = [trials.places.own_frame(reading.stack) for reading in pair]
    culprit = f"the readings of the clock at {' and '.join(dict.fromkeys(map(trials.places.brief, frames)))}"
    lines = [
        f"It fails when {words} between two readings of the clock.",
        f"The first is {first}.",
        f"The second is {second}.",
    ]
    return Finding(Kind.CLOCK, under, culprit, lines, None if trials.places.side_of(frames) == "code" else "test")


def _name_of(reading: Input) -> str:
    name = reading.api or reading.subject
    return f"new {name.removesuffix('.<init>')}" if name.endswith(".<init>") else name


def _moments(trials: Trials, *, may_move: bool) -> Iterator[tuple[Under, str]]:
    """Yields the times at which code tends to go wrong, each in the near future, with the words for it."""
    yield from _at(trials.failed_run.moment, trials.failed_run.zone)
    winter, summer = _next(1, 14, _WEDNESDAY), _next(7, 14, _WEDNESDAY)
    times = {
        "in July": f"{summer}T{_MIDDAY}",
        "in January": f"{winter}T{_MIDDAY}",
        "in the afternoon": f"{winter}T15:34:20.123",
        "just before midnight": f"{winter}T23:59:30.123",
        "just after midnight": f"{winter}T00:00:30.123",
        "on a Saturday": f"{_next(1, 14, _SATURDAY)}T{_MIDDAY}",
        "on a Sunday": f"{_next(1, 14, _SUNDAY)}T{_MIDDAY}",
        "on the last day of January": f"{_next(1, 31)}T{_MIDDAY}",
        "on the last day of March": f"{_next(3, 31)}T{_MIDDAY}",
        "on a leap day": f"{_next(2, 29)}T{_MIDDAY}",
        "on the last day of the year": f"{_next(12, 31)}T{_MIDDAY}",
        "on New Year's Day": f"{_next(1, 1)}T{_MIDDAY}",
        "at a time with single digits": f"{_next(6, 1, _WEDNESDAY)}T09:05:03.000",
    }
    yield from ((Under(zone=trials.failed_run.zone, clock=clock), words) for words, clock in times.items())
    spring, autumn = _next(3, 8, _SUNDAY), _next(11, 1, _SUNDAY)
    times = {
        "during summer time": f"{summer}T{_MIDDAY}",
        "outside summer time": f"{winter}T{_MIDDAY}",
        "on the day before summer time begins": f"{spring - timedelta(1)}T{_MIDDAY}",
        "on the day that summer time begins": f"{spring}T{_MIDDAY}",
        "in the hour that repeats when summer time ends": f"{autumn}T01:30:20.123",
        "late in the evening": f"{winter}T23:30:20.123",
    }
    # A build may pin a zone that has summer time.
    zone = _WITH_SUMMER_TIME if may_move else ""
    yield from ((Under(zone=zone, clock=clock), words) for words, clock in times.items())
    for zone in _ZONES[:-1] if may_move else ():
        yield Under(zone=zone, clock=f"{winter}T00:30:20.123"), "just after midnight"
        yield Under(zone=zone, clock=f"{summer}T23:30:20.123"), "late on a summer evening"


def _at(moment: str, zone: str) -> list[tuple[Under, str]]:
    """Returns the conditions for a moment in ISO 8601 as it was in a zone, or none if either is unknown."""
    try:
        local = datetime.fromisoformat(moment)
        if local.tzinfo:
            zone = zone or "UTC"
            is_offset = zone.startswith(("GMT+", "GMT-"))
            local = local.astimezone(datetime.strptime(zone[3:], "%z").tzinfo if is_offset else ZoneInfo(zone))
    except (ValueError, ZoneInfoNotFoundError):
        return []
    return [(Under(zone=zone, clock=f"{local:%Y-%m-%dT%H:%M:%S}"), f"on {local:%Y-%m-%d} at {local:%H:%M}")]


def _ordinary_moments() -> list[str]:
    winter, summer = _next(1, 14, _WEDNESDAY), _next(7, 14, _WEDNESDAY)
    return [f"{winter}T{_MIDDAY}", f"{summer}T{_MIDDAY}", f"{winter}T20:34:20.123", f"{summer}T03:34:20.123"]


def _next(month: int, day: int, weekday: int | None = None) -> date:
    """Returns the next such date, or the first such day of the week from that date on."""
    today = datetime.now(UTC).date()
    days = (today + timedelta(ahead) for ahead in range(1, 3000))
    found = next(later for later in days if (later.month, later.day) == (month, day))
    return found if weekday is None else found + timedelta((weekday - found.weekday()) % 7)
