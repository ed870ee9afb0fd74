"""Running single test classes against a release's binary jar, with javac and JUnit alone.

Scores come from here, so they do not depend on the validator whose patches they judge.
"""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pracrepair.eval.members import source_path
from pracrepair.eval.released.assembly import class_in, main_sources
from pracrepair.eval.released.layout import TEST, affected_files, write_files
from pracrepair.eval.released.manifest import JUNIT, JVM_ARGS, ReleasedBug
from pracrepair.system import process
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.toolchain.java_tool import JavaTool
from pracrepair.toolchain.jdk import QUICK_START, tool_jdk, write_argument_file
from pracrepair.values.records import Changes

RUNNER = JavaTool("failure-list", Path(__file__).with_name("java"), libraries=(JUNIT,))


def passes_further_tests(bug: ReleasedBug, changes: Changes) -> bool:
    return not failing_tests(bug, changes=changes)


def failing_tests(
    bug: ReleasedBug,
    tests: Sequence[str] = (),
    *,
    version: str | None = None,
    changes: Changes | None = None,
    project: Path | None = None,
) -> dict[str, str]:
    """The failures among the further tests, and `tests` of `project`, on a release after `changes`.

    The release is the buggy one by default. When the code does not compile, hangs or exits, the answer has the one
    key `compilation` or `runtime`.
    """
    release = bug.release
    needed = (*release.dependencies, *(release.test_dependencies if project else ()))
    libraries = [*RUNNER.class_path(), *fetch_jars(needed)]
    jdk = tool_jdk()
    affected = affected_files(main_sources(bug, bug.buggy), changes) if changes else {}
    with tempfile.TemporaryDirectory(prefix="pracrepair-") as scratch:
        classes, report = Path(scratch, "classes"), Path(scratch, "failures")
        test_root = project / TEST if project else classes
        classes.mkdir()
        resources = [project / "src/test/resources"] if project else []
        class_path = os.pathsep.join(map(str, (classes, bug.jar(version or bug.buggy), *libraries, *resources)))
        arguments = [
            *("--release", "8", "-nowarn", "-proc:none", "-encoding", release.encoding),
            *("-d", classes, "-cp", class_path, "-sourcepath", test_root),
            *sorted({bug.further_tests, *(test_root / source_path(test) for test in tests)}),
            *write_files(affected, Path(scratch)),
        ]
        listing = write_argument_file(Path(scratch, "arguments"), list(map(str, arguments)), javac=jdk)
        compiled = process.run([jdk.program("javac"), *(f"-J{flag}" for flag in QUICK_START), listing], timeout=600)
        if compiled.status != 0:
            return {"compilation": compiled.tail(40)}
        java = (jdk.program("java"), *QUICK_START, *JVM_ARGS, "-ea", "-Xmx1g", "-cp", class_path)
        command: process.Command = [*java, "pracrepair.eval.FailureList", report, class_in(bug.further_tests), *tests]
        finished = process.run(command, cwd=project or Path(scratch), timeout=120)
        if not report.is_file():
            return {"runtime": finished.tail()}
        entries = (entry.partition(" ") for entry in report.read_text(encoding="utf-8").split("\x1e") if entry)
        return {test: failure for test, _, failure in entries}
