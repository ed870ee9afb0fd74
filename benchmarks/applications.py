"""A Spring Boot service with JPA, H2 and MockMvc, kept alive under edits to method bodies.

python -m benchmarks.applications maven       run_tests and a trace of one test class, against `mvn -o test -Dtest=...`
python -m benchmarks.applications gradle      run_tests of that class, against Gradle's warm daemon
python -m benchmarks.applications agreement   the results after 200 seeded edits, against a new JVM; and the memory

Exits with 1 if an aim is missed, if a result differs, or if memory grows by a fifth after the first fifth of the edits.
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.measuring import empty_home, resident_megabytes, timed
from pracrepair.testing.observations import Route
from pracrepair.toolchain.launchers import installed
from pracrepair.values.records import TestReport
from pracrepair.workspace.workspace import Workspace
from tests.support.lending import WEB_TEST, edit, lending

TRACED = f"{WEB_TEST}#lendsUpToTheLimit"
WARM_UP, OUR_ROUNDS, BUILD_ROUNDS = 3, 15, 3

Results = set[tuple[str, str, str]]
"""Each test's id, status and message."""

# Each place has a file, and its right text followed by others. The last two run while the context is made.
PLACES = (
    ("Fines.java", ("rate, 500)", "rate, 400)", "rate, 50)")),
    ("Fines.java", ("days - FREE_DAYS", "days + FREE_DAYS", "days - 1 - FREE_DAYS")),
    ("Book.java", ("copies - 1", "copies - 2", "copies + 1")),
    ("Book.java", ("return title;", "return author;", "return title.strip();")),
    ("Desk.java", ("author.trim()", "author.toUpperCase()", "author.strip()")),
    ("Desk.java", (">= mostLoans", "> mostLoans", "== mostLoans")),
    ("Desk.java", ("tickets += 1", "tickets += 2", "tickets = 1 + tickets")),
    ("Desk.java", ("book -> book.getTitle()", "book -> book.getTitle() + book.getId()")),
    ("Receipts.java", ("PRINTED.add(title)", "PRINTED.remove(title)", "PRINTED.add(0, title)")),
    ("Counter.java", ('" cents"', '" pence"')),
    ("Loan.java", ("this.reader = reader;", "this.reader = null;", "this.reader = reader.trim();")),
    ("LendingTest.java", ("lend(9)", "lend(1)", "lend(8)")),
    ("Lending.java", ("return 20", "return 21")),
    ("Desk.java", ("this.mostLoans = mostLoans;", "this.mostLoans = mostLoans + 1;")),
)


def after_edits(project: Path, rounds: int, work: Callable[[], object]) -> float:
    """Returns the median time of `work`, each time after an edit to a body that no earlier round has seen."""
    seconds = []
    for _ in range(rounds):
        edit(project, "Desk.java", "book.takeCopy();", 'reader.concat("");\n    book.takeCopy();')
        seconds.append(timed(work))
    return statistics.median(seconds)


def time_ours(project: Path) -> tuple[float, float]:
    """Returns the seconds for run_tests, and for a trace. Both include following the edit."""
    with Workspace.open(project) as workspace:

        def run_tests() -> None:
            assert workspace.run_tests([WEB_TEST]).passed == 5

        def trace() -> None:
            workspace.refresh()
            assert workspace.tracer.trace([TRACED], [workspace.project.sources.method("Desk#lend")])[TRACED].steps

        print(f"The first run_tests, with the build: {timed(run_tests):.1f} s")
        for work in (run_tests, trace):
            after_edits(project, WARM_UP, work)
        return after_edits(project, OUR_ROUNDS, run_tests), after_edits(project, OUR_ROUNDS, trace)


def time_build(project: Path, command: Sequence[str | Path], warm_up: int) -> float:
    # Our own way of running programs would end Gradle's daemon with its client.
    build = partial(subprocess.run, command, cwd=project, check=True, capture_output=True)
    after_edits(project, warm_up, build)
    return after_edits(project, BUILD_ROUNDS, build)


def meets(aim: int, what: str, ours: float, theirs: float) -> bool:
    print(f"{what}: {ours:.3f} s against {theirs:.1f} s, {theirs / ours:.0f} times faster; the aim is {aim}")
    return theirs / ours >= aim


def maven(folder: Path) -> bool:
    run_tests, trace = time_ours(lending(folder / "ours"))
    theirs = time_build(lending(folder / "theirs"), [*installed("Maven"), "-o", "test", f"-Dtest={WEB_TEST}"], 1)
    return all([meets(20, "run_tests", run_tests, theirs), meets(10, "A trace", trace, theirs)])


def gradle(folder: Path) -> bool:
    run_tests, _trace = time_ours(lending(folder / "ours", "gradle"))
    project = lending(folder / "theirs", "gradle")
    # The daemon has a registry of its own, so that stopping it ends no other.
    program = [*installed("Gradle"), f"-Dorg.gradle.daemon.registry.base={folder / 'daemons'}"]
    try:
        theirs = time_build(project, [*program, "--daemon", "--offline", "test", "--tests", WEB_TEST], 3)
    finally:
        subprocess.run([*program, "--stop"], cwd=project, check=False, capture_output=True)
    return meets(10, "run_tests", run_tests, theirs)


def agreement(folder: Path, count: int, every: int) -> bool:
    """A new JVM runs after `every` so many edits. Its results also judge each other visit to that version."""
    project, chance = lending(folder / "lending"), random.Random(0)
    version = [0] * len(PLACES)
    expected: dict[tuple[int, ...], Results] = {}
    seen, sizes, kinds = [], [], Counter[str]()
    with Workspace.open(project) as workspace:
        workspace.run_tests()
        for number in range(count):
            changed = [place for place, choice in enumerate(version) if choice]
            # Most versions have one or two edits, so that some tests pass and others fail.
            place = chance.choice(changed if chance.random() < len(changed) / 2 else range(len(PLACES)))
            name, texts = PLACES[place]
            choice = 0 if version[place] else chance.randrange(1, len(texts))
            edit(project, name, texts[version[place]], texts[choice])
            version[place] = choice
            replaced = workspace.service.replaced
            failing = set(workspace.run_tests().failing)
            seen.append((tuple(version), messages(workspace.ledger.report())))
            sizes.append(resident_megabytes())
            kinds.update(["red" if failing else "green", *["new JVM"] * (workspace.service.replaced - replaced)])
            if number % every == 0 and tuple(version) not in expected:
                expected[tuple(version)] = messages(workspace.service.run(None, route=Route.NEW_JVM).report)
                print(f"Edit {number}: agrees: {seen[-1][1] == expected[tuple(version)]}; {sizes[-1]} MB")
    differences = [ours ^ expected[code] for code, ours in seen if code in expected]
    for difference in filter(None, differences):
        print(sorted(difference))
    fifths = [round(statistics.median(sizes[n * count // 5 : (n + 1) * count // 5])) for n in range(5)]
    print(f"{count} edits: {dict(kinds)}")
    print(f"{differences.count(set())} of {len(differences)} compared results agree, in {len(expected)} versions")
    print(f"The median memory of each fifth is {fifths} MB, and the peak {max(sizes)} MB")
    return not any(differences) and fifths[-1] < 1.2 * fifths[1]


def messages(report: TestReport) -> Results:
    return {(result.id, result.status, result.message) for result in report.results}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("maven", "gradle", "agreement"))
    parser.add_argument("--count", type=int, default=200, help="how many edits to make; at least 5")
    parser.add_argument("--every", type=int, default=1, help="start a new JVM only after so many edits")
    args = parser.parse_args()
    agrees = partial(agreement, count=args.count, every=args.every)
    measures: dict[str, Callable[[Path], bool]] = {"maven": maven, "gradle": gradle, "agreement": agrees}
    with tempfile.TemporaryDirectory() as scratch, empty_home():
        sys.exit(0 if measures[args.measure](Path(scratch)) else 1)
