"""How far a running build has come, read from its log."""

import re
import threading

from pracrepair.project.builds.job import Job

_MODULE = re.compile(rb"^\[INFO\] --- .* @ (\S+) ---|^> Task :(\S+):\w+", re.MULTILINE)
_TESTS_OF_A_CLASS = re.compile(rb"Tests run: (\d+),.*Time elapsed")


class BuildProgress:
    def __init__(self, tool: str, job: Job) -> None:
        self._tool, self._job = tool, job
        self._lock = threading.Lock()
        self._read: dict[str, int] = {}
        self._module = ""
        self._tests = 0

    def line(self) -> str:
        with self._lock:
            printed = self._new_lines(self._job.log.name)
            for found in _MODULE.finditer(printed):
                self._module = (found[1] or found[2]).decode(errors="replace")
            self._tests += sum(map(int, _TESTS_OF_A_CLASS.findall(printed)))
            self._tests += self._new_lines("events.jsonl").count(b"\n")  # Gradle prints none.
            module = f" in {self._module}" if self._module else ""
            tests = f", {self._tests} tests run" if self._tests else ""
            return f"{self._tool} is at work{module}{tests}"

    def _new_lines(self, name: str) -> bytes:
        start = self._read.get(name, 0)
        try:
            with (self._job.folder / name).open("rb") as file:
                file.seek(start)
                data = file.read()
        except FileNotFoundError:
            return b""
        whole_lines = data[: data.rfind(b"\n") + 1]
        self._read[name] = start + len(whole_lines)
        return whole_lines
