"""Coverage as it is stored, and what of it still holds after an edit."""

import gzip
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

from pracrepair.source.test_ids import TestId
from pracrepair.system.home import write_whole
from pracrepair.values.records import Record, TestReport


class Measurement(Record):
    """Coverage as it is stored. A mask is written as `file number:hexadecimal`, and each different one only once."""

    report: TestReport
    paths: tuple[str, ...]
    masks: tuple[str, ...]
    tests: dict[str, tuple[int, ...]]
    initializers: dict[str, tuple[int, ...]]
    left_out: tuple[str, ...]
    unmeasured: tuple[str, ...]
    digests: dict[str, str] = {}  # noqa: RUF012 - pydantic copies it
    """The digest of each source file as it was measured, and under "" that of all other files together."""

    @classmethod
    def load(cls, file: Path) -> Self:
        return cls.model_validate_json(gzip.decompress(file.read_bytes()))

    def save(self, file: Path) -> None:
        write_whole(file, gzip.compress(self.model_dump_json().encode(), compresslevel=3))

    @property
    def classes(self) -> set[str]:
        return {TestId.parse(result.id).outer_class for result in self.report.results}

    def classes_running(self, paths: set[str]) -> set[str]:
        """The top-level test classes that execute a line of these files, or use a class whose initializer does."""
        files = [self.paths[int(mask.partition(":")[0])] for mask in self.masks]
        feeding = {path for path, masks in self.initializers.items() if any(files[n] in paths for n in masks)}
        hit = {number for number, path in enumerate(files) if path in paths or path in feeding}
        return {TestId.parse(test).outer_class for test, masks in self.tests.items() if not hit.isdisjoint(masks)}

    def only(self, keeps: Callable[[str], bool], initializers_without: Iterable[str] = ()) -> "Measurement":
        """The part for some top-level test classes, less the initializers that execute the named files."""
        gone = set(initializers_without)
        stale = {n for n, mask in enumerate(self.masks) if self.paths[int(mask.partition(":")[0])] in gone}
        results = (result for result in self.report.results if keeps(TestId.parse(result.id).outer_class))
        kept = {
            "report": TestReport(results=tuple(results)),
            "tests": {test: masks for test, masks in self.tests.items() if keeps(TestId.parse(test).outer_class)},
            "initializers": {path: masks for path, masks in self.initializers.items() if stale.isdisjoint(masks)},
        }
        return self.model_copy(update=kept)

    def with_earlier(self, earlier: "Measurement") -> "Measurement":
        """Returns this measurement joined with the test classes of an earlier one, whose files it must have too."""
        file_numbers = {path: number for number, path in enumerate(self.paths)}
        mask_numbers = {mask: number for number, mask in enumerate(self.masks)}

        def renumbered(masks: Iterable[int]) -> tuple[int, ...]:
            parts = (earlier.masks[number].partition(":") for number in masks)
            own = (f"{file_numbers[earlier.paths[int(file)]]}:{digits}" for file, _, digits in parts)
            return tuple(mask_numbers.setdefault(mask, len(mask_numbers)) for mask in own)

        tests = {test: renumbered(masks) for test, masks in earlier.tests.items()}
        initializers = {path: renumbered(masks) for path, masks in earlier.initializers.items()}
        joined = {
            "report": TestReport(results=(*earlier.report.results, *self.report.results)),
            "tests": tests | self.tests,
            "initializers": initializers | self.initializers,
            "masks": tuple(mask_numbers),
            "unmeasured": tuple(dict.fromkeys((*earlier.unmeasured, *self.unmeasured))),
        }
        return self.model_copy(update=joined)
