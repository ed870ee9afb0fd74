"""The words for two threads' accesses, and for the side that is to blame."""

import re
from collections.abc import Sequence

from pracrepair.diagnosis.reproduction.notes import Access, Conflict
from pracrepair.diagnosis.reproduction.places import Places, Side, short
from pracrepair.diagnosis.reproduction.trials import Finding
from pracrepair.values.conditions import Kind, Under

NOT_SAFE_FOR_THREADS = re.compile(
    r"java\.(util\.(Array(List|Deque)|Linked\w+|(Hash|Tree)(Map|Set)|PriorityQueue)|text\.SimpleDateFormat)\.\w+"
)


def position(point: str) -> str:
    act, subject = point.split(":")[1], point.split(":")[2].partition(".")[0]
    words = {"after": f"after {subject}() at", "inside": f"inside {subject}() at", "call": f"before {subject}() at"}
    return words.get(act) or {"enter": "as it starts at", "lock": "before the lock at"}.get(act, f"before the {act} at")


def finding(places: Places, race: Conflict, under: Under | None, more: Sequence[str]) -> Finding:
    return Finding(Kind.RACE, under, _culprit(places, race), [_accesses(places, race), *more], _side(places, race))


def _accesses(places: Places, race: Conflict) -> str:
    first, second = (f'"{a.thread}" {_doing(a)} at {places.of(a.frame)}' for a in (race.first, race.second))
    is_plain = race.first.act in ("read", "write") or NOT_SAFE_FOR_THREADS.fullmatch(race.first.subject)
    unlocked = ", with no lock in common" if is_plain and not race.guarded else ""
    return f"{first}, and {second}{unlocked}."


def _doing(access: Access) -> str:
    verb = {"read": "reads", "write": "writes", "call": "calls", "lock": "locks the"}[access.act]
    return f"{verb} {_subject(access)}"


def _subject(access: Access) -> str:
    unmocked = re.sub(r"\$(?:\$|MockitoMock)[^.]*", "", access.subject)
    return short(unmocked, 1 if access.act == "lock" else 2)


def _culprit(places: Places, race: Conflict) -> str:
    subjects = " and ".join(dict.fromkeys(_subject(access) for access in (race.first, race.second)))
    at = " and ".join(dict.fromkeys(places.brief(access.frame) for access in (race.first, race.second)))
    return f"{'the lock of the ' if race.first.act == 'lock' else ''}{subjects}, used by two threads at {at}"


def _side(places: Places, race: Conflict) -> Side | None:
    """A test that itself looks at what another thread has not finished is at fault, wherever that lies."""
    where = places.side_of((race.first.frame, race.second.frame))
    if not (race.first.of_test or race.second.of_test):
        return where
    return None if where == "code" else "test"
