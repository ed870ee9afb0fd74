"""A bare keyless `pracrepair fix`, with the jars at hand and nothing of the project cached.

python -m benchmarks.whole_repair demo [BUG]   its time against one clean `mvn -o test`, and its memory
python -m benchmarks.whole_repair scale        its time and memory on a made-up project, and on one ten times the size

Run `make demo` first, so that no download is timed.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import PeakMemory, clean_maven_test, empty_home, timed
from pracrepair.eval.released import make_project, released_bug
from tests.support.projects import maven_project

CLASSES = 100
METHODS = 20


def repair(project: Path) -> tuple[float, int]:
    command = [sys.executable, "-m", "pracrepair", "fix", project, "--model", "none", "--guess", "--first-cause"]
    with empty_home(), PeakMemory() as peak:
        return timed(subprocess.run, command, check=True), peak.megabytes


def demo(folder: Path, bug: str, rounds: int) -> None:
    project = make_project(released_bug(bug), folder / bug)
    ratios = []
    for _ in range(rounds):
        maven, (seconds, megabytes) = clean_maven_test(project, "-o"), repair(project)
        ratios.append(seconds / maven)
        print(f"mvn -o test {maven:.1f} s; repair {seconds:.1f} s, {ratios[-1]:.2f} times; peak {megabytes} MB")
    print(f"{bug}: median {statistics.median(ratios):.2f} times")


def made_up_project(folder: Path, classes: int) -> Path:
    """Each class calls an earlier one and has its own tests. The last has one wrong comparison."""
    files = {}
    for n in range(classes):
        package, helper = f"p{n // 25}", f"p{n // 50}.C{n // 2}.count0(1)" if n else "1"
        methods, tests = [], []
        for m in range(METHODS):
            below = "<=" if (n, m) == (classes - 1, METHODS - 1) else "<"
            methods.append(
                f"    public static int count{m}(int limit) {{\n        int total = 0;\n"
                f"        for (int i = 0; i {below} limit; i++) {{\n            total += {helper};\n        }}\n"
                "        return total;\n    }\n"
            )
            tests.append(f"    @Test public void counts{m}() {{ assertEquals({m}, C{n}.count{m}({m})); }}\n")
        imports = "import static org.junit.Assert.assertEquals;\nimport org.junit.Test;\n"
        files[f"src/main/java/{package}/C{n}.java"] = (
            f"package {package};\npublic class C{n} {{\n{''.join(methods)}}}\n"
        )
        files[f"src/test/java/{package}/C{n}Test.java"] = (
            f"package {package};\n{imports}public class C{n}Test {{\n{''.join(tests)}}}\n"
        )
    return maven_project(folder, files)


def scale(folder: Path) -> None:
    small, large = (repair(made_up_project(folder / str(size), size)) for size in (CLASSES, 10 * CLASSES))
    for size, (seconds, megabytes) in ((CLASSES, small), (10 * CLASSES, large)):
        print(f"{size * METHODS * 7:,} lines and {size * METHODS:,} tests: {seconds:.1f} s, {megabytes} MB")
    print(f"time {large[0] / small[0]:.1f} times, memory {large[1] / small[1]:.1f} times (at most 10)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("demo", "scale"))
    parser.add_argument("bug", nargs="?", default="Compress-21")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.measure == "demo":
            demo(Path(scratch), args.bug, args.rounds)
        else:
            scale(Path(scratch))
