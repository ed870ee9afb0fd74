"""Where runs and caches live, and how a cache entry is made safely."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock


def home() -> Path:
    chosen = os.environ.get("PRACREPAIR_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("pracrepair")


def reviews_folder() -> Path:
    """Where `review` saves the tests that it offers."""
    return home() / "reviews"


def digest(*parts: str | bytes) -> str:
    """A short key for the given content."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode("utf-8", "surrogatepass")
        total.update(len(data).to_bytes(8, "big") + data)
    return total.hexdigest()[:16]


def cached(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Return `folder`, first having `fill` make it under another name, so that it exists whole or not at all."""
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            partial = folder.with_name(f"{folder.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
    return folder


def write_whole(path: Path, content: str | bytes, *, mode: int = 0o600) -> None:
    """Replace a file in one step: a crash or a full disk leaves the old content. `mode` is for a new file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(content if isinstance(content, bytes) else content.encode("utf-8", "backslashreplace"))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
