"""What the agent has noted of one run. A frame is written as in a stack trace: `pkg.Class.method(File.java:7)`."""

from pracrepair.values.conditions import Kind
from pracrepair.values.records import Record

DEFAULTS = {Kind.ZONE: "the default time zone", Kind.LOCALE: "the default locale"}
"""The agent's names for the settings of the JVM that are no properties."""


class Input(Record):
    """A place at which the test takes in something that can differ from one run or machine to the next."""

    kind: Kind
    subject: str
    """The static field or setting, the type of table, or the clock that is read."""
    api: str
    """The JDK's method through which that happens."""
    place: str
    stack: tuple[str, ...]
    """The first frame outside the JDK, and then the project's frames."""


class Change(Record):
    """A static field or a setting of the JVM that a test has left otherwise than it found it."""

    test: str
    name: str
    stack: tuple[str, ...]
    before: str
    after: str
    """The value in a word or two. It is empty for a text or an object."""


class Access(Record):
    """A thread's use of a field, an object or a lock."""

    point: str
    frame: str
    act: str
    subject: str
    writes: bool
    locks: int
    """How many locks the thread held."""
    thread: str
    of_test: bool
    """Whether the thread is the one that runs the test method."""


class Conflict(Record):
    """Two threads' accesses to the same thing, of which at least one changes it."""

    first: Access
    second: Access
    guarded: bool
    """Whether both threads held the same lock."""
    overtook: bool
    """Whether the first access happened while a delay held the second thread."""


class Wait(Record):
    """A sleep, or a wait with a time limit."""

    point: str
    frame: str
    method: str
    of_test: bool
    millis: int
    total: int

    @property
    def is_sleep(self) -> bool:
        return self.method.startswith(("sleep", "park", "after"))


class Held(Record):
    """A delay that has happened."""

    point: str
    frame: str
    thread: str
    millis: int


class Thread(Record):
    """A thread in the project's code, at the moment of a failure."""

    id: int
    name: str
    state: str
    stack: tuple[str, ...]
    wants: str
    owner: int
    """The id of the thread that holds the lock which this one wants."""


class LoopValue(Record):
    name: str
    value: str
    changes: bool


class Loop(Record):
    """The loop that had gone on for longest at the moment of a failure."""

    frame: str
    thread: str
    turns: int
    millis: int
    values: tuple[LoopValue, ...]


class Notes(Record):
    ran: tuple[str, ...] = ()
    pinned: tuple[str, ...] = ()
    """The test classes that fix the order of their methods."""
    inputs: tuple[Input, ...] = ()
    changes: tuple[Change, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    tasks: tuple[Access, ...] = ()
    """The points at which other threads enter the project's code."""
    starts: tuple[Access, ...] = ()
    """The calls that start a thread or hand over a task."""
    hot: frozenset[str] = frozenset()
    """The points that one thread passes many times."""
    waits: tuple[Wait, ...] = ()
    held: tuple[Held, ...] = ()
    deadlock: tuple[Thread, ...] = ()
    threads: tuple[Thread, ...] = ()
    loops: tuple[Loop, ...] = ()

    def of(self, kind: Kind) -> list[Input]:
        return [found for found in self.inputs if found.kind == kind]
