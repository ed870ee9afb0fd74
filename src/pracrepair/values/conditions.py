"""The conditions under which a test fails on demand, and the outcome of a search for them."""

import re
import zoneinfo
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, NamedTuple, Self
from urllib.parse import quote, unquote

from pracrepair.errors import UsageError
from pracrepair.values.records import Record, Reproduction, TestResult

Threads = Literal["any", "test", "others"]
"""Which threads a delay holds: any, the one that runs the test method, or the others."""

_ALONE = "alone"
_FORMS = {
    "after": (r"[^#]+(#.+)?", "after=shop.CartTest#empties"),
    "hash": (r"\d{1,9}", "hash=1"),
    "zone": (r"[\w/+:-]+", "zone=Asia/Tokyo"),
    "locale": (r"[a-zA-Z]{2,3}([-_]\w{1,8})*", "locale=de-DE"),
    "clock": (r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d{1,3})?)?", "clock=2028-02-29T23:59:59"),
    "pause": (r"([1-9]\d{0,8}):(\d{1,6})ms", "pause=2:50ms"),
    "seed": (r"\d{1,9}", "seed=7"),
    "delay": (
        r"([^:]+\.[^:]+:[a-z]+:[^:]+):(\d{1,5})ms:x([1-9]\d{0,5}):(any|test|others)",
        "delay=shop.Stock.sell:write:sold:50ms:x4:any",
    ),
}
"""For each condition, the pattern of its value and an example."""
_OFFSET = re.compile(r"GMT[+-]\d\d?(:\d\d)?|UTC|GMT")


class Pause(NamedTuple):
    """Time that passes before one of the test's readings of the clock, which count from 1."""

    reading: int
    millis: int


class Delay(NamedTuple):
    """A point in the code at which threads are held up, one at a time."""

    point: str
    """`pkg.Class.method:act:subject`. It has no line, so that it still holds in a patched file."""
    millis: int
    """With 0 a thread only gives way, for a tenth of a millisecond."""
    times: int = 1
    threads: Threads = "any"


class Under(Record):
    """Conditions for a run of tests. `str` gives one word for `--under` that needs no quotes, and `parse` reads it.

    With none set, the tests run alone and meet no state of an earlier run.
    """

    after: tuple[str, ...] = ()
    """The tests and classes that run first, in this order. Their results are not reported."""
    hash: int | None = None
    """The number of an order for hash tables, reflection and whatever else Java gives in no specified order."""
    zone: str = ""
    locale: str = ""
    clock: str = ""
    """The local date and time at the test's first reading of the clock, which runs on from there."""
    pause: Pause | None = None
    seed: int | None = None
    """The seed of the random numbers that the code does not seed itself."""
    delays: tuple[Delay, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises UsageError, which says what is wrong and shows the right form."""
        fields: dict[str, Any] = {"after": [], "delays": []}
        for part in [] if text.strip() == _ALONE else text.split(","):
            name, _, value = part.strip().partition("=")
            value = unquote(value if name == "zone" else value.replace("+", "$"))
            if name not in _FORMS:
                examples = ", ".join(example for _, example in _FORMS.values())
                raise UsageError(f"{part!r} is no condition. Give {_ALONE}, or some of these with commas: {examples}.")
            if not (found := re.fullmatch(_FORMS[name][0], value)) or not _exists(name, value):
                raise UsageError(f"{part!r} gives no valid {name}. Write it like {_FORMS[name][1]}.")
            if name == "after":
                fields["after"].append(value)
            elif name == "delay":
                fields["delays"].append(found.groups())
            elif name in fields:
                raise UsageError(f"The conditions give {name} twice. Keep one.")
            else:
                fields[name] = found.groups() if name == "pause" else value
        return cls.model_validate(fields)

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Yields the name and the value of each condition that is set."""
        yield from (("after", test) for test in self.after)
        for name in ("hash", "zone", "locale", "clock", "seed"):
            if (value := getattr(self, name)) not in (None, ""):
                yield name, str(value)
        if self.pause:
            yield "pause", f"{self.pause.reading}:{self.pause.millis}ms"
        yield from (("delay", f"{d.point}:{d.millis}ms:x{d.times}:{d.threads}") for d in self.delays)

    def but(self, **changed: object) -> Self:
        return self.model_copy(update=changed)

    def __str__(self) -> str:
        # A shell would expand the dollar sign of a nested class.
        words = (f"{name}={quote(value, '#/:$+' if name == 'zone' else '#/:$')}" for name, value in self.pairs())
        return ",".join(words).replace("$", "+") or _ALONE


def _exists(name: str, value: str) -> bool:
    if name == "zone" and not _OFFSET.fullmatch(value):
        known = zoneinfo.available_timezones()  # Windows has no list. There the JVM refuses an unknown zone.
        return not known or value in known
    if name == "clock":
        try:
            datetime.fromisoformat(value)
        except ValueError:
            return False
    return True


class Kind(StrEnum):
    """What a failure depends on."""

    ORDER = "order"
    """State that an earlier test leaves, or that the test needs from an earlier one."""
    HASH = "hash"
    """An order that Java does not specify, as of a hash table or of reflection."""
    ZONE = "zone"
    LOCALE = "locale"
    CLOCK = "clock"
    RANDOM = "random"
    RACE = "race"
    WAIT = "wait"
    """A sleep or a short time limit that stands in for waiting until something has happened."""
    DEADLOCK = "deadlock"
    HANG = "hang"


class Searched(Record):
    """The outcome of a search for conditions under which a test fails."""

    reproduction: Reproduction | None = None
    failure: TestResult | None = None
    """How the test fails under the reproduction's conditions, or else how it failed under none."""
    tried: tuple[str, ...] = ()
    """What was varied, as phrases such as `6 time zones`."""
    failed_alone: int = 0
    runs_alone: int = 0
    """How often the test ran under no conditions. It failed in `failed_alone` of these runs."""
    complete: bool = True
    """Whether all that was planned was tried before the time was up."""

    @property
    def has_passed_alone(self) -> bool:
        return self.failed_alone < self.runs_alone
