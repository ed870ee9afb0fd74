"""The built-in set: real bugs in released libraries."""

from pathlib import Path

from pracrepair.eval import released
from pracrepair.eval.benchmark import Benchmark, Bug, Case
from pracrepair.values.records import Changes


class Releases(Benchmark):
    name = "released"

    def bugs(self) -> list[Bug]:
        return [
            Bug(id=bug.id, group=bug.id.partition("-")[0], split="own suite" if bug.has_suite else "no suite")
            for bug in released.released_bugs()
        ]

    def produce(self, bug: Bug, folder: Path) -> Case:
        entry = released.released_bug(bug.id)
        return Case(
            project=released.make_project(entry, folder / "project"),
            tests=entry.triggering_tests,
            fix=dict(released.developers_fix(entry)),
            methods=entry.faulty_methods,
            scenario=entry.scenario,
        )

    def passes_further_tests(self, bug: Bug, changes: Changes) -> bool:
        return released.passes_further_tests(released.released_bug(bug.id), changes)
