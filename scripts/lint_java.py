"""Check our Java with `javac -Xlint` and google-java-format.

lint_java.py                  check everything
lint_java.py --fix PATH ...   reformat these files and folders
"""

import importlib
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pracrepair
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.toolchain.java_tool import JavaTool
from pracrepair.toolchain.jdk import QUICK_START, tool_jdk

FORMATTER = "com.google.googlejavaformat:google-java-format:1.28.0:all-deps"
# The three left out speak of the JDK's release level and of other people's jars.
LINT = ("-Xlint:all,-options,-path,-classfile", "-Werror")
ROOT = Path(__file__).parent.parent
TEST_INPUT = {"samples", "stored_runs"}
"""The layout of a sample is part of its test, and a stored run knows its project by the bytes."""


def java_tools() -> set[JavaTool]:
    modules = pkgutil.walk_packages(pracrepair.__path__, "pracrepair.")
    names = (module.name for module in modules if not module.name.endswith("__main__"))
    values = (value for name in names for value in vars(importlib.import_module(name)).values())
    return {value for value in values if isinstance(value, JavaTool)}


def java_files(places: list[Path]) -> list[Path]:
    return [file for place in places for file in ([place] if place.is_file() else sorted(place.rglob("*.java")))]


def formatted(files: list[Path], *flags: str) -> bool:
    [jar] = fetch_jars([FORMATTER], ["*:*"])
    command = [tool_jdk().program("java"), *QUICK_START, "-jar", jar, *flags, *files]
    return subprocess.run(command, check=False).returncode == 0


def lints_clean(tool: JavaTool) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        classes = Path(scratch, "classes")
        classes.mkdir()
        finished = tool.compile(classes, LINT)
    print(f"javac -Xlint {tool.name}: {'clean' if finished.status == 0 else finished.output}")
    return finished.status == 0


def main() -> bool:
    if sys.argv[1:2] == ["--fix"]:
        return formatted(java_files([Path(place) for place in sys.argv[2:]]), "--replace")
    files = java_files([ROOT / "src", ROOT / "tests", ROOT / "benchmarks"])
    ours = [file for file in files if TEST_INPUT.isdisjoint(file.relative_to(ROOT).parts)]
    checks = [formatted(ours, "--dry-run", "--set-exit-if-changed")]
    checks += [lints_clean(tool) for tool in sorted(java_tools(), key=lambda tool: tool.name)]
    return all(checks)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
