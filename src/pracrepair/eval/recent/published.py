"""A published release: its three jars, and how its own POM says to build and test it."""

import re
import shlex
import zipfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.eval.recent.manifest import Build
from pracrepair.system import process
from pracrepair.system.home import cached, digest, home
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.toolchain.launchers import installed, maven_opts

CLASSIFIERS = ("", ":sources", ":test-sources")

_EFFECTIVE_POM = "org.apache.maven.plugins:maven-help-plugin:3.5.1:effective-pom"
_EMPTY_POM = (
    "<project><modelVersion>4.0.0</modelVersion>"
    "<groupId>pracrepair</groupId><artifactId>empty</artifactId><version>1</version></project>"
)
_LARGEST_RESOURCE = 5_000_000
"""Bytes. Larger test resources serve timings."""
_BENCHMARK_GENERATOR = "org.openjdk.jmh:jmh-generator-annprocess:"


@dataclass(frozen=True)
class Published:
    coordinate: str
    binary: Path
    sources: Path
    test_sources: Path
    dependencies: tuple[Path, ...]

    @property
    def jars(self) -> dict[str, Path]:
        names = (self.coordinate + classifier for classifier in CLASSIFIERS)
        return dict(zip(names, (self.binary, self.sources, self.test_sources), strict=True))


def fetch(coordinate: str) -> Published:
    if not re.fullmatch(r"[\w.-]+:[\w.-]+:[\w.+-]+", coordinate):
        raise UsageError(f"{coordinate} is no release. Give GROUP:ARTIFACT, and each version by itself.")
    jars = {jar.name: jar for jar in fetch_jars([coordinate + classifier for classifier in CLASSIFIERS])}
    stem = "-".join(coordinate.split(":")[1:])
    names = [f"{stem}{classifier.replace(':', '-')}.jar" for classifier in CLASSIFIERS]
    if not jars.keys() >= set(names):
        raise UsageError(f"{coordinate} stands for another release. Give its exact coordinates.")
    binary, sources, test_sources = map(jars.pop, names)
    return Published(coordinate, binary, sources, test_sources, tuple(jars.values()))


def read_build(release: Published) -> Build:
    folder = home() / "tools" / f"pom-{digest(release.coordinate)}"
    pom = ElementTree.parse(cached(folder, lambda partial: _write_pom(release.coordinate, partial)) / "effective.xml")
    with zipfile.ZipFile(release.test_sources) as jar:
        large = tuple(entry.filename for entry in jar.infolist() if entry.file_size > _LARGEST_RESOURCE)
    return build_in(pom.getroot()).model_copy(update={"omitted_files": large})


def build_in(pom: ElementTree.Element) -> Build:
    """`pom` is an effective POM, which holds what it inherits."""
    for element in pom.iter():
        element.tag = element.tag.rpartition("}")[2]
    surefire = "build/plugins/plugin[artifactId='maven-surefire-plugin']//configuration"
    compiler = "build/plugins/plugin[artifactId='maven-compiler-plugin']/configuration"
    levels = (f"{compiler}/release", "properties/maven.compiler.release", f"{compiler}/source")
    level = _first(pom, *levels, "properties/maven.compiler.source") or "8"
    arguments = shlex.split(
        _first(pom, f"{surefire}/argLine", "properties/argLine").replace("--add-opens ", "--add-opens=")
    )
    main, test = _dependencies(pom)
    return Build(
        encoding=_first(pom, f"{compiler}/encoding", "properties/project.build.sourceEncoding") or "UTF-8",
        java_release=max(8, int(level.removeprefix("1."))),
        dependencies=main,
        test_dependencies=test,
        has_suite=True,
        includes=_all(pom, f"{surefire}/includes/include"),
        excludes=_all(pom, f"{surefire}/excludes/exclude"),
        jvm_args=tuple(argument for argument in arguments if argument.startswith("--add-opens=")),
    )


def _dependencies(pom: ElementTree.Element) -> tuple[tuple[str, ...], tuple[str, ...]]:
    main: list[str] = []
    test: list[str] = []
    for dependency in pom.iterfind("dependencies/dependency"):
        coordinate = ":".join(_first(dependency, part) for part in ("groupId", "artifactId", "version"))
        is_plain_jar = _first(dependency, "type") in ("", "jar") and not _first(dependency, "classifier")
        if is_plain_jar and not coordinate.startswith(_BENCHMARK_GENERATOR):
            (test if _first(dependency, "scope") == "test" else main).append(coordinate)
    return tuple(main), tuple(test)


def _all(element: ElementTree.Element, path: str) -> tuple[str, ...]:
    """Returns the texts at a path, without what the POM leaves to be filled in when it is built."""
    texts = (re.sub(r"[$@]\{.*?\}", "", found.text or "").strip() for found in element.iterfind(path))
    return tuple(dict.fromkeys(filter(None, texts)))


def _first(element: ElementTree.Element, *paths: str) -> str:
    return next((text for path in paths for text in _all(element, path)), "")


def _write_pom(coordinate: str, folder: Path) -> None:
    maven = installed("Maven")
    if not maven:
        raise EnvironmentFault("The miner reads a release's POM with Maven. Install it, and put mvn on PATH.")
    (folder / "pom.xml").write_text(_EMPTY_POM, encoding="ascii")  # The goal runs only in some project.
    command = [*maven, "-B", "-q", _EFFECTIVE_POM, f"-Dartifact={coordinate}", "-Doutput=effective.xml"]
    finished = process.run(command, cwd=folder, env={"MAVEN_OPTS": maven_opts(folder)}, timeout=1800)
    if finished.status != 0:
        raise EnvironmentFault(f"Maven could not read the POM of {coordinate}.\n{finished.output[:1500]}")
