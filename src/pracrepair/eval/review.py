"""review.csv, in which a person marks the plausible patches that differ from the developers' fix."""

import csv
import io
import logging
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.eval.results import ResultsFolder, write_shared
from pracrepair.system.plain_text import spreadsheet_text
from pracrepair.system.saved_text import saved_lines

log = logging.getLogger(__name__)

_HEADER = "id,verdict,note,patch,developers,run"
_VERDICTS = {"correct": True, "yes": True, "incorrect": False, "wrong": False, "no": False}


def update_review(folder: ResultsFolder) -> dict[str, bool]:
    """Add the patches that the file lacks, and return the marks in it by bug. A mark belongs to one run's patch."""
    sheet = _Sheet(folder.path / "review.csv")
    verdicts = sheet.verdicts()
    plausible = {result.run: result for result in folder.results() if result.plausible and result.run}
    if strays := [run for run, verdict in verdicts.items() if verdict is not None and run not in plausible]:
        log.warning("%s: not counted, as no patch here is from that run: %s", sheet.file, ", ".join(strays))
    if (workbook := sheet.file.with_suffix(".xlsx")).is_file() and all(v is None for v in verdicts.values()):
        log.warning("%s is not read. Save it as %s.", workbook, sheet.file.name)
    marks, added = {}, []
    for run, result in plausible.items():
        if result.identical:
            continue
        if run not in verdicts:
            place = folder.of(result).relative_to(folder.path).as_posix()
            developers = "" if result.identical is None else f"{place}/developers.diff"
            bug = spreadsheet_text(result.id)  # Marks are read back by their run, never by this.
            added.append({"id": bug, "patch": f"{place}/patch.diff", "developers": developers, "run": run})
        elif (verdict := verdicts[run]) is not None:
            marks[result.id] = verdict
    if added or not sheet.file.is_file():
        sheet.append(added)
    return marks


class _Sheet:
    """The file as a spreadsheet or an editor saved it. What the person wrote is only ever added to."""

    def __init__(self, file: Path) -> None:
        self.file = file
        lines = saved_lines(file.read_bytes()) if file.is_file() else []
        self._lines = lines if any(map(str.strip, lines)) else [_HEADER]
        # A title may stand above the header, and the delimiter depends on the user's locale.
        for (number, line), delimiter in product(enumerate(self._lines, 1), ",;\t"):
            [names] = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
            self._columns = [name.strip().lower() for name in names]
            if {"verdict", "run"} <= set(self._columns):
                self._header_line, self._delimiter = number, delimiter
                return
        raise UsageError(f"{file} has lost its verdict or run column. Put them back, or delete the file.")

    def verdicts(self) -> dict[str, bool | None]:
        """Returns the marks by run, with None for a patch that is listed and not marked."""
        verdicts: dict[str, bool | None] = {}
        for place, row in self._rows():
            written, run = row.get("verdict", ""), row.get("run", "")
            word = written.lower().rstrip(".")
            if word in ("", "verdict"):
                verdicts.setdefault(run, None)
            elif word not in _VERDICTS:
                raise UsageError(f"{place}: {written!r} is no verdict. Write correct or incorrect.")
            elif not run:
                raise UsageError(f"{place} has a verdict and no run. Mark the row that names the patch's run.")
            elif verdicts.get(run) not in (None, _VERDICTS[word]):
                raise UsageError(f"{place} contradicts an earlier row about run {run}. Delete one of them.")
            else:
                verdicts[run] = _VERDICTS[word]
        return verdicts

    def append(self, rows: Iterable[Mapping[str, str]]) -> None:
        text = io.StringIO()
        text.write("\r\n".join(self._lines).rstrip("\r\n") + "\r\n")
        csv.writer(text, delimiter=self._delimiter).writerows([row.get(c) for c in self._columns] for row in rows)
        # Excel reads UTF-8 only with the mark, and splits at tabs only in UTF-16.
        write_shared(self.file, text.getvalue().encode("utf-16" if self._delimiter == "\t" else "utf-8-sig"))

    def _rows(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Yields each row with its place. Parsing is strict, because an open quote would swallow the marks below it."""
        body = (f"{line}\n" for line in self._lines[self._header_line :])
        number = self._header_line + 1
        try:
            for cells in csv.reader(body, delimiter=self._delimiter, skipinitialspace=True, strict=True):
                yield f"{self.file}, row {number}", dict(zip(self._columns, map(str.strip, cells), strict=False))
                number += 1
        except csv.Error as error:
            raise UsageError(f"{self.file}, row {number}: {error}. Check its quotes.") from None
