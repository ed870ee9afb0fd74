"""What the unpatched tests write and start, as the guard recorded it. Habits.java is the other half."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pracrepair.system.home import write_whole


class ObservedWrite(NamedTuple):
    deed: str
    """`made`, `wrote`, `removed` or `started`."""
    path: Path


def read_observed_writes(file: Path) -> list[ObservedWrite]:
    if not file.is_file():
        return []
    whole_lines = file.read_text(encoding="utf-8", errors="replace").split("\n")[:-1]
    parts = (line.partition("\t") for line in whole_lines)
    return [ObservedWrite(deed, Path(path)) for deed, _, path in parts]


def save_observed_writes(file: Path, habits: Iterable[ObservedWrite]) -> None:
    write_whole(file, "".join(f"{habit.deed}\t{habit.path}\n" for habit in habits))
