"""The explanations of a test that does not end: a deadlock, an endless loop, or a wait that nothing ends."""

from collections import Counter

from pracrepair.diagnosis.reproduction.notes import Loop, Notes, Thread
from pracrepair.diagnosis.reproduction.places import Places, short
from pracrepair.diagnosis.reproduction.trials import Finding
from pracrepair.values.conditions import Kind, Under

_SHOWN_VALUES = 6


def deadlock(places: Places, notes: Notes, under: Under | None) -> Finding:
    """Names the cycle of locks, with the thread that holds each and the one that wants it."""
    owners = {thread.owner for thread in notes.deadlock}
    cycle = sorted((thread for thread in notes.deadlock if thread.id in owners), key=lambda thread: thread.name)
    numbers: Counter[str] = Counter()
    names = {}
    for thread in cycle:
        kind = short(thread.wants.partition("@")[0]).removesuffix("$NonfairSync").removesuffix("$FairSync")
        numbers[kind] += 1
        names[thread.wants] = f"{kind} #{numbers[kind]}"
    lines, frames = [], []
    for thread in cycle:
        stack = [
            *(map(places.at_lock, thread.stack[:1]) if thread.state == "BLOCKED" else thread.stack[:1]),
            *thread.stack[1:],
        ]
        frames += stack[:1]
        held = " and ".join(names[other.wants] for other in cycle if other.owner == thread.id)
        where = f" {places.along(stack)}" if stack else ""
        lines.append(f'"{thread.name}" holds {held} and wants {names[thread.wants]}{where}.')
    culprit = f"{' and '.join(thread.name for thread in cycle)} each hold a lock that another wants"
    at = " and ".join(dict.fromkeys(map(places.brief, frames)))
    return Finding(Kind.DEADLOCK, under, f"{culprit}, at {at}" if at else culprit, lines, places.side_of(frames))


def hang(places: Places, notes: Notes) -> Finding | None:
    if notes.loops:
        return _of_loop(places, notes.loops[0])
    if not notes.threads or any(thread.state not in ("WAITING", "BLOCKED") for thread in notes.threads):
        return None
    culprit = f"the wait at {places.brief(notes.threads[-1].stack[0])}, which nothing ends"
    return Finding(Kind.HANG, None, culprit, [*waiting(places, notes.threads), "No thread runs the project's code."])


def waiting(places: Places, threads: tuple[Thread, ...]) -> list[str]:
    stuck = {thread.stack[0]: thread for thread in threads if thread.state in ("WAITING", "BLOCKED")}
    return [f'"{thread.name}" waits with no time limit {places.along(thread.stack)}.' for thread in stuck.values()][:3]


def _of_loop(places: Places, loop: Loop) -> Finding:
    changing = dict.fromkeys(value.name for value in loop.values if value.changes)
    constant = dict.fromkeys(
        f"{value.name} = {value.value}" if value.value else value.name
        for value in sorted(loop.values, key=lambda value: not value.value)
        if value.name not in changing
    )
    lines = [f'"{loop.thread}" was still in the loop at {places.of(loop.frame)} after {loop.turns:,} turns.']
    if constant:
        lines.append(f"These no longer change: {', '.join([*constant][:_SHOWN_VALUES])}.")
    lines.append(
        f"These do: {', '.join([*changing][:_SHOWN_VALUES])}." if changing else "Nothing that it reads changes."
    )
    return Finding(Kind.HANG, None, f"the loop at {places.brief(loop.frame)}", lines)
