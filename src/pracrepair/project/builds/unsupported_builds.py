"""Builds that work for their owner and stop for us, since we copy one folder and run Maven only as far as `test`."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

_ONLY_TO_TEST = (
    "PracRepair runs Maven only as far as `test`. Install that module with `mvn install`, "
    "and leave it out with --build-arg=-pl --build-arg='!:{module}'."
)
_ONLY_ONE_FOLDER = "PracRepair copies only the top folder of the build, and the parents of its top POM."


def unsupported_cause(root: Path, output: str) -> str | None:
    """What we lack and what the user can do about it, if that is why the build in `root` printed this."""
    if "Non-resolvable parent POM" in output and (cause := _missing_parent(root, output)):
        return cause
    if re.search(r"(?:Child (?:module|subproject)|Included build) .* does not exist", output):
        return (
            f"A part of this build is missing from the copy. {_ONLY_ONE_FOLDER} "
            "Name a folder that holds all parts, and check out any submodules."
        )
    if module := _unpackaged_module(root, output):
        advice = _ONLY_TO_TEST.format(module=module)
        return f"The build needs what its module {module} makes only when it is packaged. {advice}"
    if "has not been packaged yet" in output:
        advice = _ONLY_TO_TEST.format(module="MODULE")
        return f"The build needs what one of its modules makes only when it is packaged. {advice}"
    return None


def _missing_parent(root: Path, output: str) -> str | None:
    advice = f"{_ONLY_ONE_FOLDER} Name a folder whose build holds both, or run `mvn -N install` in the parent's folder."
    for folder, pom in _poms(root):
        path = _text(pom, "{*}parent/{*}relativePath")
        outside = not Path(os.path.normpath(folder / path)).is_relative_to(root)
        if outside and _text(pom, "{*}parent/{*}artifactId") in output:
            return f"The parent POM lies at {path}, outside the project, and no repository gave it. {advice}"
    if re.search(r"Could not find artifact|was not found in|Failure to find", output):
        return f"The parent POM is neither in the project nor in a repository. Check its name and version. {advice}"
    return None


def _unpackaged_module(root: Path, output: str) -> str | None:
    """The module whose attached artifact, or whose relocated packages, another module misses."""
    packages = re.findall(r"package ([\w.]+) does not exist", output)
    poms = [pom for _, pom in _poms(root)]
    properties = {
        "${" + entry.tag.rpartition("}")[2] + "}": (entry.text or "").strip()
        for pom in poms
        for entry in pom.iterfind("{*}properties/*")
    }
    for pom in poms:
        module = _text(pom, "{*}artifactId")
        group = _text(pom, "{*}groupId") or _text(pom, "{*}parent/{*}groupId")
        version = _text(pom, "{*}version") or _text(pom, "{*}parent/{*}version")
        artifact = (
            rf"{re.escape(group)}:{re.escape(module)}:(?!pom:)[\w:-]+:{re.escape(properties.get(version, version))}"
        )
        missing = rf"(?:find artifact|Failure to find|be resolved:|the artifact|dependency:) {artifact}(?![\w.-]*\w)"
        remembered_as_missing = rf"{artifact} was not found in"
        if re.search(missing, output) or re.search(remembered_as_missing, output):
            return module
        for relocation in pom.iterfind(".//{*}relocation"):
            written = _text(relocation, "{*}shadedPattern") or "hidden." + _text(relocation, "{*}pattern")
            prefix = re.sub(r"\$\{[^}]*\}", lambda name: properties.get(name[0], name[0]), written)
            if any(f"{package}.".startswith(prefix) for package in packages):
                return module
    return None


def _poms(root: Path) -> Iterator[tuple[Path, ElementTree.Element]]:
    for file in sorted(root.rglob("pom.xml")):
        if not {"src", "target"}.intersection(file.relative_to(root).parts):
            with contextlib.suppress(ElementTree.ParseError, ValueError, OSError):  # Maven reads more than XML allows.
                yield file.parent, ElementTree.parse(file).getroot()


def _text(element: ElementTree.Element, path: str) -> str:
    return element.findtext(path, "").strip()
