"""The coverage agent, and the numbering of files and lines that it shares with us."""

import bisect
import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from pracrepair.instrumentation.agent import HELPERS, JAVA_SOURCES, VALUES
from pracrepair.project.project import Project
from pracrepair.source.sources import SourceFile, qualified_name
from pracrepair.testing.observations import Probe
from pracrepair.toolchain.agent import ASM, BOOT, Agent
from pracrepair.toolchain.java_tool import JSON_WRITER, JavaTool

RUNTIME = JavaTool(
    "coverage-runtime", JAVA_SOURCES / "coverage-runtime", provided=(BOOT,), shared=(JSON_WRITER, VALUES)
)
PROBES = JavaTool("coverage-probes", JAVA_SOURCES / "coverage-probes", libraries=ASM, provided=(RUNTIME,))
_AGENT = Agent(RUNTIME, PROBES, "pracrepair.probes.Transformer", HELPERS)


class Place(NamedTuple):
    path: str
    line: int


class CoverageAgent:
    """Gives each line a slot: its file's start plus its number. Slots.java is the other half."""

    def __init__(self, project: Project) -> None:
        self._layout = project.layout
        self.files = sorted(project.sources, key=lambda file: (file.role == "test", file.path))
        self._sizes = [(len(file.data.splitlines()) // 8 + 1) * 8 for file in self.files]
        self._starts = list(itertools.accumulate(self._sizes, initial=0))

    @staticmethod
    def version() -> str:
        """Changes with the agent's code, so that nothing stored by another version is read."""
        return PROBES.jar().parent.name

    def place(self, slot: int) -> Place:
        file = bisect.bisect_right(self._starts, slot) - 1
        return Place(self.files[file].path, slot - self._starts[file])

    def probe(self, mode: Literal["lines", "steps"], folder: Path, more: Mapping[str, str] | None = None) -> Probe:
        """Returns the probe for one run. Transformer.java reads the settings, and `more` of them."""
        listing = folder / "files.tsv"
        listing.write_text("".join(map(self._row, self.files, self._sizes)), "utf-8", "replace")
        production = sum(file.role != "test" for file in self.files)
        settings = {"mode": mode, "files": str(listing), "production.files": str(production)}
        return Probe(_AGENT, {**settings, **(more or {})}, folder, from_the_start=mode == "lines")

    def _row(self, file: SourceFile, size: int) -> str:
        module = self._layout.module_of(file.path)
        assert module
        classes = module.test_classes[0] if file.role == "test" and module.test_classes else module.classes
        return f"{qualified_name(file).replace('.', '/')}\t{size}\t{classes}\n"
