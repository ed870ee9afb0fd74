"""Reading a failure's stack trace."""

import re
from dataclasses import dataclass, field

from pracrepair.source.frames import FrameFiles, read_frame
from pracrepair.source.sources import Sources
from pracrepair.testing.coverage.agent import Place
from pracrepair.values.records import TestResult

_JDK = ("java.", "javax.", "jdk.", "sun.", "com.sun.")
_CAUSE = re.compile(r"Caused by: ([\w.$]+):? ?(.*)")


@dataclass
class Thrown:
    exception: str
    message: str
    places: list[Place] = field(default_factory=list)
    """The frames that lie in the project, innermost first."""
    in_library: bool = False
    """Whether a dependency, and not only the JDK, lies above the project's innermost frame."""


def thrown_chain(sources: Sources, failure: TestResult) -> list[Thrown]:
    """The exception that ended the test, then each cause in turn. Suppressed exceptions are left out."""
    files = FrameFiles(sources)
    chain = [Thrown(failure.exception, failure.message)]
    suppressed = False
    for line in failure.stack.splitlines():
        if cause := _CAUSE.match(line):
            chain.append(Thrown(cause[1], cause[2]))
            suppressed = False
        elif line.lstrip().startswith("Suppressed: "):
            suppressed = True
        elif not suppressed and (frame := read_frame(line)):
            path = files.path_of(frame)
            if path and frame.line:
                chain[-1].places.append(Place(path, frame.line))
            elif not path and not chain[-1].places and not frame.owner.startswith(_JDK):
                chain[-1].in_library = True
    return chain
