"""A Git folder for the working copy, since build plugins ask for the commit, the tags or the changed files."""

import logging
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

log = logging.getLogger(__name__)

# The rest stays behind: hooks, remotes and `core.worktree` would lead a write back to the user.
_SETTINGS = {
    "core": "repositoryformatversion|filemode|symlinks|ignorecase|autocrlf|eol",
    "extensions": "objectformat|refstorage",
}


def repository_top(project: Path) -> Path:
    """The project itself if it lies in no repository."""
    return next((folder for folder in (project, *project.parents) if (folder / ".git").exists()), project)


def repository_prefix(project: Path) -> str:
    """The project's place in its git repository, such as `services/api/`. Git reads a diff's paths from the top."""
    return "".join(f"{part}/" for part in project.relative_to(repository_top(project)).parts)


@dataclass(frozen=True)
class Repository:
    own: Path
    """Holds HEAD and the index."""
    shared: Path
    """Holds the objects and the references. Another folder only for a linked work tree."""
    depth: int
    """How many folders lie between the top and the project."""

    @classmethod
    def around(cls, project: Path) -> "Repository | None":
        top = repository_top(project)
        try:
            own = _followed(top / ".git", top / ".git")
            shared = _followed(own / "commondir", own)
            whole = (own / "HEAD").is_file() and (shared / "objects").is_dir()
        except OSError as error:
            log.debug("The copy gets no Git folder: %s", error)
            return None
        return cls(own, shared, len(project.relative_to(top).parts)) if whole else None

    @property
    def objects(self) -> Path:
        return self.shared / "objects"

    def lend_to(self, root: Path) -> None:
        """Give the copy at `root` its own references and index. Objects are read where they lie, and added apart."""
        folder = (root, *root.parents)[self.depth] / ".git"
        try:
            self._write(folder)
        except OSError as error:  # Most builds need none, and one that does will say so.
            log.debug("The copy gets no Git folder: %s", error)
            shutil.rmtree(folder, ignore_errors=True)

    def _write(self, folder: Path) -> None:
        (folder / "objects" / "info").mkdir(parents=True)
        (folder / "objects" / "info" / "alternates").write_bytes(os.fsencode(self.objects) + b"\n")
        own = (self.own / "HEAD", self.own / "index", *self.own.glob("sharedindex.*"))
        for source in (*own, *(self.shared / name for name in ("refs", "packed-refs", "reftable", "shallow"))):
            if source.is_dir():
                shutil.copytree(source, folder / source.name, copy_function=shutil.copyfile)
            elif source.is_file():
                shutil.copyfile(source, folder / source.name)
        theirs = (self.shared / "config").read_text("latin-1")
        with (folder / "config").open("w", encoding="latin-1") as config:
            for section, names in _SETTINGS.items():
                print(f"[{section}]", *re.findall(rf"(?im)^[ \t]*(?:{names})\s*=.*", theirs), sep="\n", file=config)


def _followed(pointer: Path, otherwise: Path) -> Path:
    """In a submodule or a linked work tree, a file names the real folder."""
    if not pointer.is_file():
        return otherwise
    return (pointer.parent / os.fsdecode(pointer.read_bytes()).removeprefix("gitdir:").strip()).resolve()
