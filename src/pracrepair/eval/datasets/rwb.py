"""RWB in its public form: a JSON file a version, and a checkout of each fixed revision at `<Project>/<number>f`."""

import re
import shutil
from collections import Counter
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from pracrepair.errors import UsageError
from pracrepair.eval.benchmark import Benchmark, Bug, Case
from pracrepair.source.syntax import descendants, parse
from pracrepair.system.saved_text import decode_saved
from pracrepair.values.records import Record

_IMPORT = re.compile(rb"^import [\w. ]+\.(\w+);", re.MULTILINE)
_PACKAGE = re.compile(rb"^package [\w.]+;(\r?\n)", re.MULTILINE)


class _Entry(Record):
    buggy: str
    fix: str
    start: int
    """The fixed method's first and last line in the fixed file."""
    end: int
    fixed_class_path: str


class Rwb(Benchmark):
    name = "rwb"
    lacks_triggering_tests = True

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
        buggy = _with_the_bug(fixed, entry, file)
        # Both versions get the imports, so that the fix stays within the method.
        imports = _lost_imports(fixed, buggy, file, checkout)
        (project / entry.fixed_class_path).write_bytes(_importing(buggy, imports))
        fix = {entry.fixed_class_path: _importing(fixed, imports)}
        return Case(project=project, build_args=("-Drat.skip=true",), fix=fix)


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


def _lost_imports(fixed: bytes, buggy: bytes, file: Path, checkout: Path) -> list[bytes]:
    """Returns the imports that only the buggy method needs, which the fixing commit has deleted.

    RWB does not list them, so each is taken as the project's other files most often write it.
    """
    names = {name for name in _names(buggy) - _names(fixed) if not file.with_name(f"{name.decode()}.java").exists()}
    found = (line for other in sorted(checkout.rglob("*.java")) for line in _IMPORT.finditer(other.read_bytes()))
    counts = Counter((line[1], line[0]) for line in found if line[1] in names)
    return sorted(dict(reversed([pair for pair, _ in counts.most_common()])).values())


def _names(source: bytes) -> set[bytes]:
    """Returns the capitalised names in a source, of types and constants, without those after a dot."""
    words = (
        node for node in descendants(parse(source.decode("latin-1")).root_node) if node.type.endswith("identifier")
    )
    first = (node.text for node in words if not (node.prev_sibling and node.prev_sibling.type == "."))
    return {word for word in first if word and word[:1].isupper()} | set(_IMPORT.findall(source))


def _importing(source: bytes, imports: list[bytes]) -> bytes:
    return _PACKAGE.sub(lambda line: line[0] + b"".join(text + line[1] for text in imports), source, count=1)
