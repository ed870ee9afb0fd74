"""Seeded sequences of every kind of edit, played against a workspace and then against a clean build."""

import os
import random
import socketserver
import threading
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from pracrepair.toolchain.launchers import ToolName
from pracrepair.workspace.workspace import Workspace
from tests.support import indirect_edits
from tests.support.mill import Mill, clean_results, save, workspace_results
from tests.support.projects import GRADLE_BUILD, junit_class, main_class, pom

INDIRECT = (*indirect_edits.KINDS, "ClassOrder", "NestedClass", "Environment", "Service")

_QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
_APP_BUILD = f"""{GRADLE_BUILD}
dependencies {{ implementation project.parent.project('core'), '{indirect_edits.LIBRARY}' }}
test {{ jvmArgs '{_QUICK_JVM}'.split(); reports.html.required = false }}
"""


class WideMill(Mill):
    """A mill for Maven and Gradle. Most edits break or mend a test that runs none of the edited code."""

    def __init__(self, seed: int, port: int = 0) -> None:
        super().__init__(seed)
        self.broken: set[str] = set()
        self._port = port

    def edit(self) -> str:
        if self._random.random() < 0.35:
            return super().edit()
        kind = self._random.choice(INDIRECT)
        self.broken ^= {kind}
        return kind

    def files(self, suffix: str = "") -> dict[str, str]:
        files = super().files(suffix) | self._builds(suffix) | self._turns() | self._surroundings(suffix)
        for kind in indirect_edits.KINDS:
            files |= indirect_edits.files_of(kind, kind in self.broken, "core/", "app/")
        inner = 'public static class Inner { @Test public void fails() { fail("nested"); } }'
        outer = f"@Test public void passes() {{}} {inner * ('NestedClass' in self.broken)}"
        return files | junit_class("NestingTest", outer, "app/")

    def environment(self, suffix: str = "") -> dict[str, str]:
        return {_variable(suffix): str("Environment" in self.broken)}

    def _builds(self, suffix: str) -> dict[str, str]:
        libraries = [f"org.example:core{suffix}:1", indirect_edits.LIBRARY]
        surefire = f"<runOrder>reversealphabetical</runOrder><argLine>{_QUICK_JVM}</argLine>"
        return {
            "app/pom.xml": pom(f"app{suffix}", dependencies=libraries, surefire=surefire),
            "settings.gradle": "include 'core', 'app'",
            "core/build.gradle": "plugins { id 'java' }",
            "app/build.gradle": _APP_BUILD,
        }

    def _turns(self) -> dict[str, str]:
        """Three classes that share a counter once it is broken. Their failures then tell the order that they ran in."""
        take = f"static int count; static int take() {{ return {'++count' if 'ClassOrder' in self.broken else 0}; }}"
        test = '@Test public void takes() { int turn = Turns.take(); assertTrue("turn " + turn, turn < 2); }'
        files = main_class("Turns", take, "core/")
        return files | {path: text for n in "ABC" for path, text in junit_class(f"Turn{n}Test", test, "app/").items()}

    def _surroundings(self, suffix: str) -> dict[str, str]:
        tests = f"""@Test public void reads() {{ assertEquals("False", System.getenv("{_variable(suffix)}")); }}
          @Test public void asks() throws Exception {{
            try (java.net.Socket service = new java.net.Socket("127.0.0.1", {self._port})) {{
              service.getOutputStream().write("{suffix}\\n".getBytes());
              assertTrue("no answer", service.getInputStream().read() > 0);
            }}
          }}"""
        return junit_class("SurroundingsTest", tests, "app/")


def _variable(suffix: str) -> str:
    return "MILL_BROKEN" + suffix.replace("-", "_")


class _Service(socketserver.StreamRequestHandler):
    """Answers a mill, which it knows by its suffix, unless it is out of service for that one."""

    def handle(self) -> None:
        if self.rfile.readline().decode().strip() not in self.server.out_of_service:
            self.wfile.write(b"!")


class Played(NamedTuple):
    mill: WideMill
    kinds: list[str]
    results: dict[str, str]


class Player:
    """A user who edits one mill, and runs its tests through a workspace."""

    def __init__(self, folder: Path, tool: ToolName) -> None:
        self._folder, self._tool = folder, tool
        self._workspace: Workspace | None = None
        self._environment: dict[str, str] = {}
        self._server = socketserver.TCPServer(("127.0.0.1", 0), _Service)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def play(self, seed: int) -> Played:
        """Goes back to the first files, as a switch of branch does, and makes up to six edits. Most get a run."""
        mill, chance = WideMill(seed, self._server.server_address[1]), random.Random(-seed)
        self._run(mill)
        kinds = []
        for left in reversed(range(chance.randint(1, 6))):
            kinds.append(mill.edit())
            if not left or chance.random() < 0.7:
                results = self._run(mill)
        return Played(mill, kinds, results)

    def clean_results(self, played: list[Played], folder: Path, *flags: str) -> list[dict[str, str]]:
        mills = [one.mill for one in played]
        self._server.out_of_service = {f"-mill{n}" for n, mill in enumerate(mills) if "Service" in mill.broken}
        return clean_results(mills, folder, *flags, tool=self._tool)

    def end_command(self) -> None:
        """Closes the workspace. The next run has only what is on disk."""
        if self._workspace:
            self._workspace.close()
        self._workspace = None

    def close(self) -> None:
        self.end_command()
        self._server.shutdown()
        self._server.server_close()

    def _run(self, mill: WideMill) -> dict[str, str]:
        save(self._folder, mill.files())
        self._server.out_of_service = {""} if "Service" in mill.broken else set()
        if mill.environment() != self._environment:
            self._environment = mill.environment()
            self.end_command()
        with mock.patch.dict(os.environ, self._environment):
            self._workspace = self._workspace or Workspace.open(self._folder, build=self._tool.lower())
            return workspace_results(self._workspace)
