"""What the benchmarks measure with."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from pracrepair.system import process
from pracrepair.system.home import home
from pracrepair.toolchain.launchers import installed


def timed(work: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def clean_maven_test(project: Path, *flags: str) -> float:
    """The seconds that a plain `mvn test` takes on a new copy."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(project, Path(scratch, project.name))
        start = time.perf_counter()
        finished = process.run([*installed("Maven"), "-B", *flags, "test"], cwd=copy, timeout=1800)
        assert "Tests run:" in finished.output, finished.tail()
        return time.perf_counter() - start


@contextmanager
def empty_home() -> Iterator[None]:
    """A home with the jars at hand and nothing of any project."""
    usual = home()
    (usual / "tools").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tools").symlink_to(usual / "tools", target_is_directory=True)
        os.environ["PRACREPAIR_HOME"] = folder
        try:
            yield
        finally:
            os.environ["PRACREPAIR_HOME"] = str(usual)


def resident_megabytes() -> int:
    """Of this process and all its descendants."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(member.memory_info().rss for member in family) >> 20


class PeakMemory:
    """The most resident memory that this process and all its descendants held at once, while it was open."""

    def __enter__(self) -> "PeakMemory":
        self.megabytes = 0
        self._done = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def _watch(self) -> None:
        while not self._done.wait(0.25):
            with suppress(psutil.Error):
                self.megabytes = max(self.megabytes, resident_megabytes())
