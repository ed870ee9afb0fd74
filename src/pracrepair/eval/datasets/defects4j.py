"""Defects4J, through its own command. Each checkout gets an explicit layout, since few build with Maven."""

import csv
import logging
import tempfile
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.eval.benchmark import Benchmark, Bug, Case
from pracrepair.eval.datasets.defects4j_command import Defects4JCommand
from pracrepair.eval.datasets.defects4j_layout import describe, module_table
from pracrepair.eval.datasets.history import changed_files, hide_history, read_at
from pracrepair.settings import FILE_NAME
from pracrepair.values.records import DELETED, Changes

log = logging.getLogger(__name__)

_LAST_IN_VERSION_1_2 = {"Chart": 26, "Closure": 133, "Lang": 65, "Math": 106, "Mockito": 38, "Time": 27}
_VERSION_MARK = ".defects4j.config"
"""The file that says which version a checkout holds."""
_LIMITS = "hang_timeout = 600\n\n"
"""Defects4J gives a test all the time that it needs. A slow one that we took for hanging would guard nothing."""


def split_of(project: str, number: int) -> str:
    """The version of Defects4J that brought a bug."""
    if number <= _LAST_IN_VERSION_1_2.get(project, 0):
        return "1.2"
    return "3.0" if project == "Collections" and number < 25 else "2.0"


class Defects4J(Benchmark):
    name = "defects4j"

    def __init__(self, data: Path | None, split: str | None) -> None:
        self._command = Defects4JCommand(data)
        if split not in (None, "1.2", "2.0", "3.0"):
            raise UsageError(f"Defects4J has no split {split}. Choose 1.2, 2.0 or 3.0.")
        self._splits = (split,) if split else ("1.2", "2.0")

    def bugs(self) -> list[Bug]:
        bugs, dropped = [], []
        for project in self._command.run("pids").split():
            rows = self._command.answer("query", "-p", project, "-A", "-q", "bug.id,deprecated.version")
            for number, dropped_in in sorted(csv.reader(rows.splitlines()), key=lambda row: int(row[0])):
                bug = Bug(id=f"{project}-{number}", group=project, split=split_of(project, int(number)))
                if bug.split not in self._splits:
                    continue
                if dropped_in == "NA":
                    bugs.append(bug)
                elif not dropped_in.startswith("2."):  # Published figures already leave out what version 2 dropped.
                    dropped.append(bug.id)
        if dropped:
            log.warning("This Defects4J has dropped %s, which version 2 had. They are left out.", ", ".join(dropped))
        return bugs

    def produce(self, bug: Bug, folder: Path) -> Case:
        project = self._check_out(bug, folder)
        # The checkout tags both versions. Its patch, which runs from fixed to buggy, is all that lies between them.
        buggy, fixed = (f"D4J_{bug.group}_{_number(bug)}_{version}_VERSION" for version in ("BUGGY", "FIXED"))
        paths = [path for path in changed_files(project, buggy, fixed) if path != _VERSION_MARK]
        fix = read_at(project, fixed, paths)
        read_at(project, buggy, paths)
        self._command.run("compile", "-w", project)
        (project / FILE_NAME).write_text(_LIMITS + module_table(describe(self._command, project)), encoding="utf-8")
        tests = tuple(test.replace("::", "#") for test in self._command.export(project, "tests.trigger").split())
        hide_history(project)
        return Case(project=project, tests=tests, fix=fix)

    def objection(self, bug: Bug, changes: Changes) -> str | None:
        """Asks `defects4j test`, in a new checkout: Ant would not compile again the users of a changed constant."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            project = self._check_out(bug, Path(folder))
            for path, data in changes.items():
                if data is DELETED:
                    (project / path).unlink(missing_ok=True)
                else:
                    (project / path).parent.mkdir(parents=True, exist_ok=True)
                    (project / path).write_bytes(data)
            return self._command.test(project)

    def _check_out(self, bug: Bug, folder: Path) -> Path:
        project = folder / "project"
        self._command.run("checkout", "-p", bug.group, "-v", f"{_number(bug)}b", "-w", project)
        return project


def _number(bug: Bug) -> str:
    return bug.id.rpartition("-")[2]
