"""Where the build of a folder begins, and which parent POMs and included builds lie beside it."""

import os
import posixpath
import re
from pathlib import Path
from xml.etree import ElementTree

from pracrepair.settings import FILE_NAME
from pracrepair.system.saved_text import saved_lines

GRADLE_SETTINGS = ("settings.gradle", "settings.gradle.kts")
GRADLE_FILES = (*GRADLE_SETTINGS, "build.gradle", "build.gradle.kts")
_INCLUDED_FROM_OUTSIDE = re.compile(r"""^(?:(?!//).)*\bincludeBuild\s*\(?\s*["'](\.\./[^"'$]+)["']""", re.MULTILINE)


def build_top(folder: Path) -> Path:
    """The top of the build that has `folder` as a module, or in a module's `src`. Otherwise the folder itself."""
    if _describes_its_modules(folder):
        return folder
    module = folder
    if not _has_build_file(folder):
        in_sources = (above.parent for above in (folder, *folder.parents) if above.name == "src")
        module = next(filter(_has_build_file, in_sources), folder)
    if (module / "pom.xml").is_file():
        return _maven_top(module)
    return _gradle_top(module)


def parents_outside(origin: Path) -> list[str]:
    """The parent POMs that Maven reads from outside `origin`, by their paths from it."""
    found: list[Path] = []
    file = origin / "pom.xml"
    while (parent := _parent_of(file)) and parent not in found:
        found.append(parent)
        file = parent
    return [Path(os.path.relpath(pom, origin)).as_posix() for pom in found if not pom.is_relative_to(origin)]


def builds_outside(origin: Path) -> list[str]:
    """Returns the builds beside `origin` that its Gradle settings include, by their paths from it."""
    texts = (file.read_text("latin-1") for name in GRADLE_SETTINGS if (file := origin / name).is_file())
    paths = (posixpath.normpath(path) for text in texts for path in _INCLUDED_FROM_OUTSIDE.findall(text))
    folders = {path: Path(os.path.normpath(origin / path)) for path in paths}
    return [path for path, folder in folders.items() if folder.is_dir() and not origin.is_relative_to(folder)]


def _describes_its_modules(folder: Path) -> bool:
    settings = folder / FILE_NAME
    return settings.is_file() and any("[[module]]" in line for line in saved_lines(settings.read_bytes()))


def _has_build_file(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("pom.xml", *GRADLE_FILES))


def _maven_top(module: Path) -> Path:
    top = module
    for above in module.parents:
        if module in _modules_of(above, set()):
            top = above
    return top


def _modules_of(folder: Path, seen: set[Path]) -> set[Path]:
    """At any depth. One that only a profile adds is left out, as the top would not build it."""
    pom = _read(folder / "pom.xml")
    listed = [] if pom is None else [*pom.iterfind("{*}modules/*"), *pom.iterfind("{*}subprojects/*")]
    for entry in listed:
        module = Path(os.path.normpath(folder / (entry.text or "").strip()))
        if module.suffix == ".xml":
            module = module.parent
        if module not in seen:
            seen.add(module)
            _modules_of(module, seen)
    return seen


def _gradle_top(module: Path) -> Path:
    """Gradle takes the nearest settings file, which must name the module."""
    for above in (module, *module.parents):
        for settings in (above / name for name in GRADLE_SETTINGS):
            if settings.is_file():
                named = re.search(rf"\b{re.escape(module.name)}\b", settings.read_text("latin-1"))
                return above if named else module
    return module


def _parent_of(file: Path) -> Path | None:
    pom = _read(file)
    if pom is None or (parent := pom.find("{*}parent")) is None:
        return None
    written = parent.findtext("{*}relativePath", "..").strip()
    place = Path(os.path.normpath(file.parent / written))
    if place.is_dir():
        place /= "pom.xml"
    other = _read(place) if written else None
    if other is None or other.findtext("{*}artifactId", "").strip() != parent.findtext("{*}artifactId", "").strip():
        return None
    return place


def _read(file: Path) -> ElementTree.Element | None:
    try:
        return ElementTree.parse(file).getroot()
    except (ElementTree.ParseError, ValueError, OSError):  # Maven reports what is wrong with its own files.
        return None
