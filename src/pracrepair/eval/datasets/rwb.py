"""RWB in its public form: a JSON file a version, and a checkout of each fixed revision at `<Project>/<number>f`."""

import shutil
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from pracrepair.errors import UsageError
from pracrepair.eval.benchmark import Benchmark, Bug, Case
from pracrepair.system.saved_text import decode_saved
from pracrepair.values.records import Record


class _Entry(Record):
    buggy: str
    fix: str
    start: int
    """The fixed method's first and last line in the fixed file."""
    end: int
    fixed_class_path: str


class Rwb(Benchmark):
    name = "rwb"

    def __init__(self, data: Path | None, split: str | None) -> None:
        self._split = split or "1.0"
        self._data = (data or Path()).resolve()
        file = self._data / f"RWB-V{self._split}.json"
        if not file.is_file():
            raise UsageError(f"{file} does not exist. Give RWB's folder with --data, and 1.0 or 2.0 with --split.")
        try:
            self._entries = TypeAdapter(dict[str, _Entry]).validate_json(decode_saved(file.read_bytes()))
        except ValidationError as error:
            fault = error.errors()[0]
            problem = ": ".join((*map(str, fault["loc"]), fault["msg"]))
            raise UsageError(f"{file} is not in RWB's form. {problem}. Correct it, or download it again.") from None

    def bugs(self) -> list[Bug]:
        return [Bug(id=name, group=name.rpartition("-")[0], split=self._split) for name in self._entries]

    def produce(self, bug: Bug, folder: Path) -> Case:
        entry = self._entries[bug.id]
        checkout = self._data / bug.group / f"{bug.id.rpartition('-')[2]}f"
        file = checkout / entry.fixed_class_path
        if not file.is_file() or not file.resolve().is_relative_to(checkout.resolve()):
            raise UsageError(f"{checkout} has no {entry.fixed_class_path}. Put the fixed revision of {bug.id} there.")
        fixed = file.read_bytes()
        project = folder / "project"
        shutil.copytree(checkout, project, ignore=shutil.ignore_patterns(".git"))
        shutil.rmtree(project / "target", ignore_errors=True)  # It holds the fixed classes.
        (project / entry.fixed_class_path).write_bytes(_with_the_bug(fixed, entry, file))
        return Case(project=project, build_args=("-Drat.skip=true",), fix={entry.fixed_class_path: fixed})


def _with_the_bug(fixed: bytes, entry: _Entry, file: Path) -> bytes:
    lines = fixed.splitlines(keepends=True)
    method = b"".join(lines[entry.start - 1 : entry.end])
    for encoding in ("utf-8", "latin-1"):
        if method.decode(encoding, "replace").split() == entry.fix.split():
            newline = b"\r\n" if b"\r\n" in method else b"\n"
            # A copy from a web page has no-break spaces, which javac refuses. The file shows whether they are meant.
            text = entry.buggy if "\xa0" in method.decode(encoding, "replace") else entry.buggy.replace("\xa0", " ")
            buggy = [line + newline for line in text.encode(encoding, "replace").splitlines()]
            return b"".join((*lines[: entry.start - 1], *buggy, *lines[entry.end :]))
    raise UsageError(f"Lines {entry.start} to {entry.end} of {file} are not the fixed method. Reset that checkout.")
