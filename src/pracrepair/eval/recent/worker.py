"""The JVM that compiles and tests for the miner, the proofs and the scores. It shares nothing with the validator."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pracrepair.errors import EnvironmentFault
from pracrepair.system.home import write_whole
from pracrepair.system.process import Child, Finished
from pracrepair.toolchain.agent import ASM
from pracrepair.toolchain.java_tool import JavaTool
from pracrepair.toolchain.jdk import QUICK_START, tool_jdk, write_argument_file

LAUNCHER = "org.junit.platform:junit-platform-launcher"
TOOL = JavaTool("recent", Path(__file__).with_name("java"), libraries=ASM, provided=(f"{LAUNCHER}:1.10.2",), release=17)
LAST_GUARDED_JDK = 23
"""Later JDKs have no security manager, with which we keep tests from contacting a host."""

_PATIENCE_SECONDS = 3600


class WorkerDied(EnvironmentFault):
    pass


class Worker:
    """Starts with the first request, and again after `close`."""

    def __init__(self, class_path: Sequence[Path], jvm_args: Sequence[str], directory: Path, mailbox: Path) -> None:
        self._class_path, self._jvm_args, self._directory, self._mailbox = class_path, jvm_args, directory, mailbox
        self._child: Child | None = None

    def ask(self, fields: Mapping[str, Iterable[object]]) -> list[list[str]]:
        """The fields of each line of the reply."""
        child = self._child = self._child or self._start()
        lines = (f"{name}\t{value}\n" for name, values in fields.items() for value in values)
        write_whole(self._mailbox / "request", "".join(lines))
        reply, deadline = self._mailbox / "reply", time.monotonic() + _PATIENCE_SECONDS
        while not reply.exists():
            if child.wait(0) is not None or time.monotonic() > deadline:
                self.close()
                raise WorkerDied(f"The JVM for a release's tests ended.\n{Finished(None, child.output).tail()}")
            time.sleep(0.01)
        text = reply.read_text(encoding="utf-8")
        reply.unlink()
        return [line.split("\t") for line in text.splitlines()]

    def close(self) -> None:
        if self._child:
            self._child.kill()
        self._child = None

    def _start(self) -> Child:
        jdk = tool_jdk()
        temporary = self._mailbox / "tmp"
        temporary.mkdir(parents=True, exist_ok=True)
        arguments = [*QUICK_START, *self._jvm_args, "-ea", "-Xmx1g", f"-Djava.io.tmpdir={temporary}"]
        if jdk.version <= LAST_GUARDED_JDK:
            arguments.append("-Djava.security.manager=allow")
        arguments += ["-cp", os.pathsep.join(map(str, (*TOOL.class_path(), *self._class_path)))]
        listing = write_argument_file(self._mailbox / "arguments", arguments)
        return Child([jdk.program("java"), listing, "pracrepair.recent.Worker", self._mailbox], cwd=self._directory)


def launcher_for(jupiter: str) -> str:
    """The coordinate of the launcher that was released with this version of JUnit."""
    version = "1" + jupiter[1:] if jupiter.startswith("5.") else jupiter
    return f"{LAUNCHER}:{version}"
