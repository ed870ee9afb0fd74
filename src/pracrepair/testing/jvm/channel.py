"""Talking to one of our JVMs. The standard streams belong to the code under test, so messages go another way."""

import contextlib
import hmac
import os
import secrets
import select
import socket
import struct
import tempfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from pracrepair.errors import EnvironmentFault
from pracrepair.instrumentation.agent import JAVA_SOURCES
from pracrepair.project.copy.protection import GUARD
from pracrepair.project.project import Project
from pracrepair.system.process import Child
from pracrepair.toolchain.agent import ASM, BOOT
from pracrepair.toolchain.java_tool import CLASS_VERSION, JavaTool
from pracrepair.toolchain.jdk import Jdk, write_argument_file

WORKER = JavaTool(
    "worker",
    JAVA_SOURCES / "worker",
    libraries=ASM,
    shared=(CLASS_VERSION,),
    provided=(
        BOOT,
        GUARD,
        "junit:junit:4.13.2",
        "org.junit.platform:junit-platform-launcher:1.10.2",
        "org.testng:testng:7.5.1",
    ),
)

Fields = Mapping[str, Iterable[str | bytes | Path]]

_START_SECONDS = 120
_GLANCE_SECONDS = 0.1
_LONGEST_ARGUMENT = 8000


class Message:
    def __init__(self, frame: bytes) -> None:
        self.values: dict[str, list[bytes]] = defaultdict(list)
        at = 0
        while at < len(frame):
            name_end = at + 2 + int.from_bytes(frame[at : at + 2])
            end = name_end + 4 + int.from_bytes(frame[name_end : name_end + 4])
            self.values[frame[at + 2 : name_end].decode()].append(frame[name_end + 4 : end])
            at = end

    def __contains__(self, name: str) -> bool:
        return bool(self.values.get(name))

    def texts(self, name: str) -> list[str]:
        return [value.decode("utf-8", "replace") for value in self.values[name]]

    def text(self, name: str) -> str:
        return "".join(self.texts(name))


class _Socket:
    """A JVM's connection on the loopback interface. Anyone can connect there, so the JVM shows a token first."""

    def __init__(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(_GLANCE_SECONDS)
        self._token = secrets.token_hex(16)
        self._peer: socket.socket | None = None
        self.arguments = ["socket", str(self._listener.getsockname()[1]), self._token]

    def connect(self) -> bool:
        with contextlib.suppress(OSError), contextlib.ExitStack() as refused:
            peer = refused.enter_context(self._listener.accept()[0])
            peer.settimeout(10)
            if hmac.compare_digest(peer.recv(len(self._token)), self._token.encode()):
                refused.pop_all()
                peer.settimeout(_START_SECONDS)
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._peer = peer
                self._listener.close()
        return self._peer is not None

    def read(self) -> bytes | None:
        assert self._peer
        return self._peer.recv(1 << 18) if select.select([self._peer], [], [], _GLANCE_SECONDS)[0] else None

    def write(self, data: bytes) -> None:
        assert self._peer
        self._peer.sendall(data)

    def close(self) -> None:
        self._listener.close()
        if self._peer:
            self._peer.close()


class _Pipes:
    """Named pipes, for a confined JVM, which has no network at all."""

    def __init__(self, folder: Path) -> None:
        self._paths = folder / "requests", folder / "replies"
        for path in self._paths:
            os.mkfifo(path)
        self._replies = os.open(self._paths[1], os.O_RDONLY | os.O_NONBLOCK)
        self._requests: int | None = None
        self.arguments = ["pipes", *map(str, self._paths)]

    def connect(self) -> bool:
        try:
            self._requests = os.open(self._paths[0], os.O_WRONLY | os.O_NONBLOCK)
        except OSError:  # Nobody reads it yet.
            time.sleep(0.01)
            return False
        os.set_blocking(self._requests, True)
        return True

    def read(self) -> bytes | None:
        return os.read(self._replies, 1 << 18) if select.select([self._replies], [], [], _GLANCE_SECONDS)[0] else None

    def write(self, data: bytes) -> None:
        assert self._requests is not None
        with os.fdopen(self._requests, "wb", closefd=False) as pipe:
            pipe.write(data)

    def close(self) -> None:
        os.close(self._replies)
        if self._requests is not None:
            os.close(self._requests)


class Jvm:
    """One of our JVMs, and the channel to it. It starts at once; the first message waits until it is up."""

    def __init__(
        self,
        project: Project,
        jdk: Jdk,
        main: str,
        class_path: Sequence[Path],
        options: Sequence[str],
        directory: Path,
        environment: Mapping[str, str] | None = None,
        launch: Callable[[list[str]], list[str]] | None = None,
    ) -> None:
        """Starts the JVM.

        `launch` turns the java command into the one to start; by default it is `project.confined`.
        """
        self._project = project
        project.stop.check()
        with contextlib.ExitStack() as resources:
            scratch = tempfile.TemporaryDirectory(prefix="jvm-", dir=project.scratch, ignore_cleanup_errors=True)
            folder = Path(resources.enter_context(scratch))
            self._line = _Pipes(folder) if project.options.confine else _Socket()
            resources.callback(self._line.close)
            path = _class_path_arguments(jdk, class_path, folder)
            command = [str(jdk.program("java")), *options, *path, main, *self._line.arguments]
            command = (launch or project.confined)(command)
            self.child = resources.enter_context(Child(command, cwd=directory, env=environment))
            self._resources = resources.pop_all()
        self._connected = False
        self._received = bytearray()

    def send(self, fields: Fields) -> None:
        self._connect()
        parts = []
        for name, values in fields.items():
            for value in values:
                data = value if isinstance(value, bytes) else str(value).encode("utf-8", "replace")
                parts += [struct.pack(">H", len(name)), name.encode(), struct.pack(">I", len(data)), data]
        frame = b"".join(parts)
        with contextlib.suppress(OSError):  # A JVM that has died shows when we wait for its reply.
            self._line.write(struct.pack(">I", len(frame)) + frame)

    def receive(self, timeout: float) -> Message | None:
        """The next message, or None if the JVM has ended. Raises TimeoutError, or Stopped."""
        deadline = time.monotonic() + timeout
        while len(self._received) < (end := 4 + int.from_bytes(self._received[:4])):
            self._project.stop.check()
            ended = self.child.wait(0) is not None
            try:
                chunk = self._line.read()
            except ConnectionError:
                return None
            if chunk:
                self._received += chunk
            elif chunk is not None or ended:
                return None
            elif time.monotonic() > deadline:
                raise TimeoutError
        message = Message(bytes(self._received[4:end]))
        del self._received[:end]
        return message

    def output_tail(self) -> str:
        self.child.wait(2)
        self.child.kill()
        return "\n".join(self.child.output.strip().splitlines()[-15:])[-1500:]

    def close(self) -> None:
        self._resources.close()

    def _connect(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not self._connected:
            self._project.stop.check()
            self._connected = self._line.connect()
            if not self._connected and (self.child.wait(0) is not None or time.monotonic() > deadline):
                raise EnvironmentFault(
                    f"A JVM for the project did not start. Check its JDK and JVM arguments.\n{self.output_tail()}"
                )


def _class_path_arguments(jdk: Jdk, class_path: Sequence[Path], folder: Path) -> list[str]:
    arguments = ["-cp", os.pathsep.join(map(str, class_path))]
    if len(arguments[1]) < _LONGEST_ARGUMENT:
        return arguments
    if jdk.version > 8:
        return [write_argument_file(folder / "class-path", arguments)]
    # Java 8 reads no argument file, so a manifest carries the path, in lines of at most 72 bytes.
    entry = "Class-Path: " + " ".join(path.as_uri() + ("/" if path.is_dir() else "") for path in class_path)
    lines = "\n ".join(entry[start : start + 70] for start in range(0, len(entry), 70))
    with zipfile.ZipFile(folder / "class-path.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\n{lines}\n")
    return ["-cp", str(folder / "class-path.jar")]
