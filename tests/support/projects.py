"""Small real projects for tests."""

from pathlib import Path

from pracrepair.toolchain.jars import fetch_jars

PLUGINS = {"maven-compiler-plugin": "3.13.0", "maven-surefire-plugin": "3.5.2"}
GRADLE_BUILD = """
plugins { id 'java' }
repositories { mavenCentral() }
dependencies { testImplementation 'junit:junit:4.13.2' }
"""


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


def parent_pom(*modules: str) -> str:
    listed = "".join(f"<module>{name}</module>" for name in modules)
    return pom("parent", junit=None, pom_extra=f"<packaging>pom</packaging><modules>{listed}</modules>")


def processor_paths(*coordinates: str) -> str:
    """For `compiler`."""
    tags = ("groupId", "artifactId", "version")
    paths = ("".join(f"<{t}>{v}</{t}>" for t, v in zip(tags, c.split(":"), strict=True)) for c in coordinates)
    return f"<annotationProcessorPaths>{''.join(f'<path>{path}</path>' for path in paths)}</annotationProcessorPaths>"


def maven_project(folder: Path, files: dict[str, str | bytes], **settings) -> Path:
    """Write `files`, by their paths from the root, and a POM made by `pom(**settings)`."""
    return write_files(folder, {"pom.xml": pom(**settings), **files})


def plain_project(folder: Path, files: dict[str, str | bytes], *libraries: str) -> Path:
    """A project with JUnit 4 and no build tool, which is much quicker. `libraries` are coordinates."""
    jars = [jar.as_posix() for jar in fetch_jars(["junit:junit:4.13.2", *libraries])]
    module = f"[[module]]\nsource_roots = ['src/main/java']\ntest_roots = ['src/test/java']\nclass_path = {jars}\n"
    return write_files(folder, {"pracrepair.toml": module, **files})


def mockito_project(folder: Path, files: dict[str, str | bytes], artifact: str) -> Path:
    """A `plain_project` in which Mockito 1 can define its classes too."""
    with (plain_project(folder, files, f"org.mockito:{artifact}") / "pracrepair.toml").open("a") as settings:
        settings.write("jvm_args = ['--add-opens=java.base/java.lang=ALL-UNNAMED']\n")
    return folder


def main_class(name: str, body: str, module: str = "") -> dict[str, str]:
    """The file of the public class `shop.<name>`. `module` is a folder, with its slash."""
    return {f"{module}src/main/java/shop/{name}.java": f"package shop;\n\npublic class {name} {{\n  {body}\n}}\n"}


def junit_class(name: str, body: str, module: str = "", *, jupiter=False, source_set="test") -> dict[str, str]:
    package, assertions = ("org.junit.jupiter.api", "Assertions") if jupiter else ("org.junit", "Assert")
    imports = f"import static {package}.{assertions}.*;\nimport {package}.*;"
    text = f"package shop;\n\n{imports}\n\npublic class {name} {{\n  {body}\n}}\n"
    return {f"{module}src/{source_set}/java/shop/{name}.java": text}


def price(amount: int | str, module: str = "") -> dict[str, str]:
    """A class whose test, `price_test`, passes only if `amount` is 2."""
    return main_class("Price", f"public static int amount() {{ return {amount}; }}", module)


def price_test(module: str = "", **settings) -> dict[str, str]:
    return junit_class(
        "PriceTest", "@Test public void isTwo() { assertEquals(2, Price.amount()); }", module, **settings
    )


def changes(files: dict[str, str]) -> dict[str, bytes]:
    return {path: text.encode() for path, text in files.items()}


def plugin(coordinate: str, goal: str, configuration: str = "", phase: str = "") -> str:
    group, artifact, version = coordinate.split(":")
    return (
        f"<plugin><groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"
        f"<executions><execution><id>{goal}</id>{f'<phase>{phase}</phase>' if phase else ''}"
        f"<goals><goal>{goal}</goal></goals></execution></executions>"
        f"<configuration>{configuration}</configuration></plugin>"
    )


def statuses(report) -> dict[str, str]:
    """By `Class#method` and case, without the package."""
    return {result.id.removeprefix("shop.") + result.case: result.status for result in report.results}


def contents(folder: Path) -> dict[Path, bytes | None]:
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}
