"""Released libraries, each with one seeded bug: under a lean POM, and under their own alone or in a build of three."""

from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.own_builds import unpack
from tests.support.projects import dependency, pom

CLI = "commons-cli:commons-cli:1.9.0"
CODEC = "commons-codec:commons-codec:1.17.0"
CSV = "org.apache.commons:commons-csv:1.11.0"

_HUGE_TEST = b"public void testCodec265("
_AGGREGATOR = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.example</groupId><artifactId>libraries</artifactId><version>1</version>
  <packaging>pom</packaging>
  <modules>{}</modules>
</project>
"""


@dataclass(frozen=True)
class Seeded:
    releases: tuple[str, ...]
    method: str
    right: str
    wrong: str
    target: str
    lean_pom: str = ""
    """It takes the place of the library's own."""

    def make(self, folder: Path) -> Path:
        names = [coordinates.split(":")[1] for coordinates in self.releases]
        project = folder / (names[0] if len(names) == 1 else "libraries")
        for coordinates, name in zip(self.releases, names, strict=True):
            module = project if len(names) == 1 else project / name
            module.mkdir(parents=True)
            unpack(coordinates, module)
        if len(names) > 1:
            (project / "pom.xml").write_text(_AGGREGATOR.format("".join(f"<module>{n}</module>" for n in names)))
        for file in project.glob("**/Base64Test.java"):  # One test needs gigabytes, and can end the JVM.
            file.write_bytes(file.read_bytes().replace(_HUGE_TEST, b"@org.junit.jupiter.api.Disabled " + _HUGE_TEST))
        for file in project.glob("commons-csv/pom.xml"):  # So that it depends on its sibling.
            file.write_bytes(file.read_bytes().replace(b"<version>1.16.1<", b"<version>1.17.0<"))
        if self.lean_pom:
            (project / "pom.xml").write_text(self.lean_pom)
        self.rewrite(project, self.right, self.wrong)
        return project

    def file(self, project: Path) -> Path:
        [file] = project.glob(f"**/src/main/java/**/{self.method.partition('#')[0]}.java")
        return file

    def rewrite(self, project: Path, old: str, new: str) -> None:
        file = self.file(project)
        text = file.read_bytes()
        assert text.count(old.encode()) == 1, f"{old} must stand once in {file.name}"
        file.write_bytes(text.replace(old.encode(), new.encode()))


LIBRARIES = {
    "small": Seeded(
        (CLI,),
        "Util#stripLeadingAndTrailingQuotes",
        "length > 1 && str.startsWith",
        "length > 0 && str.startsWith",
        "UtilTest#testStripLeadingAndTrailingQuotes",
    ),
    "slow": Seeded(
        (CODEC,),
        "PercentCodec#inAlwaysEncodeCharsRange",
        "c >= alwaysEncodeCharsMin",
        "c > alwaysEncodeCharsMin",
        "PercentCodecTest#testUnsafeCharEncodeDecode",
    ),
    "modules": Seeded(
        (CLI, CODEC, CSV),
        "CSVRecord#isSet(int)",
        "0 <= index && index < values.length",
        "0 <= index && index <= values.length",
        "CSVRecordTest#testIsSetInt",
    ),
}
_OF_CLIS_TESTS = [
    dependency(name, "test") for name in ("commons-io:commons-io:2.16.1", "org.mockito:mockito-core:4.11.0")
]
LIBRARIES["lean"] = replace(LIBRARIES["small"], lean_pom=pom(junit="5.10.2", dependencies=_OF_CLIS_TESTS))
