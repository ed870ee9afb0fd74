"""Stored runs. Each is a folder under the home, with a checkpoint database and a lock of its own."""

import hashlib
import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from pracrepair.errors import UsageError
from pracrepair.state import FORMAT_VERSION, State
from pracrepair.system.applying import Rewrite, rewrite_all
from pracrepair.system.home import digest, home, write_whole
from pracrepair.values.records import DELETED, Changes, Record


class _StoredFile(Record):
    path: str
    before: str
    """The SHA-256 of the content that the patch was validated against. Empty for a new file."""
    after: str
    """The name under which the run keeps the new content. Empty for a deleted file."""


_STORED_FILES = TypeAdapter(list[_StoredFile])


@dataclass(frozen=True)
class Run:
    id: str

    @classmethod
    def new(cls) -> "Run":
        return cls(f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")

    @classmethod
    def all(cls) -> list["Run"]:
        """Lists the stored runs, newest first."""
        files = sorted((home() / "runs").glob("*/state.json"), key=lambda f: (f.parent.name[:15], f.stat().st_mtime))
        return [cls(file.parent.name) for file in reversed(files)]

    @classmethod
    def named(cls, name: str) -> "Run":
        """Finds a run by its name, by a part of the name that no other run has, or as `last`."""
        runs = cls.all()
        if not runs and name == "last":
            raise UsageError(f"There is no run yet in {home()}. Start one with `pracrepair fix`.")
        matches = runs[:1] if name == "last" else [run for run in runs if name in run.id]
        if len(matches) != 1:
            problem = f"{len(matches)} runs match" if matches else "There is no run"
            raise UsageError(f"{problem} {name} in {home()}. `pracrepair runs` lists them.")
        return matches[0]

    @property
    def folder(self) -> Path:
        return home() / "runs" / self.id

    @property
    def checkpoints(self) -> Path:
        return self.folder / "checkpoints.sqlite"

    @property
    def diff_file(self) -> Path:
        return self.folder / "patch.diff"

    @property
    def tests_diff_file(self) -> Path:
        return self.folder / "tests.diff"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other processes out. This process may enter again."""
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock = FileLock(self.folder / "lock", thread_local=False, is_singleton=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise UsageError(f"Run {self.id} is going on in another process. Wait for it, or stop that one.") from None
        try:
            yield
        finally:
            lock.release()

    @property
    def active(self) -> bool:
        try:
            with self.locked():
                return False
        except UsageError:
            return True

    def save(self, state: State) -> None:
        """A copy of the newest state, which `runs`, `show` and `apply` read whatever the checkpointer was."""
        write_whole(self.folder / "state.json", state.model_dump_json(indent=1))

    def load(self) -> State:
        try:
            stored = json.loads((self.folder / "state.json").read_bytes())
            require_known_format(stored.get("format", FORMAT_VERSION), self.id)
            return State.model_validate(stored)
        except ValueError:
            raise UsageError(f"The state of run {self.id} is damaged. Delete {self.folder} and start anew.") from None

    @property
    def status(self) -> str:
        try:
            return self.load().status
        except UsageError:
            return "unreadable"

    def keep(self, content: bytes) -> str:
        """Store something too large for the state, and return its name."""
        name = digest(content)
        write_whole(self.kept_file(name), content)
        return name

    def kept(self, name: str) -> bytes:
        return self.kept_file(name).read_bytes()

    def kept_file(self, name: str) -> Path:
        return self.folder / "kept" / name

    def save_patch(self, originals: Changes, changes: Changes, diff: bytes) -> None:
        """Stores the patch for `apply`. `originals` lacks the files that are new."""
        files = [
            _StoredFile(path=path, before=_sha(originals.get(path)), after="" if data is DELETED else self.keep(data))
            for path, data in changes.items()
        ]
        write_whole(self.folder / "patch.json", _STORED_FILES.dump_json(files))
        write_whole(self.diff_file, diff)

    def save_tests(self, diff: bytes) -> None:
        write_whole(self.tests_diff_file, diff)

    def changes(self) -> Changes:
        """What the plausible patch makes of each file."""
        return {stored.path: self.kept(stored.after) if stored.after else DELETED for stored in self._stored_files()}

    def apply(self, *, guess: bool = False) -> list[str]:
        """Write the patch into the user's project, if every file is still the one validated. Returns their paths.

        A lead is written only with `guess`.
        """
        if not self.diff_file.is_file():
            raise UsageError(f"Run {self.id} has no plausible patch. `pracrepair show {self.id}` tells why.")
        state = self.load()
        if state.status != "plausible" and state.gives_leads and not guess:
            raise UsageError(
                f"Run {self.id} has only a lead, found with no model, so nothing was written. "
                f"Read it in {self.diff_file}. If it is right, write it with `pracrepair apply --guess {self.id}`."
            )
        project = Path(state.project)
        rewrites = {stored.path: self._rewrite(project, stored) for stored in self._stored_files()}
        pending = {path: rewrite for path, rewrite in rewrites.items() if rewrite.before != rewrite.after}
        rewrite_all(list(pending.values()))
        return list(pending)

    def delete(self) -> None:
        shutil.rmtree(self.folder)

    def _rewrite(self, project: Path, stored: _StoredFile) -> Rewrite:
        file, content = project / stored.path, self.kept(stored.after) if stored.after else None
        present = file.read_bytes() if file.is_file() else None
        backup = self.folder / "before" / stored.path
        if not file.resolve().is_relative_to(project.resolve()):
            problem = "now leads out of the project"
        elif present == content or _sha(present) == stored.before:
            return Rewrite(file, present, content, backup)
        elif present is None:
            problem = "is gone"
        else:
            problem = "has changed since the run" if stored.before else "has been made since the run"
        advice = f"Merge {self.diff_file} by hand, or run `pracrepair fix` again."
        if backup.is_file():
            advice += f" An earlier `apply` was cut short; what the file held before that is in {backup}."
        raise UsageError(f"{file} {problem}, so nothing was written. {advice}")

    def _stored_files(self) -> list[_StoredFile]:
        return _STORED_FILES.validate_json((self.folder / "patch.json").read_bytes())


def require_known_format(version: int, run: str) -> None:
    if version > FORMAT_VERSION:
        raise UsageError(f"Run {run} has format {version}, from a later release. Upgrade PracRepair to open it.")


def _sha(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()
