"""Bringing a project within the size that we copy, by leaving out data that Git ignores."""

import functools
import json
import logging
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, islice
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.project.copy.project_files import Entry, walk
from pracrepair.system import process

log = logging.getLogger(__name__)

MOST_FILES = 200_000
MOST_BYTES = 4 << 30

_MOST_WALKED = 2_000_000
_READ_BY_BUILDS = (
    *(".java", ".kt", ".groovy", ".scala", ".jar", ".class", ".pom", ".gradle", ".kts"),
    *(".properties", ".xml", ".yml", ".yaml", ".conf", ".env"),
)


def entries_of(origin: Path, ignore: Sequence[str]) -> list[Entry]:
    """What is copied of a project."""
    origin = origin.resolve()
    try:
        return within_limits(origin, walk(origin, ignore))
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}. Check the path and its rights.") from error


def within_limits(origin: Path, walked: Iterable[Entry]) -> list[Entry]:
    """All entries if they fit, since a build may read what Git ignores. Otherwise the largest ignored data goes."""
    entries = list(islice(walked, _MOST_WALKED))
    if len(entries) < _MOST_WALKED and (len(entries) > MOST_FILES or _bytes(entries) > MOST_BYTES):
        entries = _without_ignored_data(origin, entries)
    if len(entries) > MOST_FILES:
        raise _refusal(origin, f"{MOST_FILES:,} files", _bulk(entries, lambda entry: 1))
    if _bytes(entries) > MOST_BYTES:
        raise _refusal(origin, f"{MOST_BYTES >> 30} GB", _bulk(entries, lambda entry: entry.size))
    return entries


def _without_ignored_data(origin: Path, entries: list[Entry]) -> list[Entry]:
    data = _ignored_data(origin, entries)
    left_out: set[Entry] = set()
    names = []
    for path in sorted(data, key=lambda path: len(data[path]), reverse=True):
        if len(entries) - len(left_out) > MOST_FILES:
            left_out.update(data[path])
            names.append(path)
    excess = _bytes(entries) - _bytes(left_out) - MOST_BYTES
    others = [entry for group in data.values() for entry in group if entry not in left_out]
    for entry in sorted(others, key=lambda entry: entry.size, reverse=True):
        if excess > 0:
            left_out.add(entry)
            names.append(entry.path)
            excess -= entry.size
    if names:
        _announce(origin, ", ".join(names[:5]) + (" and more" if names[5:] else ""))
    return [entry for entry in entries if entry not in left_out]


def _ignored_data(origin: Path, entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """By the ignored file or folder that holds it. Sources, libraries and settings are no data."""
    ignored = _ignored_by_git(origin)
    data = defaultdict(list)
    for entry in entries:
        holder = next((path for path in _holders(entry.path) if path in ignored), None)
        if holder and ("node_modules/" in entry.path or not entry.path.endswith(_READ_BY_BUILDS)):
            data[holder].append(entry)
    return data


def _ignored_by_git(origin: Path) -> set[str]:
    git = shutil.which("git")
    if not git:
        return set()
    listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    finished = process.run([git, "-c", "core.fsmonitor=false", *listing], cwd=origin, timeout=120)
    # Git's warnings, as of a folder that it cannot read, come first and end in a line break.
    paths = finished.output.split("\0") if finished.status == 0 else []
    return {path.rpartition("\n")[2].removesuffix("/") for path in paths if path}


def _holders(path: str) -> list[str]:
    """The folders on the way to a path, outermost first, and the path itself."""
    return list(accumulate(path.split("/"), "{}/{}".format))


def _bytes(entries: Iterable[Entry]) -> int:
    return sum(entry.size for entry in entries)


def _bulk(entries: Sequence[Entry], weight: Callable[[Entry], int]) -> str:
    """The innermost path that holds half of the weight, or else the heaviest of all."""
    weights: Counter[str] = Counter()
    for entry in entries:
        for path in _holders(entry.path):
            weights[path] += weight(entry)
    half = sum(map(weight, entries)) / 2
    return max((path for path in weights if weights[path] > half), key=len, default=weights.most_common(1)[0][0])


def _refusal(origin: Path, limit: str, bulk: str) -> UsageError:
    return UsageError(
        f"{origin} holds more than {limit}, which is too much to copy. The largest part is {bulk}. If the build does "
        f"not read that, put ignore = [{json.dumps('/' + bulk, ensure_ascii=False)}] in pracrepair.toml. "
        "Or name the folder of one build."
    )


@functools.cache
def _announce(origin: Path, names: str) -> None:
    """Once, although a run walks its project several times."""
    log.warning("%s is too large to copy whole. Leaving out data that Git ignores: %s", origin.name, names)
