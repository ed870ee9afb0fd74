"""Bugs mined from pairs of releases: the packaged ones, or those of a file that the miner wrote."""

from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.eval.benchmark import Benchmark, Bug, Case
from pracrepair.eval.recent.bench import open_bench
from pracrepair.eval.recent.manifest import HALVES, packaged_manifest, read_manifest
from pracrepair.eval.recent.pair import Pair
from pracrepair.eval.recent.proof import failing_further_tests
from pracrepair.values.records import Changes


class Recent(Benchmark):
    name = "recent"

    def __init__(self, data: Path | None = None, split: str | None = None) -> None:
        self._split = split or ("all" if data else "locked")
        if self._split not in (*HALVES, "all"):
            raise UsageError(f"recent has no split {split}. Give locked, development or all.")
        self._manifest = read_manifest(data.expanduser()) if data else packaged_manifest()
        if data:  # Its ids may be those of packaged bugs, whose results must not pass for its own.
            self.name = f"recent ({data.name})"

    def bugs(self) -> list[Bug]:
        chosen = (bug for bug in self._manifest.bugs if self._split in (bug.half, "all"))
        return [Bug(id=bug.id, group=bug.id.rpartition("-")[0], split=bug.half) for bug in chosen]

    def produce(self, bug: Bug, folder: Path) -> Case:
        entry = self._manifest.bug(bug.id)
        pair = Pair.of(entry, self._manifest)
        return Case(
            project=pair.make_project(entry.triggering_tests, folder / "project"),
            tests=entry.triggering_tests,
            fix=pair.main.files(entry.fix),
        )

    def passes_further_tests(self, bug: Bug, changes: Changes) -> bool | None:
        entry = self._manifest.bug(bug.id)
        if not entry.further_tests:
            return None
        with open_bench(Pair.of(entry, self._manifest)) as bench:
            return not failing_further_tests(entry, bench, changes)
