"""A Neo4j to talk to: the user's own, or a private one that lives as long as we need it."""

import hashlib
import itertools
import os
import secrets
import shutil
import time
from pathlib import Path
from typing import Self

import psutil
from filelock import FileLock, Timeout
from pydantic import Field

from pracrepair.cpg_loader.class_archive import ClassArchive
from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.system.home import home
from pracrepair.system.process import Child, Finished
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.toolchain.jdk import QUICK_START, tool_jdk, write_argument_file
from pracrepair.values.records import Record

NEO4J = "org.neo4j:neo4j:5.26.30"

_START_SECONDS = 300
_SETTINGS = """\
server.default_listen_address=127.0.0.1
server.bolt.listen_address=127.0.0.1:0
server.http.enabled=false
server.https.enabled=false
server.bolt.telemetry.enabled=false
dbms.usage_report.enabled=false
client.allow_telemetry=false
dbms.security.auth_enabled=true
dbms.security.allow_csv_import_from_file_urls=false
server.memory.pagecache.size=64m
dbms.cypher.min_replan_interval=1440m
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
"""


class Neo4jServer(Record):
    uri: str
    username: str = "neo4j"
    password: str = Field(default="", repr=False)
    database: str | None = None
    """The database's name, or None for the user's home database."""

    @property
    def place(self) -> str:
        return f"{self.uri}, database {self.database}" if self.database else self.uri


def users_neo4j() -> Neo4jServer | None:
    """The server that Neo4j's usual variables name, if the user asks for it: they may be set for other work."""
    choice = os.environ.get("PRACREPAIR_NEO4J", "").strip().lower() or "private"
    if choice == "private":
        return None
    if choice != "external":
        raise UsageError(
            "PRACREPAIR_NEO4J can be `external`, to use the server at NEO4J_URI, or `private`. Correct it."
        )
    if not (uri := os.environ.get("NEO4J_URI")):
        raise UsageError("PRACREPAIR_NEO4J is `external`, but NEO4J_URI is not set. Set it, or unset PRACREPAIR_NEO4J.")
    return Neo4jServer(
        uri=uri,
        username=os.environ.get("NEO4J_USERNAME", "neo4j"),
        password=os.environ.get("NEO4J_PASSWORD", ""),
        database=os.environ.get("NEO4J_DATABASE") or None,
    )


class PrivateNeo4j:
    """Starts a server with an empty store and a random password, on a loopback port that the system picks."""

    def __init__(self) -> None:
        jars = fetch_jars([NEO4J])
        self._folder, self._lock = _claim_folder()
        self.archive = ClassArchive("Neo4j", jars, self._folder)
        self._password = secrets.token_urlsafe(24)
        (self._folder / "neo4j.conf").write_text(_SETTINGS)
        (self._folder / "data" / "dbms").mkdir(parents=True)
        (self._folder / "data" / "dbms" / "auth.ini").write_text(_first_user(self._password))
        self._child = Child(
            [
                tool_jdk().program("java"),
                *(*QUICK_START, "-Xms64m", "-Xmn32m", "-Xmx512m", "-XX:+ExitOnOutOfMemoryError"),
                *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")),
                write_argument_file(self._folder / "arguments", ["-cp", os.pathsep.join(map(str, jars))]),
                *self.archive.flags(),
                *("org.neo4j.server.CommunityEntryPoint", f"--home-dir={self._folder}", f"--config-dir={self._folder}"),
                "--console-mode",
            ],
            cwd=self._folder,
        )
        self.pid = self._child.pid

    def wait(self) -> Neo4jServer:
        """Waits until the server answers, and returns where it does."""
        deadline = time.monotonic() + _START_SECONDS
        while (status := self._child.wait(0.05)) is None and time.monotonic() < deadline:
            if " Started." in self._child.output:
                # Its log does not name the port. Asking the system also means that we talk to no other process.
                sockets = psutil.Process(self.pid).net_connections("tcp")
                port = next(socket.laddr.port for socket in sockets if socket.status == psutil.CONN_LISTEN)
                return Neo4jServer(uri=f"bolt://127.0.0.1:{port}", password=self._password)
        raise EnvironmentFault(
            "The private Neo4j did not start. Check the free memory and disk, or use a server of your own with "
            f"PRACREPAIR_NEO4J=external and NEO4J_URI.\n{Finished(status, self._child.output).tail()[-2000:]}"
        )

    def close(self) -> None:
        """A polite stop takes seconds, and the store is only a cache."""
        self._child.kill()
        if self._lock.is_locked:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _claim_folder() -> tuple[Path, FileLock]:
    """The first folder that no living process holds, emptied of what a killed one left."""
    (home() / "neo4j").mkdir(parents=True, exist_ok=True)
    for number in itertools.count():
        folder = home() / "neo4j" / str(number)
        lock = FileLock(f"{folder}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        break
    return folder, lock


def _first_user(password: str) -> str:
    """The line that `neo4j-admin dbms set-initial-password` writes. That command shows the password to `ps`."""
    salt, rounds = secrets.token_bytes(32), 1024
    hashed = salt + password.encode()
    for _ in range(rounds):
        hashed = hashlib.sha256(hashed).digest()
    return f"neo4j:SHA-256,{hashed.hex()},{salt.hex()},{rounds}:\n"
