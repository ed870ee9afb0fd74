"""review.csv, in which a person marks the plausible patches that differ from the developers' fix."""

import csv
import io

from pracrepair.errors import UsageError
from pracrepair.eval.results import ResultsFolder
from pracrepair.home import write_whole
from pracrepair.saved_text import decode_saved

_COLUMNS = ("id", "verdict", "note", "patch", "developers", "run")
_VERDICTS = {"correct": True, "yes": True, "incorrect": False, "wrong": False, "no": False}


def update_review(folder: ResultsFolder) -> dict[str, bool]:
    """Add the patches that the file lacks, and return the marks in it by bug. A mark belongs to one run's patch."""
    file = folder.path / "review.csv"
    rows = _read(decode_saved(file.read_bytes()), str(file)) if file.is_file() else []
    known = {row["run"]: row["verdict"].strip().lower() for row in rows}
    marks, added = {}, []
    for result in folder.results():
        if not result.plausible or result.identical or not result.run:
            continue
        if known.get(result.run):
            marks[result.id] = _VERDICTS[known[result.run]]
        elif result.run not in known:
            place = folder.of(result).relative_to(folder.path).as_posix()
            developers = "" if result.identical is None else f"{place}/developers.diff"
            added.append({"id": result.id, "patch": f"{place}/patch.diff", "developers": developers, "run": result.run})
    if added or not file.is_file():
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys([*_COLUMNS, *(name for row in rows for name in row)])))
        writer.writeheader()
        writer.writerows([*rows, *added])
        write_whole(file, text.getvalue().encode("utf-8-sig"))  # Excel reads UTF-8 only with the mark.
    return marks


def _read(text: str, name: str) -> list[dict[str, str]]:
    """Spreadsheets save with commas, semicolons or tabs, as the user's locale has it."""
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter, restval="", restkey="more")
    if not {"verdict", "run"} <= set(reader.fieldnames or ()):
        raise UsageError(f"{name} has lost its verdict or run column. Put them back, or delete the file.")
    rows = list(reader)
    for number, row in enumerate(rows, 2):
        if row["verdict"].strip().lower() not in ("", *_VERDICTS):
            raise UsageError(f"{name}, row {number}: {row['verdict']!r} is no verdict. Write correct or incorrect.")
    return rows
