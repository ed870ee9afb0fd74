"""Running each test class of an explicit layout in a class loader of its own."""

from collections.abc import Sequence
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.toolchain.java_tool import JavaTool

ISOLATION = JavaTool("isolation", Path(__file__).parent / "java" / "isolation", libraries=("junit:junit:4.13.2",))

_OTHER_FRAMEWORKS = ("testng", "junit-jupiter", "junit-platform")


def isolating_runner(
    class_path: Sequence[Path], classes: Sequence[str], reports: Path
) -> tuple[list[Path], str, list[str]]:
    """The test JVM's class path, main class and arguments. The project's own class path goes to it in a file."""
    for entry in class_path:
        if entry.name.startswith(_OTHER_FRAMEWORKS):
            raise UsageError(f"isolate_tests is for JUnit 3 and 4, and class_path has {entry.name}. Remove either.")
    reports.mkdir(parents=True, exist_ok=True)
    listings = {reports / "class-path.txt": class_path, reports / "classes.txt": classes}
    for file, lines in listings.items():
        file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    arguments = [*map(str, listings), str(reports / "TEST-isolated.xml")]
    return ISOLATION.class_path(), "pracrepair.isolation.IsolatingRunner", arguments
