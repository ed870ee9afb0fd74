import subprocess
import sys
from pathlib import Path

import pytest

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.eval.released import developers_fix, make_project, passes_further_tests, released_bug, released_bugs
from pracrepair.eval.released.assembly import main_sources
from pracrepair.eval.released.junit import failing_tests
from pracrepair.eval.released.manifest import verify
from tests.support.command import pracrepair

PROOF = Path(__file__).parents[2] / "benchmarks" / "prove_bugs.py"
BUG = released_bug("Cli-11")
FORMATTER = "src/main/java/org/apache/commons/cli/HelpFormatter.java"


def with_condition(condition):
    source = main_sources(BUG, BUG.buggy)[FORMATTER]
    return {FORMATTER: source.replace(b"option.hasArg() && (option.getArgName() != null)", condition.encode())}


def test_every_bug_has_further_tests_and_one_source_for_its_triggering_test():
    bugs = released_bugs()
    assert len(bugs) == 29
    for bug in bugs:
        assert bug.further_tests.is_file()
        written = list(bug.further_tests.parent.glob("*.java")) != [bug.further_tests]
        assert written != bool(bug.borrowed.files or bug.borrowed.members), bug.id
    assert sum(bool(bug.borrowed.files or bug.borrowed.members) for bug in bugs) == 14


@pytest.mark.jvm
def test_the_project_has_the_buggy_release_and_neither_the_fix_nor_the_further_tests(tmp_path):
    made = pracrepair("cli-11", tmp_path / "a b", entry=("-m", "pracrepair.eval.released"))
    assert made.text.split() == list(BUG.triggering_tests)
    project = tmp_path / "a b"
    assert [file.name for file in (project / "src/test").rglob("*.java")] == ["HelpFormatterTest.java"]
    assert (project / FORMATTER).read_bytes() == main_sources(BUG, "1.1")[FORMATTER] != developers_fix(BUG)[FORMATTER]
    assert not list(project.rglob("*.class"))


def test_a_folder_in_use_and_an_unknown_bug_are_refused(tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(UsageError, match="not an empty folder"):
        make_project(BUG, tmp_path)
    with pytest.raises(UsageError, match="Choose from Cli-11"):
        released_bug("Cli-0")


def test_a_jar_with_another_checksum_is_refused(tmp_path):
    (tmp_path / "a.jar").write_bytes(b"cut short")
    with pytest.raises(EnvironmentFault, match="checksum"):
        verify(tmp_path / "a.jar", "0" * 64)


@pytest.mark.jvm
def test_further_tests_accept_another_right_patch_and_reject_an_overfitted_one():
    assert passes_further_tests(BUG, with_condition("option.hasArgName() && option.hasArg()"))
    failures = failing_tests(BUG, changes=with_condition("option.hasArg() && !required"))
    assert "org.apache.commons.cli.FurtherTest#aRealNameIsShownWhetherOrNotTheOptionIsRequired" in failures


@pytest.mark.jvm
def test_a_patch_that_does_not_compile_or_that_exits_passes_nothing():
    assert list(failing_tests(BUG, changes=with_condition("?"))) == ["compilation"]
    exits = "java.util.stream.IntStream.of(0).peek(System::exit).sum() > 0"
    assert list(failing_tests(BUG, changes=with_condition(exits))) == ["runtime"]


@pytest.mark.jvm
@pytest.mark.slow
def test_bugs_with_written_transplanted_and_whole_tests_are_proven():
    command = [sys.executable, PROOF, "--maven", "Cli-11", "Cli-33", "Compress-19"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
    assert done.stdout.endswith("3 of 3 proven\n"), done.stdout + done.stderr
