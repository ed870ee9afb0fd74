"""Code that hangs, exits, floods or pollutes: as a patch, and as the bug."""

import subprocess
import sys

import psutil
import pytest

from pracrepair.testing.jvm.runner import Limits
from tests.support.build_tools import jdk_home, put_on_path
from tests.support.judging import java_files, open_court, statuses
from tests.support.processes import ends
from tests.support.projects import maven_project
from tests.support.running import baseline_of, run_in_new_jvm
from tests.support.tracing import observed

pytestmark = pytest.mark.jvm

IMPORTS = ["org.junit.*", "static org.junit.Assert.*"]
MAIN = {
    "Job": """import java.io.*; import java.util.*; import java.util.concurrent.*;
    public class Job {
        static int runs;
        static int step() { return 1; }
        static int answer() throws Exception {
            /* here */
            return Walk.to(40) + ++runs;
        }
    }""",
    "Walk": "class Walk { static int to(int end) { int at = 0; while (at != end) at += Job.step(); return at; } }",
}
TESTS = {
    "JobTest": """public class JobTest {
        @Test public void answers() throws Exception {
            assertNull(System.getProperty("left"));
            assertNotEquals("xx", java.util.Locale.getDefault().getLanguage());
            assertNotEquals("Pacific/Apia", java.util.TimeZone.getDefault().getID());
            assertFalse(System.out.checkError());
            assertEquals(42, Job.answer());
        }
    }""",
    "OtherTest": "public class OtherTest { @Test public void steps() { assertEquals(1, Job.step()); } }",
}
RIGHT = ("to(40)", "to(41)")


def job_project(folder):
    return maven_project(folder, java_files(IMPORTS, MAIN, TESTS), release=8)


@pytest.fixture(scope="module")
def court(tmp_path_factory):
    with open_court(job_project(tmp_path_factory.mktemp("job"))) as court:
        yield court


@pytest.fixture(scope="module")
def validator(court):
    return court.validator("JobTest#answers")


def judge_then_recover(court, validator, *replacements):
    """The verdict, and how many JVMs it cost. The right patch must pass straight after."""
    validator.check()
    before = court.service.replaced
    verdict = validator.judge(court.patch("Job", *replacements), tight_limits=True)
    cost = court.service.replaced - before
    assert validator.judge(court.patch("Job", *RIGHT)).outcome == "plausible"
    return verdict, cost


@pytest.mark.parametrize(
    ("replacements", "place"),
    [
        (("/* here */", "while (runs == 0) {}"), "Job.answer"),
        (("return 1", "return 0"), "Walk.to"),
        (("/* here */", "while (runs == 0) try { while (runs == 0) {} } catch (Throwable t) {}"), "Job.answer"),
        (("/* here */", "java.util.stream.Stream.generate(() -> 1).forEach(i -> {});"), ""),
    ],
)
def test_an_endless_loop_is_cut_short_and_costs_no_jvm(court, validator, replacements, place):
    verdict, cost = judge_then_recover(court, validator, *replacements)
    assert (verdict.outcome, verdict.failures[0].status, cost) == ("runtime", "timeout", 0)
    assert place in verdict.diagnostics


def test_a_deadlock_shows_both_threads_and_costs_a_jvm(court, validator):
    deadlock = """Object a = new Object(), b = new Object(); Phaser both = new Phaser(2);
        new Thread(() -> { synchronized (b) { both.arriveAndAwaitAdvance(); synchronized (a) {} } }, "rival").start();
        synchronized (a) { both.arriveAndAwaitAdvance(); synchronized (b) {} }"""
    verdict, cost = judge_then_recover(court, validator, "/* here */", deadlock)
    assert (verdict.failures[0].status, cost) == ("timeout", 1)
    assert "caused by thread rival, BLOCKED" in verdict.diagnostics


@pytest.mark.parametrize("ending", ["System.exit(0);", "Runtime.getRuntime().halt(0);"])
def test_a_patch_that_ends_the_jvm_with_status_zero_has_not_passed(court, validator, ending):
    verdict, cost = judge_then_recover(court, validator, "/* here */", ending, *RIGHT)
    assert (verdict.outcome, cost) == ("runtime", 1)
    assert verdict.diagnostics.startswith("p.JobTest#answers ended the JVM")


def test_running_out_of_memory_costs_a_jvm(court, validator):
    verdict, cost = judge_then_recover(court, validator, "/* here */", "runs += new long[1 << 28].length;")
    assert (verdict.outcome, verdict.failures[0].exception, cost) == ("runtime", "java.lang.OutOfMemoryError", 1)


def test_a_leaked_pool_costs_a_jvm(court, validator):
    verdict, cost = judge_then_recover(
        court, validator, "/* here */", "Executors.newFixedThreadPool(1).execute(() -> {});"
    )
    assert (verdict.outcome, cost) == ("remaining", 1)


def test_what_one_patch_leaves_in_the_jvm_does_not_reach_the_next(court, validator):
    pollution = """System.setProperty("left", "x"); Locale.setDefault(new Locale("xx")); runs = 7;
        TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Apia")); System.out.close(); System.out.println();"""
    verdict, cost = judge_then_recover(court, validator, "/* here */", pollution)
    assert (verdict.outcome, cost) == ("remaining", 0)


def test_reading_standard_input_meets_its_end(court, validator):
    patch = court.patch("Job", "++runs", "1 - System.in.read()")
    assert validator.judge(patch).outcome == "plausible"


def test_a_flood_of_raw_bytes_disturbs_nothing(court, validator):
    flood = """byte[] junk = new byte[1 << 20]; Arrays.fill(junk, (byte) 0xC3);
        OutputStream raw = new FileOutputStream(FileDescriptor.out);
        for (int i = 0; i < 500; i++) raw.write(junk);
        System.err.write(junk); System.out.close();"""
    patch = court.patch("Job", "/* here */", flood, *RIGHT)
    assert validator.judge(patch, targets_only=True).outcome == "plausible"
    report = run_in_new_jvm(court.project, ["p.JobTest"], compilation=court.service.compile(patch))
    assert statuses(report) == [("JobTest#answers", "passed")]


def test_a_huge_message_with_a_lone_surrogate_is_cut(court, validator):
    throw = "if (runs == 0) throw new Error(\"\\ud800\" + new String(new char[9000000]).replace((char) 0, 'x'));"
    verdict = validator.judge(court.patch("Job", "/* here */", throw))
    assert len(verdict.diagnostics) < 1000
    assert len(verdict.model_dump_json().encode()) < 20_000


@pytest.mark.parametrize(
    ("statement", "status"),
    [("System.exit(0);", "crashed"), ("Runtime.getRuntime().halt(0);", "crashed"), ("Thread.sleep(99999);", "timeout")],
)
def test_a_new_jvm_names_the_test_that_ended_it_and_another_runs_the_rest(court, statement, status):
    overlay = court.service.compile(court.patch("Job", "/* here */", statement))
    report = run_in_new_jvm(court.project, ["p.JobTest", "p.OtherTest"], compilation=overlay, test_timeout=3)
    assert statuses(report) == [("JobTest#answers", status), ("OtherTest#steps", "passed")]
    assert "halt" in statement or "p.Job.answer(Job.java:7)" in report.failures[0].stack


def test_two_hundred_runs_in_one_jvm_each_start_clean(court, validator):
    validator.check()
    before = court.service.replaced
    patches = [court.service.compile(court.patch("Job", "to(40)", f"to({end})")) for end in (39, 41)]
    seen = [court.service.judge(["p.JobTest"], patches[run % 2], Limits()).results[0].status for run in range(200)]
    cold = [run_in_new_jvm(court.project, ["p.JobTest"], compilation=patch).results[0].status for patch in patches]
    assert seen == cold * 100 == ["failed", "passed"] * 100
    assert court.service.replaced == before


@pytest.mark.slow
@pytest.mark.parametrize("bug", ["System.exit(0);", "Runtime.getRuntime().halt(0);", "while (runs == 0) {}"])
def test_a_bug_that_ends_or_hangs_the_jvm_can_be_mended(tmp_path, bug):
    main = MAIN | {"Job": MAIN["Job"].replace("/* here */", bug).replace(*RIGHT)}
    folder = maven_project(tmp_path, java_files(IMPORTS, main, TESTS), release=8)
    with open_court(folder, test_timeout=3) as court:
        [failure] = baseline_of(court.project).failures
        validator = court.validator(failure.id.removeprefix("p."))
        assert validator.judge(court.patch("Job", "++runs", "1"), tight_limits=True).outcome == "runtime"
        assert validator.judge(court.patch("Job", bug, "")).outcome == "plausible"
        assert validator.is_fast()


_PARENT = """
import sys
from pathlib import Path
from pracrepair.system import process
from pracrepair.testing.jvm.runner import Limits
from tests.support.judging import open_court

process._tell_reaper = lambda line: None  # The JVMs must notice by themselves.
with open_court(Path(sys.argv[1]), writable=(sys.argv[2],)) as court:
    spin = f'new File("{sys.argv[2]}").mkdir(); while (runs == 0) continue;'
    patch = court.service.compile(court.patch("Job", "/* here */", spin))
    court.service.judge(["p.JobTest"], patch, Limits())
"""


def test_no_jvm_survives_its_killed_parent(court, tmp_path, pytestconfig):
    running = tmp_path / "running"
    command = [sys.executable, "-c", _PARENT, court.project.origin, running.as_posix()]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath) as parent:
        while not running.exists():
            with pytest.raises(subprocess.TimeoutExpired):
                parent.wait(0.1)
        jvms = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(jvms) == 2
    assert ends(*jvms, seconds=5)


@pytest.mark.slow
@pytest.mark.parametrize("version", [8, 25])
def test_verdicts_are_the_same_on_the_oldest_and_newest_jdk(tmp_path, monkeypatch, version):
    monkeypatch.setenv("JAVA_HOME", str(jdk_home(version)))
    with open_court(job_project(tmp_path)) as court:
        validator = court.validator("JobTest#answers")
        for old, new, outcome, cost in [
            ("++runs", "nothing", "compilation", 0),
            ("return 1", "return 0", "runtime", 0),
            ("/* here */", "System.exit(0);", "runtime", 1),
        ]:
            verdict, spent = judge_then_recover(court, validator, old, new)
            assert (verdict.outcome, spent) == (outcome, cost)
        assert validator.is_fast()
        assert observed(court.project, court.service, "p.JobTest#answers", "Job#answer") == ([8], [8])
        long_path = (
            *(tmp_path / f"é {number:0100}" for number in range(2000)),
            *court.project.layout.modules[0].tests.class_path,
        )
        module = court.project.layout.modules[0]
        module = module.model_copy(update={"tests": module.tests.model_copy(update={"class_path": long_path})})
        court.project.layout = court.project.layout.model_copy(update={"modules": (module,)})
        assert statuses(run_in_new_jvm(court.project, ["p.OtherTest"])) == [("OtherTest#steps", "passed")]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_confined_jvms_judge_without_a_network(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "bubblewrap")
    with open_court(job_project(tmp_path / "project"), confine=True) as court:
        validator = court.validator("JobTest#answers")
        write = f'new File("{(tmp_path / "outside").as_posix()}").mkdir(); System.exit(0);'
        assert judge_then_recover(court, validator, "/* here */", write)[0].outcome == "runtime"
        assert validator.is_fast()
        assert observed(court.project, court.service, "p.JobTest#answers", "Job#answer") == ([8], [8])
    assert not (tmp_path / "outside").exists()
