"""Download a real library release, repair its real bug, and compare the patch with the library's own fix.

With no key, fix patterns are searched, and `--guess` offers what they find; with OPENAI_API_KEY, a model is asked.
`--replay` feeds a model's recorded replies to the real tools, which shows the debugging without a key. Other arguments
go to `pracrepair fix`.
"""

import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from pracrepair.cli.main import main
from pracrepair.cli.output import show
from pracrepair.errors import PracRepairError
from pracrepair.eval.released import ReleasedBug, developers_fix, make_project, passes_further_tests, released_bug
from pracrepair.report import screen
from pracrepair.report.screen import Entry, Style
from pracrepair.values.records import Changes

RECORDED_RUN = [
    *("--replay", str(Path(__file__).with_name("compress-21.replies.jsonl"))),
    *("--test", "SevenZOutputFileTest#testSevenEmptyFiles", "--at", "SevenZOutputFile#writeBits"),
]
SEVEN_Z = "archivers.sevenz.SevenZOutputFileTest"
# These fail with the library's own fix too. Java 14 dropped Pack200, which the first three use.
RED_CLASSES = ("Pack200TestCase", "Pack200UtilsTest", "DetectCompressorTestCase", "SevenZTestCase")
RED_TESTS = (
    "archivers.zip.X5455_ExtendedTimestampTest#testSampleFile",  # Java's reading of dates past 2038 has changed.
    "archivers.tar.TarArchiveOutputStreamTest#testCount",  # These two fail in a folder with a long path.
    "archivers.tar.TarArchiveOutputStreamTest#testPadsOutputToFullBlockLength",
    f"{SEVEN_Z}#testDirectoriesAndEmptyFiles",  # These and SevenZTestCase meet another bug, in closing an XZ stream.
    *(f"{SEVEN_Z}#test{number}FilesSomeNotEmpty" for number in ("Six", "Seven", "Eight", "Nine", "TwentyNine")),
)


def the_bug() -> ReleasedBug:
    """Returns Compress-21 without the tests that fail for other reasons, so that its fix makes the build green."""
    bug = released_bug("Compress-21")
    omitted = {
        "omitted_files": tuple(f"*/{name}.java" for name in RED_CLASSES),
        "omitted_tests": tuple(f"org.apache.commons.compress.{test}" for test in RED_TESTS),
    }
    return bug.model_copy(update={"release": bug.release.model_copy(update=omitted)})


def comparison(bug: ReleasedBug, before: Changes, after: Changes) -> list[Entry]:
    """Shows the lines of the library's own fix, and whether the patch passes the tests that hold that fix."""
    [(path, fixed)] = developers_fix(bug).items()
    old, new = ([line.strip() for line in data.decode("latin-1").splitlines()] for data in (before[path], fixed))
    lines = "  ".join(f"`{line[2:]}`" for line in difflib.ndiff(old, new) if line.startswith("+ "))
    agrees = passes_further_tests(bug, {name: data for name, data in after.items() if data != before.get(name)})
    verdict = f"This patch {'also passes' if agrees else 'FAILS'} the tests of that fix which the repair never saw."
    return [Entry("Real fix", f"Release {bug.fixed} has {lines}"), Entry("Real fix", verdict)]


def build() -> tuple[bool, Entry]:
    done = subprocess.run(["mvn", "-B", "test"], capture_output=True, text=True, check=False)
    summary = [*re.findall(r"Tests run: .*", done.stdout)[-1:], *re.findall(r"BUILD \w+", done.stdout)]
    return done.returncode == 0, Entry("mvn test", ". ".join(summary), Style.BAD if done.returncode else Style.GOOD)


def sources() -> Changes:
    return {path.as_posix(): path.read_bytes() for path in Path("src/main/java").rglob("*.java")}


def demo(arguments: list[str]) -> int:
    bug = the_bug()
    print("commons-compress 1.6 writes some 7z archives that it cannot read back.", file=sys.stderr)
    print("Tests that fail even with the library's own fix are left out.", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="demo-") as folder:
        os.chdir(make_project(bug, Path(folder, "commons-compress")))
        before = sources()
        show([screen.heading(f"$ pracrepair fix {' '.join(arguments)}")], sys.stderr)
        if code := main(["fix", *arguments]):
            return code
        is_green, result = build()
        show([*comparison(bug, before, sources()), result], sys.stderr)
    return 0 if is_green else 1


if __name__ == "__main__":
    chosen = RECORDED_RUN if "--replay" in sys.argv else ["--guess"]
    try:
        sys.exit(demo([*chosen, "--apply", *(word for word in sys.argv[1:] if word != "--replay")]))
    except PracRepairError as error:
        sys.exit(str(error))
