"""The `[[module]]` table of a compiled Defects4J checkout.

Defects4J exports one source root and no compiler flag. The rest is read from what its build has made.
"""

import json
import os
import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pracrepair.eval.datasets.defects4j_command import Defects4JCommand
from pracrepair.eval.ground_truth import is_utf8
from pracrepair.project.options import ExplicitModule

TIME_ZONE = "America/Los_Angeles"
_RESOURCES = "built-resources"
_JVM_ARGS = (f"-Duser.timezone={TIME_ZONE}", "-Djava.awt.headless=true", "-da")
"""Defects4J's tests run inside Ant's own JVM, which has no assertions."""
_JAVA_0 = 44
"""A class file's major version, less the version of Java that it is for."""
_IMPORT = re.compile(r"^import ([\w.]+);", re.MULTILINE)
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")


def describe(defects4j: Defects4JCommand, checkout: Path) -> ExplicitModule:
    """Describes a checkout as a module.

    It also makes a folder in the checkout for the resources that no folder of the project can stand for.
    """
    checkout = checkout.resolve()
    sources, tests, classes, test_classes = (
        (checkout / defects4j.export(checkout, name)).resolve()
        for name in ("dir.src.classes", "dir.src.tests", "dir.bin.classes", "dir.bin.tests")
    )
    built = (classes, test_classes)
    entries = [(checkout / entry).resolve() for entry in defects4j.export(checkout, "cp.test").split(os.pathsep)]
    # Exporting the class path can delete the test classes. This export makes them again.
    test_names = tuple(defects4j.export(checkout, "tests.all").split())
    # The class folders would hide a patch.
    libraries = [entry for entry in entries if entry.exists() and entry not in (checkout, *built)]
    if not any("junit" in entry.name for entry in libraries):
        libraries += defects4j.junit
    originals = _Originals(checkout, built)
    generated = _further_source_roots(classes, originals, (sources, tests))
    resources = [
        *_resource_roots(test_classes, originals, checkout / _RESOURCES / "test"),
        *_resource_roots(classes, originals, checkout / _RESOURCES / "main"),
    ]
    return ExplicitModule(
        source_roots=_relative([sources], checkout),
        generated_roots=_relative(generated, checkout),
        test_roots=_relative([tests], checkout),
        resource_roots=_relative(resources, checkout),
        class_path=_relative(libraries, checkout),
        compile_class_path=_relative(_shipped_libraries(checkout, sources, libraries), checkout),
        encoding=_encoding((sources, *generated, tests), built),
        compiler_args=_language_level(classes),
        test_compiler_args=_language_level(test_classes),
        jvm_args=_JVM_ARGS,
        environment={"TZ": TIME_ZONE},
        includes=test_names,
        isolate_tests=True,
    )


def module_table(module: ExplicitModule) -> str:
    """JSON's strings, lists and booleans are TOML's too."""
    lines = ["[[module]]"]
    for key, value in module.model_dump(exclude_defaults=True).items():
        pairs = {f"{key}.{name}": text for name, text in value.items()} if isinstance(value, dict) else {key: value}
        lines += (f"{name} = {json.dumps(item, ensure_ascii=False)}" for name, item in pairs.items())
    return "\n".join(lines) + "\n"


class _Originals:
    """The files of a checkout, without its class folders."""

    def __init__(self, checkout: Path, built: Sequence[Path]) -> None:
        self._checkout = checkout
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for file in _files(checkout):
            if not any(map(file.is_relative_to, (*built, checkout / ".git"))):
                self._by_name[file.name].append(file)

    def roots_of(self, path: Path) -> list[Path]:
        """The folders of the checkout in which this relative path names a file."""
        depth = len(path.parts)
        roots = (file.parents[depth - 1] for file in self._by_name[path.name] if file.parts[-depth:] == path.parts)
        return [root for root in roots if root.is_relative_to(self._checkout)]


def _further_source_roots(classes: Path, originals: _Originals, known: Sequence[Path]) -> list[Path]:
    """Where the classes come from that have no source in the known roots."""
    further: list[Path] = []
    for file in sorted(classes.rglob("*.class")):
        roots = originals.roots_of(file.relative_to(classes).with_suffix(".java"))
        if roots and not any(root in (*known, *further) for root in roots):
            further.append(roots[0])
    return further


def _shipped_libraries(checkout: Path, sources: Path, known: Sequence[Path]) -> Iterator[Path]:
    """The checkout's own jars from which its code imports. Defects4J may run the tests with other versions."""
    texts = (file.read_text(encoding="latin-1") for file in sources.rglob("*.java"))
    imported = {name.replace(".", "/") for text in texts for name in _IMPORT.findall(text)}
    foreign = {f"{name}.class" for name in imported if not (sources / f"{name}.java").is_file()}
    for jar in sorted(checkout.rglob("*.jar")):
        if jar not in known and zipfile.is_zipfile(jar):
            with zipfile.ZipFile(jar) as archive:
                if foreign.intersection(archive.namelist()):
                    yield jar


def _resource_roots(classes: Path, originals: _Originals, spare: Path) -> list[Path]:
    """The folders that supply what a class folder holds besides classes, such that a patch to a resource is seen.

    A folder of resources supplies its own. `spare` gets a link to each that lies among Java files, and a copy of each
    that the build made or changed.
    """
    has_java: dict[Path, bool] = {}
    for file in _files(classes):
        if file.suffix in (".class", ".java"):
            continue
        path = file.relative_to(classes)
        root = next(
            (root for root in originals.roots_of(path) if (root / path).read_bytes() == file.read_bytes()), None
        )
        if root and root not in has_java:
            has_java[root] = any(root.rglob("*.java"))
        if root and not has_java[root]:
            continue
        (spare / path).parent.mkdir(parents=True, exist_ok=True)
        if root:
            (spare / path).symlink_to(os.path.relpath(root / path, (spare / path).parent))
        else:
            shutil.copyfile(file, spare / path)
    roots = [root for root in has_java if not has_java[root]]
    return [spare, *roots] if spare.is_dir() else roots


def _language_level(classes: Path) -> tuple[str, ...]:
    """Returns javac's options for the classes' level.

    `--release` would also hide the newer methods that the build lets the code call.
    """
    versions = [int.from_bytes(file.read_bytes()[6:8]) for file in classes.rglob("*.class")]
    if not versions:
        return ()
    level = str(max(versions) - _JAVA_0)
    return ("-source", level, "-target", level, "-Xlint:-options")


def _encoding(roots: Sequence[Path], built: Sequence[Path]) -> str:
    """Latin-1 if a source is not UTF-8, or if a class shows that the build read its source's literals so."""
    for root in roots:
        for file in root.rglob("*.java"):
            data = file.read_bytes()
            if not is_utf8(data):
                return "ISO-8859-1"
            misread = {text.decode("latin-1").encode() for text in _NOT_ASCII.findall(data)}
            path = file.relative_to(root).with_suffix(".class")
            compiled = b"".join((folder / path).read_bytes() for folder in built if (folder / path).is_file())
            if any(text in compiled and text not in data for text in misread):
                return "ISO-8859-1"
    return "UTF-8"


def _files(folder: Path) -> Iterator[Path]:
    return (file for file in sorted(folder.rglob("*")) if file.is_file())


def _relative(paths: Iterable[Path], checkout: Path) -> tuple[str, ...]:
    inside = (path.relative_to(checkout) if path.is_relative_to(checkout) else path for path in paths)
    return tuple(dict.fromkeys(path.as_posix() for path in inside))
