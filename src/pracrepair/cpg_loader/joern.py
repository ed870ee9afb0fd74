"""The JVM in which Joern analyses one file after another, and which reads the project's compiled classes."""

import contextlib
import json
import logging
import os
import queue
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pracrepair.cpg_loader.class_archive import ClassArchive, Spawn
from pracrepair.cpg_loader.usage import parts_folder
from pracrepair.errors import EnvironmentFault
from pracrepair.source.layout import Layout
from pracrepair.system.home import digest
from pracrepair.system.process import Finished
from pracrepair.toolchain.java_tool import JSON_WRITER, JavaTool
from pracrepair.toolchain.jdk import EARLY_JIT, QUICK_START, Jdk, tool_jdk, write_argument_file

log = logging.getLogger(__name__)

JOERN = JavaTool(
    "cpg",
    Path(__file__).parent / "java",
    libraries=("io.joern:javasrc2cpg_3:4.0.379",),
    exclusions=("org.gradle:*",),
    release=17,
    shared=(JSON_WRITER,),
)

Row = dict[str, Any]
"""A node's properties. Joern's own are in capitals."""
Edge = tuple[str, str, str, Row]
"""An edge's type, the ids of both its ends, and its properties."""


class Fragment(NamedTuple):
    nodes: list[tuple[str, Row]]
    """The nodes, each with its label."""
    edges: list[Edge]


FILE_SECONDS = 60.0
"""The time after which Joern's work on one file is given up."""

_READING_SECONDS = 600.0
# A fixed young generation keeps the memory near what is live. Long expressions need the stack.
_MEMORY = ("-Xms192m", "-Xmn96m", "-Xss16m", "-XX:+ExitOnOutOfMemoryError")
# The type solver reports each miss by an exception, from deep in the stack.
_CHEAP_EXCEPTIONS = "-XX:-StackTraceInThrowable"
# The JVM's own messages must not land in the middle of an answer.
_QUIET = ("-Xlog:disable", "-XX:+DisplayVMOutputToStderr")


class ClassPath(NamedTuple):
    """Where Joern finds the types of a project."""

    jdk: Jdk
    folders: list[Path]
    jars: list[Path]

    @classmethod
    def of(cls, layout: Layout) -> "ClassPath":
        modules = layout.modules
        folders = (path for module in modules for path in (module.classes, *module.test_classes))
        paths = (path for m in modules for path in (*m.compile_class_path, *m.compile_only, *m.tests.class_path))
        return cls(
            max((Jdk(module.jdk) for module in modules), key=lambda jdk: jdk.version),
            [path for path in dict.fromkeys(folders) if path.is_dir()],
            [path for path in dict.fromkeys(paths) if path.suffix == ".jar" and path.is_file()],
        )

    def key(self) -> str:
        """Stands for our Java, the JDK and the libraries."""
        jars = (f"{jar.name} {jar.stat().st_size}" for jar in self.jars)
        return digest(JOERN.jar().parent.name, str(self.jdk.version), *jars)


class _NoAnswer(EnvironmentFault):
    """The JVM ended, or took too long."""


class Joern:
    """Joern's JVM, which starts on need and again after a file has stalled it. One thread uses it at a time."""

    def __init__(self, spawn: Spawn) -> None:
        self._spawn = spawn
        self._jvm: _Jvm | None = None
        self._opened: ClassPath | None = None
        self._closed = False

    def warm_up(self) -> None:
        """Has the JVM load its classes, which takes it a second or two."""
        self._running().send(["warm up"])

    def read(self, class_path: ClassPath, *request: str) -> Row:
        """Answers a request about the compiled classes."""
        answer: Row = self._open(class_path).ask(request, _READING_SECONDS)
        return answer

    def analyse(self, class_path: ClassPath, text: str, *, data_flow: bool) -> list[Row] | None:
        """Returns the types in a source, or None if it stalled or ended the JVM."""
        jvm = self._open(class_path)
        try:
            types: list[Row] = jvm.ask(["analyse", text, str(data_flow)], FILE_SECONDS)
        except _NoAnswer as fault:
            if self._closed:
                raise
            log.debug("%s", fault)
            return None
        jvm.archive.save(self._spawn)
        return types

    def close(self) -> None:
        self._closed = True
        if jvm := self._jvm:
            jvm.close()

    def _open(self, class_path: ClassPath) -> "_Jvm":
        jvm = self._running()
        if self._opened is not class_path:
            paths = (class_path.jdk.home, *class_path.folders, *class_path.jars)
            jvm.ask(["open", *map(str, paths)], _READING_SECONDS)
            self._opened = class_path
        return jvm

    def _running(self) -> "_Jvm":
        if not self._jvm or self._jvm.has_ended:
            self._jvm, self._opened = _Jvm(self._spawn), None
        return self._jvm


class _Jvm:
    def __init__(self, spawn: Spawn) -> None:
        ours, *libraries = JOERN.class_path()
        self._answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._unfinished = bytearray()
        self._unanswered = 0
        parts_folder().mkdir(parents=True, exist_ok=True)
        self._scratch = tempfile.TemporaryDirectory(dir=parts_folder().parent, ignore_cleanup_errors=True)
        scratch = Path(self._scratch.name)
        self.archive = ClassArchive("Joern", libraries, scratch)
        class_path = write_argument_file(scratch / "arguments", ["-cp", os.pathsep.join(map(str, (*libraries, ours)))])
        flags = (*QUICK_START, *_MEMORY, _CHEAP_EXCEPTIONS, *EARLY_JIT, *_QUIET, *self.archive.flags())
        command = [tool_jdk().program("java"), *flags, class_path, "pracrepair.cpg.Server"]
        self._child = spawn(command, on_stdout=self._take, takes_input=True)

    @property
    def has_ended(self) -> bool:
        return self._child.wait(0) is not None

    def send(self, request: Sequence[str]) -> None:
        strings = [text.encode("utf-8", "replace") for text in request]
        self._unanswered += 1
        self._child.send(len(strings).to_bytes(4) + b"".join(len(data).to_bytes(4) + data for data in strings))

    def ask(self, request: Sequence[str], seconds: float) -> Any:
        """Sends a request, and returns its answer. Earlier answers that nobody waited for are dropped."""
        self.send(request)
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self.has_ended:
            with contextlib.suppress(queue.Empty):
                answer = self._answers.get(timeout=0.1)
                self._unanswered -= 1
                if not self._unanswered:
                    return json.loads(answer)
        cause = "ended" if self.has_ended else f"gave no answer within {seconds:.0f} s"
        self.close()
        raise _NoAnswer(
            f"Joern {cause}. Check the free memory and disk, or go on with --variant no-context, which needs no code "
            f"graph.\n{Finished(None, self._child.output).tail()[-2000:]}"
        )

    def close(self) -> None:
        self._child.kill()
        self._scratch.cleanup()

    def _take(self, chunk: bytes) -> None:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            # The JVM and its agents may print too.
            if answer := (bytes(self._unfinished) + end).partition(b"\0")[2]:
                self._answers.put(answer)
            self._unfinished.clear()
        self._unfinished += rest
