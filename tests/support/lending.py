"""A small Spring Boot service with JPA, H2 and MockMvc, and edits to it."""

import shutil
from pathlib import Path

SAMPLE = Path(__file__).parent / "samples" / "lending"
BUILD_FILES = {"maven": ("pom.xml",), "gradle": ("build.gradle", "settings.gradle")}
WEB_TEST = "lending.LendingTest"


def lending(folder: Path, build: str = "maven") -> Path:
    """Copies the service, with the files of one build tool."""
    others = (name for tool, names in BUILD_FILES.items() if tool != build for name in names)
    return shutil.copytree(SAMPLE, folder, ignore=shutil.ignore_patterns(*others))


def edit(project: Path, name: str, old: str, new: str) -> None:
    [file] = (project / "src").rglob(name)
    text = file.read_text()
    assert text.count(old) == 1, f"{name} does not hold {old} once"
    file.write_text(text.replace(old, new))
