"""Reading a failure's stack trace."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from pracrepair.instrumentation.coverage_agent import Place, qualified_name
from pracrepair.project.sources import Sources
from pracrepair.records import TestResult

_FRAME = re.compile(
    r"\s+at (?:\S*/)?(?P<package>(?:[^\s.(]+\.)*)[^\s.(]+\.[^\s.(]+\((?:(?P<file>[^:()]+)\.java:(?P<line>\d+))?"
)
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
    by_name = defaultdict(list)
    for path in sources.files:
        by_name[path.rpartition("/")[2].removesuffix(".java")].append(path)
    chain = [Thrown(failure.exception, failure.message)]
    suppressed = False
    for line in failure.stack.splitlines():
        if cause := _CAUSE.match(line):
            chain.append(Thrown(cause[1], cause[2]))
            suppressed = False
        elif line.lstrip().startswith("Suppressed: "):
            suppressed = True
        elif not suppressed and (frame := _FRAME.match(line)):
            name = frame["package"] + (frame["file"] or "")
            paths = (path for path in by_name[frame["file"]] if qualified_name(sources[path]) == name)
            if path := next(paths, ""):
                chain[-1].places.append(Place(path, int(frame["line"])))
            elif not chain[-1].places and not name.startswith(_JDK):
                chain[-1].in_library = True
    return chain
