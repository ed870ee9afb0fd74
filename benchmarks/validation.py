"""Warm validation: its speed against Maven, what its protection costs, its agreement with a cold run, and its memory.

python -m benchmarks.validation speed [PROJECT ...]       Compress-21 by default
python -m benchmarks.validation protection [PROJECT ...]  Compress-21 by default
python -m benchmarks.validation agreement [PROJECT ...]   Cli-26 by default
python -m benchmarks.validation memory [PROJECT ...]      Compress-21 by default

A project is a released bug's id, or a folder with a single-module Maven project whose failing tests are the targets.
"""

import argparse
import itertools
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from pracrepair.diagnosis.localisation.ranking import rank
from pracrepair.eval.released import developers_fix, make_project, released_bug
from pracrepair.patterns.generator import list_candidates
from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.source.patching import changes_of
from pracrepair.system import process
from pracrepair.system.home import cached, home
from pracrepair.testing.coverage.measuring import measure_coverage
from pracrepair.testing.jvm.compilation import Compilation
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import Conditions, Route, Version
from pracrepair.testing.service import TestService
from pracrepair.toolchain.jdk import QUICK_START, Jdk, write_argument_file
from pracrepair.values.records import Changes, Suspect
from pracrepair.verdict.validation.validator import Validator
from tests.support.running import baseline_of, service_of

MAVEN_RUNS = 5


@dataclass
class Subject:
    name: str
    project: Project
    service: TestService
    validator: Validator
    suspects: list[Suspect]
    fix: Changes

    def patches(self, methods: int) -> list[Changes]:
        """Every pattern's edits in the most suspicious methods, shuffled."""
        lines: dict[str, set[int]] = {}
        for suspect in self.suspects[:methods]:
            lines.setdefault(suspect.path, set()).update(line.line for line in suspect.lines)
        candidates = list_candidates(self.project, lines)
        random.Random(0).shuffle(candidates)
        return [changes_of(self.project.sources, candidate.edits) for candidate in candidates[:2000]]


@contextmanager
def open_subject(name: str, options: BuildOptions | None = None):
    bug = None if Path(name).is_dir() else released_bug(name)
    folder = cached(home() / "released" / name, lambda partial: make_project(bug, partial)) if bug else Path(name)
    with Project.open(folder, options, with_tests=True) as project, service_of(project) as service:
        targets = bug.triggering_tests if bug else sorted({failure.id for failure in baseline_of(project).failures})
        coverage = measure_coverage(service_of(project), targets)
        validator = Validator(service, targets, coverage)
        validator.check()
        fix = developers_fix(bug) if bug else {}
        yield Subject(name, project, service, validator, rank(service_of(project), targets, coverage), fix)


def write_changes(root: Path, changes: Changes) -> None:
    for path, data in changes.items():
        (root / path).write_bytes(data)


def speed(subject: Subject, count: int) -> bool:
    """The warm times start with a compiler that has compiled one file, as in a real run."""
    target = subject.validator.targets[0]
    validator = Validator(subject.service, [target])
    rejected = []
    for patch in subject.patches(methods=3):
        verdict = validator.judge(patch, targets_only=True, tight_limits=True)
        if verdict.outcome in ("remaining", "runtime"):
            rejected.append((patch, verdict))
        if len(rejected) == count:
            break
    ending = [patch for patch, verdict in rejected if verdict.failures[0].status != "timeout"]
    cold = []
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(subject.project.origin, Path(scratch, "project"))
        command = [shutil.which("mvn"), "-o", "test", f"-Dtest={target}"]
        process.run(command, cwd=root, timeout=1800)
        for patch in ending[:MAVEN_RUNS]:
            write_changes(root, patch)
            start = time.monotonic()
            finished = process.run(command, cwd=root, timeout=1800)
            cold.append(time.monotonic() - start)
            assert "Tests run:" in finished.output and finished.status != 0, finished.tail()
            write_changes(root, {path: subject.project.sources[path].data for path in patch})
    warm, maven = statistics.median(verdict.seconds for _, verdict in rejected), statistics.median(cold)
    first = statistics.median(verdict.seconds for _, verdict in rejected[:10])
    print(
        f"{subject.name}: {warm * 1000:.0f} ms warm (median of {len(rejected)}; first ten: {first * 1000:.0f} ms), "
        f"{maven:.1f} s with Maven (median of {len(cold)} of them): {maven / warm:.0f} times faster"
    )
    return maven / warm >= 80


def protection(subject: Subject, count: int) -> bool:
    """The same rejections as in `speed`, with and without protection. The two sides take turns to go first."""
    with open_subject(subject.name, BuildOptions(protect=False)) as bare:
        sides = [Validator(side.service, subject.validator.targets[:1]) for side in (subject, bare)]
        times = []
        for number, patch in enumerate(subject.patches(methods=3)):
            order = sides if number % 2 else sides[::-1]
            verdicts = {side: side.judge(patch, targets_only=True, tight_limits=True) for side in order}
            if all(verdict.outcome in ("remaining", "runtime") for verdict in verdicts.values()):
                times.append([verdicts[side].seconds for side in sides])
            if len(times) == count:
                break
    protected, unprotected = (statistics.median(side) for side in zip(*times, strict=True))
    print(
        f"{subject.name}: {protected * 1000:.1f} ms protected, {unprotected * 1000:.1f} ms with --no-confine "
        f"(medians of {len(times)}): {protected / unprotected:.2f} times"
    )
    return protected / unprotected <= 1.1


def cold_outcome(subject: Subject, changes: Changes) -> str:
    """javac itself on every file, the tests in new JVMs, and the rules written out a second time."""
    project = subject.project
    [module] = project.layout.modules
    with tempfile.TemporaryDirectory() as scratch:
        root, classes = Path(scratch, "sources"), Path(scratch, "classes")
        classes.mkdir()
        for file in project.sources:
            (root / file.path).parent.mkdir(parents=True, exist_ok=True)
            (root / file.path).write_bytes(changes.get(file.path, file.data))
        jars = os.pathsep.join(str(entry) for entry in module.tests.class_path if entry.is_file())
        options = [*module.compiler_args, "-g", "-encoding", module.encoding, "-cp", jars, "-d", str(classes)]
        listing = write_argument_file(Path(scratch, "arguments"), [*options, *map(str, root.rglob("*.java"))])
        javac = [Jdk(module.jdk).program("javac"), *(f"-J{flag}" for flag in QUICK_START), listing]
        if process.run(javac, timeout=600).status != 0:
            return "compilation"
        # The targets go first, as in any verdict: after other tests, static state can change how they fail.
        names = {file: ".".join(file.relative_to(classes).with_suffix("").parts) for file in classes.rglob("*.class")}
        whole = Compilation(True, "", Path(scratch), {name: file.read_bytes() for file, name in names.items()})
        conditions = Conditions(Limits(each=10), keep_going=False)
        after = subject.service.run(subject.validator.targets, Version(whole), conditions, route=Route.NEW_JVM).report
        if not after.failures:
            after = subject.service.run(None, Version(whole), conditions, route=Route.NEW_JVM).report
    before = baseline_of(project)
    thrown = {(failure.id, failure.exception) for failure in before.failures}
    passes = {r.id for r in after.results if r.status == "passed"} - {r.id for r in after.failures}
    passed = {r.id for r in before.results if r.status == "passed"} - {r.id for r in before.failures}
    if any(r.status in ("timeout", "crashed") for r in after.results):
        return "runtime"
    for tests, outcome in ((set(subject.validator.targets), "remaining"), (passed, "regression")):
        if lost := tests - passes:
            errors = {(r.id, r.exception) for r in after.results if r.status == "error" and r.id in lost}
            return "runtime" if errors - thrown else outcome
    return "plausible"


def agreement(subject: Subject, count: int) -> bool:
    # Nearly every edit leaves the target failing, so where it can, an edit rides on the developers' fix.
    patches = subject.patches(methods=60)
    beside = [{**subject.fix, **patch} for patch in patches if not patch.keys() & subject.fix.keys()]
    within = [patch for patch in patches if patch.keys() & subject.fix.keys()]
    chosen = [patch for pair in itertools.zip_longest(beside, within) for patch in pair if patch][:count]
    warm = []
    for patch in chosen:
        verdict = subject.validator.judge(patch, targets_only=True, tight_limits=True)
        warm.append((subject.validator.judge(patch) if verdict.outcome == "plausible" else verdict).outcome)
    with ThreadPoolExecutor(2) as pool:
        cold = list(pool.map(lambda patch: cold_outcome(subject, patch), chosen))
    for number, pair in enumerate(zip(warm, cold, strict=True)):
        if pair[0] != pair[1]:
            print(f"candidate {number}: {pair[0]} warm, {pair[1]} cold")
    agreeing = sum(map(str.__eq__, warm, cold))
    print(f"{subject.name}: {agreeing} of {len(chosen)} verdicts agree; cold ones: {dict(Counter(cold))}")
    return agreeing == len(chosen)


def memory(subject: Subject, count: int) -> bool:
    me = psutil.Process()
    samples = []
    start = time.monotonic()
    for patch in itertools.islice(itertools.cycle(subject.patches(methods=60)), count):
        subject.validator.judge(patch, covering_only=True, tight_limits=True)
        samples.append(sum(each.memory_info().rss for each in (me, *me.children(recursive=True))) >> 20)
    fifths = [statistics.median(samples[part * count // 5 : (part + 1) * count // 5]) for part in range(5)]
    print(
        f"{subject.name}: {count} candidates in {time.monotonic() - start:.0f} s, {subject.service.replaced} JVMs "
        f"replaced. Python and its JVMs, median MB in each fifth: {' '.join(f'{mb:.0f}' for mb in fifths)}; "
        f"most {max(samples)}"
    )
    return fifths[-1] <= 1.15 * fifths[1] and max(samples) < 2048


def main() -> bool:
    parts = {
        "speed": (speed, "Compress-21", 100),
        "protection": (protection, "Compress-21", 300),
        "agreement": (agreement, "Cli-26", 300),
        "memory": (memory, "Compress-21", 2000),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("projects", nargs="*", metavar="PROJECT")
    parser.add_argument("--count", type=int, help="of candidates: 100, 300, 300 and 2,000 by default")
    options = parser.parse_args()
    measure, default, count = parts[options.part]
    held = []
    for name in options.projects or [default]:
        with open_subject(name) as subject:
            held.append(measure(subject, options.count or count))
    return all(held)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
