"""The `defects4j` command, and what its output means."""

import re
import shutil
import tempfile
from pathlib import Path

from pracrepair.errors import EnvironmentFault
from pracrepair.system import process

_SECONDS = 3600
_SHOWN_ERRORS = 10
_SHOWN_TESTS = 5
_COMPILER_ERROR = re.compile(r"^.*\.java:\d+: (?!warning).*(?:\n.+){0,2}", re.MULTILINE)
"""A compiler's error, with the line of code and the mark under it."""
_ANT_FAILURE = re.compile(r"^BUILD FAILED(?:\n.+){1,5}", re.MULTILINE)
_FAILING_COUNT = re.compile(r"^Failing tests: (\d+)$", re.MULTILINE)


class Defects4JCommand:
    def __init__(self, data: Path | None) -> None:
        program = shutil.which("defects4j", path=data.resolve() / "framework" / "bin" if data else None)
        if not program:
            raise EnvironmentFault("defects4j was not found. Put it on PATH, or give its folder with --data.")
        self._program = program

    @property
    def junit(self) -> list[Path]:
        """The jars that its Ant has, whatever a project's class path says."""
        return sorted((Path(self._program).resolve().parents[1] / "projects" / "lib").glob("junit-*.jar"))

    def run(self, *arguments: str | Path) -> str:
        finished = process.run([self._program, *arguments], timeout=_SECONDS)
        if finished.status != 0:
            raise _fault(str(arguments[0]), finished)
        return finished.output

    def answer(self, *arguments: str | Path) -> str:
        """What a command writes with `-o`. Its printed output holds its progress too."""
        with tempfile.TemporaryDirectory() as folder:
            self.run(*arguments, "-o", Path(folder, "answer"))
            return Path(folder, "answer").read_text(encoding="utf-8").strip()

    def export(self, checkout: Path, name: str) -> str:
        return self.answer("export", "-p", name, "-w", checkout)

    def test(self, checkout: Path) -> str | None:
        """Why a checkout does not pass `defects4j test`, or None if it does."""
        finished = process.run([self._program, "test", "-w", checkout], timeout=_SECONDS)
        if finished.status is None:
            return f"`defects4j test` did not end within {_SECONDS} s."
        if finished.status != 0:
            if "Running ant" not in finished.output:  # It never came to the code.
                raise _fault("test", finished)
            return f"`defects4j test` could not compile or run the tests.\n{_build_errors(finished) or finished.tail()}"
        # Its status is 0 however many tests fail.
        count = _FAILING_COUNT.search(finished.output)
        if not count:
            raise EnvironmentFault(f"`defects4j test` did not say how many tests fail.\n{finished.tail()}")
        if count[1] == "0":
            return None
        tests = re.findall(r"^ +- (.+)", finished.output[count.end() :], re.MULTILINE)
        return f"`defects4j test` reports {count[1]} failing: {', '.join(tests[:_SHOWN_TESTS])}"


def _fault(command: str, finished: process.Finished) -> EnvironmentFault:
    if finished.status is None:
        return EnvironmentFault(f"`defects4j {command}` did not end within {_SECONDS} s.\n{finished.tail()}")
    return EnvironmentFault(
        f"`defects4j {command}` failed. Check that its init.sh has run, and that JAVA_HOME and PATH name the JDK that "
        f"it needs: 11 for version 3, 8 for version 2.\n{_build_errors(finished) or finished.tail()}"
    )


def _build_errors(finished: process.Finished) -> str:
    """The compiler's errors and Ant's reason. Warnings and stack traces push both out of the log's last lines."""
    errors = _COMPILER_ERROR.findall(finished.output)[:_SHOWN_ERRORS]
    return "\n".join((*errors, *_ANT_FAILURE.findall(finished.output)))
