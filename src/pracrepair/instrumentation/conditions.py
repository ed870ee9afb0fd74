"""The agent that imposes conditions on a run of tests, and notes what the tests touch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pracrepair.instrumentation.agent import HELPERS, JAVA_SOURCES
from pracrepair.project.project import Project
from pracrepair.toolchain.agent import ASM, BOOT, Agent
from pracrepair.toolchain.java_tool import CLASS_VERSION, JSON_WRITER, JavaTool
from pracrepair.values.conditions import Under

RUNTIME = JavaTool("conditions-runtime", JAVA_SOURCES / "conditions-runtime", provided=(BOOT,), shared=(JSON_WRITER,))
REWRITER = JavaTool(
    "conditions-agent",
    JAVA_SOURCES / "conditions-agent",
    libraries=ASM,
    provided=(BOOT, RUNTIME),
    shared=(CLASS_VERSION,),
)
_AGENT = Agent(RUNTIME, REWRITER, "pracrepair.conditioning.Transformer", HELPERS)

Topic = Literal["inputs", "state", "threads", "loops"]


@dataclass(frozen=True)
class Watch:
    """What the agent is to note of a run, and the file that it writes."""

    file: Path
    topics: Sequence[Topic] = ()
    state: Sequence[str] = ()
    """The static fields and settings of the JVM whose changes are noted."""
    places: Sequence[str] = ()
    """If any are given, an order, a zone or a locale is varied only at these places."""


def jvm_args(project: Project) -> list[str]:
    """Returns the arguments for a JVM that can run tests under conditions. They go beside those of any other agent."""
    folder = project.scratch / "conditions"
    folder.mkdir(exist_ok=True)
    return _AGENT.jvm_args({"root": str(project.root)}, folder)


def request(under: Under, watch: Watch | None = None) -> dict[str, list[str]]:
    """Returns the fields that make such a JVM run one request under these conditions."""
    pairs = list(under.pairs())
    if watch:
        pairs += [("notes", str(watch.file)), *(("watch", topic) for topic in watch.topics)]
        pairs += [*(("state", name) for name in watch.state), *(("only", place) for place in watch.places)]
    return {"under": ["", *(f"{name}={value}" for name, value in pairs)]}
