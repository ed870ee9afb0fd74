"""Every text file of a project: which a patch may change, and which a model may see."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from pracrepair.project.copy.git import GitError, git_bytes
from pracrepair.project.copy.repository import repository_top
from pracrepair.project.project import Project
from pracrepair.source.sources import Role, SourceFile, Sources

log = logging.getLogger(__name__)

MOST_BYTES = 1 << 20

_KEYS = GitIgnoreSpec.from_lines(
    [
        *(".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials"),
        *("*.pem", "*.key", "*.p8", "*.ppk", "*.asc", "*.gpg", "*.tfstate", "*.tfvars", ".ssh/", ".aws/"),
        *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "secrets/", "secrets.*", "credentials", "credentials.*"),
        *("*.jks", "*.keystore", "*.p12", "*.pfx"),
    ]
)
_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
_PRIVATE_KEY = b"PRIVATE KEY-----"


class TextFiles:
    """It describes the project as it is now, so make another after an edit."""

    def __init__(self, project: Project, hides: Callable[[str], bool], masked: Sequence[str]) -> None:
        self._project, self._hides, self._masked = project, hides, tuple(masked)
        self._ignored: dict[Path, tuple[str, ...]] = {}

    def get(self, path: str) -> SourceFile | None:
        """None unless it is a Java source, or text of up to a megabyte that really lies inside the project."""
        if java := self._project.sources.files.get(path):
            return java
        file = self._root / path
        if path not in self.paths or not file.is_file() or file.resolve() != file or file.stat().st_size > MOST_BYTES:
            return None
        data = file.read_bytes()
        return None if b"\0" in data else self.made_of(path, data)

    def made_of(self, path: str, data: bytes) -> SourceFile:
        """As the file would be with this content."""
        if java := self._project.sources.files.get(path):
            return java.with_data(data)
        hidden = self.hides(path) or _PRIVATE_KEY in data
        encoding = "utf-8" if data.decode("utf-8", "ignore").encode() == data else "latin-1"
        return SourceFile(path, data, encoding, self.role_of(path), hidden, self._masked)

    def hides(self, path: str) -> bool:
        """Whether the path alone keeps a file that is no Java source from a model."""
        return self._hides(path) or _KEYS.match_file(path) or self._is_ignored(path)

    def __iter__(self) -> Iterator[SourceFile]:
        return filter(None, map(self.get, sorted(self.paths)))

    def sources_with(self, paths: Iterable[str]) -> Sources:
        """The Java sources, and those of these files that are text."""
        sources = self._project.sources
        others = [file for path in set(paths) - sources.files.keys() if (file := self.get(path))]
        return Sources([*sources, *others]) if others else sources

    def sources_named(self, names: Iterable[str]) -> Sources:
        """The Java sources, and the other files that these names can mean: a path, or its end."""
        wanted = ["/" + name.strip().replace("\\", "/").removeprefix("./") for name in names]
        paths = (f"/{path}" for path in self.paths)
        return self.sources_with(p[1:] for p in paths if any(p.endswith(w) or w.endswith(p) for w in wanted))

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(self._project.digests())

    def role_of(self, path: str) -> Role:
        """Of a file that is no Java source."""
        return "resource" if self._project.layout.is_resource(path) else "other"

    @cached_property
    def _root(self) -> Path:
        return self._project.pristine_root.resolve()

    def _is_ignored(self, path: str) -> bool:
        """Asks the repository around the project, and each submodule or other repository on the way to the file."""
        origin = self._project.origin
        inner = [folder for folder in Path(path).parents[:-1] if (origin / folder / ".git").exists()]
        if (repository_top(origin) / ".git").exists():
            inner.append(Path())
        elif any(path.startswith(top) and rules.match_file(path[len(top) :]) for top, rules in self._rules.items()):
            return True
        return any(f"/{Path(path).relative_to(top).as_posix()}/".startswith(self._ignored_in(top)) for top in inner)

    def _ignored_in(self, folder: Path) -> tuple[str, ...]:
        """How the ignored paths begin, each between slashes. If Git cannot tell, that is all of them."""
        if folder not in self._ignored:
            try:
                listed = git_bytes(self._project.origin / folder, *_LIST_IGNORED)
            except GitError as error:
                _warn_once(f"Git cannot tell what is ignored, so a model sees only the Java sources there. {error}")
                listed = b"./"
            names = filter(None, os.fsdecode(listed).split("\0"))
            self._ignored[folder] = tuple("/" if name == "./" else f"/{name.rstrip('/')}/" for name in names)
        return self._ignored[folder]

    @cached_property
    def _rules(self) -> dict[str, GitIgnoreSpec]:
        """The .gitignore files by their folders, for a project that lies in no repository."""
        return {
            path.removesuffix(".gitignore"): GitIgnoreSpec.from_lines(
                (self._root / path).read_text("latin-1").splitlines()
            )
            for path in self.paths
            if Path(path).name == ".gitignore"
        }


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)
