"""The servers that tests use without having started them, such as a developer's database.

Before a test JVM speaks to an address that it does not serve itself, its guard asks here whose that is. Servers.java
is the other half.
"""

import contextlib
import functools
import ipaddress
import secrets
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from pracrepair.errors import ServersNotAllowed
from pracrepair.project.copy.program_connections import watch_sandbox
from pracrepair.system import process
from pracrepair.system.home import digest, home, write_whole

_PROBE_SECONDS = 3


class Address(NamedTuple):
    protocol: str
    """`tcp`, `udp` or `unix`."""
    host: str
    """An IP address, or the path of a Unix socket."""
    port: int
    is_local: bool
    name: str
    """The host as the tests wrote it."""

    def __str__(self) -> str:
        if self.protocol == "unix":
            return self.name
        host = f"[{self.name}]" if ":" in self.name else self.name
        return f"{host}:{self.port}" + (" (UDP)" if self.protocol == "udp" else "")


class OutsideServers:
    """Records which of them one project's tests use, and keeps changed code from those not allowed."""

    def __init__(self, origin: Path, record: Path, *, allow_all: bool) -> None:
        self._origin, self._record, self._allow_all = origin, record, allow_all
        self._lock = threading.Lock()
        self._listeners: dict[int, socket.socket] = {}

    def answer_guards(self) -> int:
        """Starts to answer the guards' questions, and returns the loopback port for them."""
        return int(self._listening(socket.AF_INET, ("127.0.0.1", 0), self._answer).getsockname()[1])

    def watch_programs(self) -> str:
        """Starts to answer for the programs in Landlock's sandboxes, and returns the name that landlock.py needs."""
        watch = functools.partial(watch_sandbox, may_reach=self._program_may_reach)
        listener = self._listening(socket.AF_UNIX, f"\0pracrepair-{secrets.token_hex(8)}", watch)
        return str(listener.getsockname()[1:], "ascii")

    def require_allowed(self) -> None:
        """Raises ServersNotAllowed if tests have used, or tried to use, a server that changed code may not reach."""
        if forbidden := self._forbidden(_lines(self._record)):
            raise ServersNotAllowed(self._origin, forbidden)

    def forget(self) -> None:
        self._record.unlink(missing_ok=True)

    def close(self) -> None:
        for listener in self._listeners.values():
            with contextlib.suppress(OSError), listener:
                listener.shutdown(socket.SHUT_RDWR)  # Closing alone does not wake the thread that accepts.

    def _forbidden(self, names: set[str]) -> list[str]:
        return [] if self._allow_all or not names else sorted(names - _lines(_allowed_file(self._origin)))

    def _listening(self, family: int, address: Any, handle: Callable[[socket.socket], None]) -> socket.socket:
        def serve(listener: socket.socket) -> None:
            with contextlib.suppress(OSError):
                while True:
                    threading.Thread(target=handle, args=[listener.accept()[0]], daemon=True).start()

        with self._lock:
            if family not in self._listeners:
                self._listeners[family] = socket.create_server(address, family=family)
                threading.Thread(target=serve, args=[self._listeners[family]], daemon=True).start()
            return self._listeners[family]

    def _answer(self, guard: socket.socket) -> None:
        """With no answer, a guard refuses changed code. Any local program can connect and ask nonsense."""
        with contextlib.suppress(OSError, ValueError), guard, guard.makefile(encoding="utf-8") as question:
            patched, protocol, host, port, local, name = question.readline().rstrip("\n").split("\t")
            address = Address(protocol, host, int(port), local == "true", name)
            if patched == "false" and not address.is_local:
                guard.shutdown(socket.SHUT_WR)  # The user's own tests need not wait for a distant host.
            if self._may_reach(address):
                guard.sendall(b"y")

    def _program_may_reach(self, protocol: str, host: str, port: int) -> bool:
        own = {entry.address for entries in psutil.net_if_addrs().values() for entry in entries} | {"0.0.0.0", "::"}
        is_local = protocol == "unix" or host in own or host.removeprefix("::ffff:").startswith("127.")
        return self._may_reach(Address(protocol, host, port, is_local, host))

    def _may_reach(self, address: Address) -> bool:
        """Whether changed code may speak to the address. An outside server is recorded in any case."""
        if not _is_outside(address):
            return True
        with self._lock:
            _add_lines(self._record, [str(address)])
        return not self._forbidden({str(address)})


def remember_allowed(origin: Path, addresses: Iterable[str]) -> None:
    _add_lines(_allowed_file(origin), addresses)


def _allowed_file(origin: Path) -> Path:
    return home() / "allowed-services" / f"{digest(str(origin))}.txt"


def _lines(file: Path) -> set[str]:
    return set(file.read_text(encoding="utf-8").splitlines()) if file.is_file() else set()


def _add_lines(file: Path, lines: Iterable[str]) -> None:
    known = _lines(file)
    if new := set(lines) - known:
        write_whole(file, "".join(f"{line}\n" for line in sorted(known | new)))


def _is_outside(address: Address) -> bool:
    """Whether a server is there that none of our child processes runs."""
    if address.is_local and (holders := _holders(address)):
        return not holders & process.descendants()
    # Linux lists every port, but not a Unix socket that was mounted into a container.
    if address.is_local and sys.platform == "linux" and address.protocol != "unix":
        return False
    return address.protocol == "udp" or _accepts(address, int(time.monotonic() // 10))


def _holders(address: Address) -> set[int | None]:
    """The processes that serve a local address. None stands for another user's."""
    if sys.platform == "linux":
        sockets = psutil.net_connections(address.protocol)
        return {held.pid for held in sockets if _serves(held, held.pid, address)}
    holders: set[int | None] = set()
    for pid in process.descendants():  # Elsewhere only an administrator may list them all.
        with contextlib.suppress(psutil.Error):
            if any(_serves(held, pid, address) for held in psutil.Process(pid).net_connections("all")):
                holders.add(pid)
    return holders


def _serves(held: Any, pid: int | None, address: Address) -> bool:
    if not held.laddr or isinstance(held.laddr, str) != (address.protocol == "unix"):
        return False
    if address.protocol == "unix":
        with contextlib.suppress(psutil.Error, OSError):
            folder = "" if Path(held.laddr).is_absolute() or not pid else psutil.Process(pid).cwd()
            return Path(folder, held.laddr).samefile(address.host)
        return False
    if held.laddr.port != address.port or (address.protocol == "tcp" and held.status != psutil.CONN_LISTEN):
        return False
    bound, wanted = (ipaddress.ip_address(ip.removeprefix("::ffff:")) for ip in (held.laddr.ip, address.host))
    return bound.is_unspecified or wanted.is_unspecified or bound.packed == wanted.packed


@functools.lru_cache(maxsize=256)
def _accepts(address: Address, _period: int) -> bool:
    """Whether a connection succeeds. Nothing is sent on it, and the answer is kept for the period."""
    with contextlib.suppress(OSError):
        if address.protocol == "tcp":
            socket.create_connection((address.host, address.port), _PROBE_SECONDS).close()
            return True
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(_PROBE_SECONDS)
            probe.connect(address.host)
            return True
    return False
