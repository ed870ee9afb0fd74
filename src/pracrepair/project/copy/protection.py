"""Keeping patched code from the user's files and servers. docs/safety.md says what each system gets.

There are two layers. A guard in the test JVM learns from the unpatched tests which files they write, and gives patched
code private copies of those. The system's sandbox is coarser, and holds for native code and other programs too.
"""

import logging
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from pracrepair.project.copy import confinement, landlock
from pracrepair.project.copy.observed_writes import read_observed_writes
from pracrepair.project.copy.outside_servers import OutsideServers
from pracrepair.project.copy.program_connections import REFUSALS
from pracrepair.system.home import digest
from pracrepair.toolchain.agent import ASM, Agent
from pracrepair.toolchain.java_tool import CLASS_VERSION, JavaTool

log = logging.getLogger(__name__)

_JAVA = Path(__file__).parent / "java"
GUARD = JavaTool("guard", _JAVA / "guard")
GUARD_HOOKS = JavaTool("guard-hooks", _JAVA / "guard-hooks", libraries=ASM, provided=(GUARD,), shared=(CLASS_VERSION,))
_AGENT = Agent(GUARD, GUARD_HOOKS, "pracrepair.hooks.Hooks")

SHADOW = ".shadow"
"""The folder, within the temporary one, that holds the private copies of the user's files."""

ADVICE = "If the tests are meant to, list the place under `writable` in pracrepair.toml, or use --no-confine."

# The build tools' own JVMs need a temporary folder too, and the job sets these variables after us.
_WITH_TEMPORARY = (
    'export TMPDIR="$0" MAVEN_OPTS="-Djava.io.tmpdir=$0 $MAVEN_OPTS" GRADLE_OPTS="-Djava.io.tmpdir=$0 $GRADLE_OPTS"; '
    'exec "$@"'
)


class Protection:
    """The guard and the sandbox for one working copy.

    Wherever a method takes `own` folders, the first is the temporary one, which must be emptied between runs.
    """

    def __init__(
        self, folder: Path, writable: Sequence[Path], *, confined: bool, servers: OutsideServers | None = None
    ) -> None:
        """`confined` code has a stricter sandbox, and needs this only to learn what the baseline does."""
        self._servers = servers
        self._folder = folder
        self._writable = writable
        self.habits = folder / "habits.tsv"
        self.refusals = folder / REFUSALS
        """Those of our own JVMs. Each build has a file of its own."""
        self.uses_sandbox = not confined and (landlock.available() or confinement.bubblewrap_works())
        self._warned = False

    def forget_refusals(self) -> None:
        self._folder.mkdir(exist_ok=True)
        self.refusals.write_bytes(b"")

    def learning(self, own: Sequence[Path], habits: Path | None = None) -> list[str]:
        """The JVM arguments for unpatched code, which may write anywhere."""
        return self._guard(own, {"habits": str(habits or self.habits)})

    def refusing(self, own: Sequence[Path], class_path: Iterable[Path], refusals: Path | None = None) -> list[str]:
        """The JVM arguments for patched code."""
        # A program would see the user's files, and not the copies that the tests have changed.
        contained = self.uses_sandbox and all(habit.deed == "started" for habit in read_observed_writes(self.habits))
        settings = {
            "habits": str(self.habits),
            "refusals": str(refusals or self.refusals),
            "any.program": str(contained),
        }
        arguments = self._guard([*own, *self._writable], settings)
        if self.uses_sandbox:
            # Mockito would attach this agent later, through a socket in /tmp, which the sandbox keeps closed.
            agents = [jar for jar in class_path if jar.name.startswith("byte-buddy-agent")]
            arguments += [f"-javaagent:{jar}" for jar in agents[:1]]
        return arguments

    def guarding(self, own: Sequence[Path]) -> list[str]:
        """The JVM arguments for changed code that gets no sandbox."""
        self._folder.mkdir(exist_ok=True)
        settings = {"habits": str(self.habits), "refusals": str(self.refusals), "any.program": "False"}
        return self._guard([*own, *self._writable], settings)

    def sandbox(self, own: Sequence[Path]) -> list[str]:
        """The words to put before a command that runs patched code."""
        if not self.uses_sandbox:
            return []
        # The system grants making and removing a file only by its folder.
        replaced = {path for deed, path in read_observed_writes(self.habits) if deed in ("made", "removed")}
        named = [path if path.exists() and path not in replaced else path.parent for path in self._writable]
        places = [*own, *named, self.refusals]
        if landlock.available():
            watcher = self._servers.watch_programs() if self._servers else ""
            words = [sys.executable, "-S", "-P", landlock.__file__, watcher, *map(str, places), "--"]
        else:
            words = confinement.write_barrier(places)
        return [*words, "/bin/sh", "-c", _WITH_TEMPORARY, str(own[0])]

    def warn_of_refusal(self) -> None:
        """Logs the first refused deed, since it may be why no patch passes."""
        if not self._warned and self.refusals.stat().st_size:
            self._warned = True
            log.warning("A candidate tried to %s, and was stopped. %s", read_refusals(self.refusals)[0], ADVICE)

    def _guard(self, own: Sequence[Path], settings: dict[str, str]) -> list[str]:
        settings = settings | {"free": "\n".join(map(str, own)), "shadow": str(own[0] / SHADOW)}
        if self._servers:
            settings["servers"] = str(self._servers.answer_guards())
        folder = self._folder / "agents" / digest(*settings.values())
        settings["agent"] = "\n".join(_AGENT.attaching(folder))
        # Before Java 12 the JDK would remember where a link led, and mislead the guard.
        return [f"-Djava.io.tmpdir={own[0]}", "-Dsun.io.useCanonCaches=false", *_AGENT.jvm_args(settings, folder)]


def read_refusals(file: Path) -> list[str]:
    """Such as "delete /home/me/thesis.txt"."""
    if not file.is_file():
        return []
    return list(dict.fromkeys(file.read_text(encoding="utf-8", errors="replace").splitlines()))
