"""A user's own JSON Lines file: each row is a failing project, or a commit that fixed one."""

import difflib
import logging
import re
from pathlib import Path

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from pracrepair.errors import UsageError
from pracrepair.eval.benchmark import Benchmark, Bug, Case
from pracrepair.eval.datasets.history import changed_files, git, hide_history, read_at
from pracrepair.settings import existing_folder
from pracrepair.system.saved_text import saved_lines
from pracrepair.values.records import Record

log = logging.getLogger(__name__)

_TEST_SOURCE = re.compile(r"(?!(.*/)?src/main/)(.*/)?(tests?|it|\w+Tests?|testFixtures)/")


class _Row(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, extra="allow")

    id: str = Field(min_length=1)
    project: str
    commit: str | None = None
    group: str = ""
    tests: tuple[str, ...] = ()
    at: tuple[str, ...] = ()
    build_args: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, row: object) -> object:
        """A table that is exported as JSON Lines has null in each empty cell."""
        return {key: value for key, value in row.items() if value is not None} if isinstance(row, dict) else row

    @field_validator("tests", "at", "build_args", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        return tuple(filter(None, [value])) if isinstance(value, str) else value


class Listed(Benchmark):
    def __init__(self, file: Path) -> None:
        self.name = str(file.resolve())
        self._rows: dict[str, _Row] = {}
        for number, line in enumerate(saved_lines(file.read_bytes()), 1):
            if line.strip() and not line.lstrip().startswith(("#", "//")):
                row = _parse(line, f"{file}, line {number}")
                if self._rows.setdefault(row.id, row) is not row:
                    raise UsageError(f"{file}, line {number}: the id {row.id} is used twice. Give each row its own.")

    def bugs(self) -> list[Bug]:
        return [Bug(id=row.id, group=row.group or Path(row.project).name) for row in self._rows.values()]

    def produce(self, bug: Bug, folder: Path) -> Case:
        row = self._rows[bug.id]
        project = existing_folder(str(Path(self.name).parent / Path(row.project).expanduser()))
        fix: dict[str, bytes] = {}
        if row.commit:
            project, fix = _before_the_fix(project, row.commit, folder / "project")
        return Case(project=project, tests=row.tests, build_args=row.build_args, fix=fix, at=row.at)


def _parse(line: str, place: str) -> _Row:
    try:
        row = _Row.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        problem = ": ".join((*map(str, fault["loc"][:1]), fault["msg"].replace("at line 1 column", "at column")))
        form = 'Each line holds one whole object, such as {"id": "a", "project": "path/with/forward/slashes"}'
        raise UsageError(f"{place}: {problem}. {form}.") from None
    missing = _Row.model_fields.keys() - row.model_fields_set
    for key in row.model_extra or ():  # Other keys are the user's own, such as notes.
        if close := difflib.get_close_matches(key.lower(), missing, n=1, cutoff=0.8):
            log.warning("%s: %s is ignored. Did you mean %s?", place, key, close[0])
    return row


def _before_the_fix(origin: Path, commit: str, checkout: Path) -> tuple[Path, dict[str, bytes]]:
    """The commit's tests and build, with the production code of its first parent."""
    top = Path(git(origin, "rev-parse", "--show-toplevel").strip()).resolve()
    revision = git(origin, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}").split()[-1]
    git(checkout.parent, "clone", "--quiet", "--shared", "--no-checkout", "--", top, checkout)
    git(checkout, "checkout", "--quiet", "--detach", revision)
    project = checkout / origin.relative_to(top)
    changed = changed_files(project, "HEAD^", "HEAD")
    paths = [path for path in changed if path.endswith(".java") and not _TEST_SOURCE.match(path)]
    if not paths:
        raise UsageError(f"Commit {commit} changes no production Java file in {origin}. Give the fixing commit.")
    fix = {path: (project / path).read_bytes() for path in paths if (project / path).is_file()}
    read_at(project, "HEAD^", paths)
    hide_history(checkout)
    return project, fix
