"""Our own tests that fail now and then. A comment above each gives its cause, and another marks the line to blame."""

import re
import shutil
import tomllib
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.testing.jvm.runner import Limits
from tests.support.projects import plain_project
from tests.support.running import service_of

FOLDER = Path(__file__).parents[1] / "diagnosis" / "reproduction" / "samples"
LIMITS = Limits(120, 20)
_MARKED = re.compile(r"// (\w+)(?:: (.*))?\s+@Test.*? void (\w+)")


class Sample(NamedTuple):
    test: str
    kind: str
    culprit: str
    line: str

    def is_explained_by(self, found):
        if not found:
            return self.kind == "steady"
        has_line = re.search(rf"{self.line}\b", found.explanation)
        return found.kind == self.kind and self.culprit in found.culprit and bool(has_line)


def samples():
    """Returns the samples by the names of their methods."""
    files = {file: file.read_text() for file in sorted(FOLDER.rglob("*.java"))}
    lines = {
        name: f"{file.relative_to(FOLDER).as_posix()}:{number}"
        for file, text in files.items()
        for number, line in enumerate(text.splitlines(), 1)
        for name in line.partition("// blamed by ")[2].split(", ")
    }
    return {
        name: Sample(f"depot.{file.stem}#{name}", kind, culprit, lines.get(name, ""))
        for file, text in files.items()
        for kind, culprit, name in _MARKED.findall(text)
    }


@contextmanager
def service_in(folder, **options):
    """Builds a `plain_project` without running its tests."""
    modules = tomllib.loads((folder / "pracrepair.toml").read_text())["module"]
    with Project.open(folder, BuildOptions(modules=modules, **options)) as project, service_of(project) as service:
        yield service


def service_of_samples(folder):
    shutil.copytree(FOLDER, folder, dirs_exist_ok=True)
    plain_project(folder, {}, "org.junit.jupiter:junit-jupiter:5.10.2")
    with (folder / "pracrepair.toml").open("a") as settings:
        settings.write("environment = { LC_ALL = 'C.UTF-8' }\n")
    return service_in(folder, test_timeout=4)
