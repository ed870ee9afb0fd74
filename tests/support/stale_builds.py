"""A mill whose user edits it and builds parts of it, and the verdict that a repair then gives on a patch."""

import copy
import os
import random
from pathlib import Path
from typing import NamedTuple

from pracrepair.errors import UsageError
from pracrepair.settings import Settings
from pracrepair.system import process
from pracrepair.toolchain.launchers import installed, maven_opts
from pracrepair.workspace.investigation import QUICK_COVERAGE_SECONDS, Investigation, starting_focus
from pracrepair.workspace.workspace import Workspace
from tests.support.mill import BROKEN, STEPS, Mill, save
from tests.support.projects import changes

_LENIENT = "-Dsurefire.failIfNoSpecifiedTests=false"
_BUILDS = (
    *[["test"]] * 4,
    ["compile"],
    ["test", "-pl", "core"],
    ["test", "-Dtest=Step1Test,Step4Test", _LENIENT],
    ["test", "-Dtest=Step*Test#first", _LENIENT],
)


class Played(NamedTuple):
    before: Mill
    after: Mill
    targets: list[str]
    verdict: str

    def agrees(self, before: dict[str, str], after: dict[str, str]) -> bool:
        """Whether the targets and the verdict follow from clean builds without and with the patch."""
        failing = {test for test, outcome in before.items() if outcome != "passed"}
        if not self.targets:
            return before == BROKEN if self.verdict == "does not compile" else not failing
        if not set(self.targets) <= failing:
            return False
        must_pass = {*self.targets, *(before.keys() - failing)}
        return all(after.get(test) == "passed" for test in must_pass) == (self.verdict == "plausible")


def play(seed: int, project: Path) -> Played:
    """The folder keeps the classes and reports of the sequences before this one."""
    mill, chance = Mill(seed), random.Random(-seed)
    for step in range(chance.randint(1, 2)):
        mill.edit()
        earlier = {file: file.stat().st_mtime_ns for file in project.rglob("*.java")}
        save(project, mill.files())
        for file in filter(Path.exists, earlier) if chance.random() < 0.2 else ():  # As `cp -p` or an archive does.
            os.utime(file, ns=(earlier[file], earlier[file]))
        if not step or chance.random() < 0.5:
            command = [*installed("Maven"), "-B", "-q", "-o", *chance.choice(_BUILDS)]
            process.run(command, cwd=project, env={"MAVEN_OPTS": maven_opts(project)}, timeout=600)
    return _judged(mill, project, chance)


def _judged(mill: Mill, project: Path, chance: random.Random) -> Played:
    settings = Settings(history=False)
    focus = starting_focus(project, settings, ())
    with Workspace(project, settings) as workspace:
        try:
            workspace.refresh(focus, with_tests=True, fresh=True)
            investigation = Investigation(workspace, focus=focus, by_the_build=True)
            investigation.coverage_seconds = QUICK_COVERAGE_SECONDS
            owner = chance.choice(investigation.find_failing()).partition("#")[0]
        except UsageError as error:
            return Played(mill, mill, [], "does not compile" if "does not compile" in str(error) else str(error))
        targets = [test for test in investigation.find_failing() if test.startswith(f"{owner}#")]
        patched = copy.deepcopy(mill)
        patched.bodies[int(owner.removeprefix("shop.Step").removesuffix("Test")) % STEPS] = chance.choice(
            ("3 * x", "Rates.RATE * x", "x + 1")
        )
        patch = changes(dict(patched.files().items() - mill.files().items()))
        validator = investigation.validator_for(targets)
        verdict = validator.judge(patch, covering_only=True)
        if verdict.outcome == "plausible" and not verdict.confirmed:
            verdict = validator.confirm(patch)
    return Played(mill, patched, targets, verdict.outcome)
