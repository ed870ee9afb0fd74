"""Small real projects for tests."""

from pathlib import Path

PLUGINS = {"maven-compiler-plugin": "3.13.0", "maven-surefire-plugin": "3.5.2"}


def write_files(folder: Path, files: dict[str, str | bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def dependency(coordinate: str, scope: str = "compile") -> str:
    group, artifact, version = coordinate.split(":")
    return (
        f"<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>"
        f"<version>{version}</version><scope>{scope}</scope></dependency>"
    )


def junit_coordinate(version: str) -> str:
    return f"junit:junit:{version}" if version[0] in "34" else f"org.junit.jupiter:junit-jupiter:{version}"


def pom(
    name="sample",
    *,
    junit="4.13.2",
    release=17,
    encoding="UTF-8",
    dependencies=(),
    compiler="",
    surefire="",
    plugins="",
    pom_extra="",
    versions=PLUGINS,
) -> str:
    """`dependencies` are coordinates or XML. `compiler` and `surefire` are the content of their <configuration>."""
    libraries = [entry if entry.startswith("<") else dependency(entry) for entry in dependencies]
    if junit:
        libraries.append(dependency(junit_coordinate(junit), "test"))
    configured = "".join(
        f"<plugin><artifactId>{plugin}</artifactId><version>{versions[plugin]}</version>"
        f"<configuration>{configuration}</configuration></plugin>"
        for plugin, configuration in zip(PLUGINS, (compiler, surefire), strict=True)
    )
    level = ("release", "source", "target") if release > 8 else ("source", "target")
    return f"""<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.example</groupId><artifactId>{name}</artifactId><version>1</version>
  <properties>
    <project.build.sourceEncoding>{encoding}</project.build.sourceEncoding>
    {"".join(f"<maven.compiler.{key}>{release}</maven.compiler.{key}>" for key in level)}
  </properties>
  <dependencies>{"".join(libraries)}</dependencies>
  <build><plugins>{configured}{plugins}</plugins></build>
  {pom_extra}
</project>
"""


def maven_project(folder: Path, files: dict[str, str | bytes], **settings) -> Path:
    """Write `files`, by their paths from the root, and a POM made by `pom(**settings)`."""
    return write_files(folder, {"pom.xml": pom(**settings), **files})
