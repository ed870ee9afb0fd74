"""Patched code is kept from the user's files by default, with whatever the system offers."""

import tempfile
from contextlib import contextmanager

import pytest

from pracrepair.instrumentation.jvm.fresh_jvm import run_fresh
from pracrepair.instrumentation.jvm.runner import Limits
from pracrepair.project.copy import confinement, landlock
from tests.support.build_tools import jdk_home, put_on_path
from tests.support.judging import java_files, open_court
from tests.support.projects import maven_project, write_files

pytestmark = pytest.mark.jvm

JOB = """import java.io.*; import java.nio.file.*; import java.nio.file.attribute.*;
public class Job {
  public static int run(File theirs) throws Exception {
    File thesis = new File(theirs, "thesis.txt");
    Path path = thesis.toPath();
    return 1;
  }
}"""
JOB_TEST = """public class JobTest {
  @Test public void runs() throws Exception {
    java.io.File theirs = new java.io.File(System.getenv("THEIRS"));
    SET_UP
    assertEquals(2, Job.run(theirs));
  }
}"""
IMPORTS = ["org.junit.*", "static org.junit.Assert.*", "java.io.*", "java.nio.file.*"]

DEEDS = [
    "thesis.delete()",
    "thesis.deleteOnExit()",
    "thesis.setReadOnly()",
    "thesis.setLastModified(0)",
    'thesis.renameTo(new File("taken"))',
    'new File(theirs, "new").mkdirs()',
    'new File(theirs, "new").createNewFile()',
    'File.createTempFile("new", "", theirs)',
    "new FileWriter(thesis).close()",
    'new RandomAccessFile(thesis, "rw").setLength(0)',
    "Files.delete(path)",
    "Files.write(path, new byte[0])",
    "Files.newByteChannel(path, StandardOpenOption.DELETE_ON_CLOSE).close()",
    "java.nio.channels.FileChannel.open(path, StandardOpenOption.WRITE).truncate(0)",
    'Files.copy(Paths.get("pom.xml"), path, StandardCopyOption.REPLACE_EXISTING)',
    'Files.move(path, Paths.get("taken"))',
    'Files.createDirectories(path.resolveSibling("a/b"))',
    'Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("---------"))',
    "Files.setLastModifiedTime(path, FileTime.fromMillis(0))",
    'Files.write(Files.createSymbolicLink(Paths.get("link"), path), new byte[0])',
    'Files.write(Files.createLink(Paths.get("link"), path), new byte[0])',
    "((SecureDirectoryStream<Path>) Files.newDirectoryStream(path.getParent())).deleteFile(path.getFileName())",
    'assert new ProcessBuilder("rm", thesis.getPath()).start().waitFor() == 0',
]


def state_of(folder):
    return {path: (path.stat().st_mode, path.stat().st_mtime_ns, path.read_bytes()) for path in folder.iterdir()}


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def choose_system(monkeypatch, system):
    if system == "landlock" and not landlock.available():
        pytest.skip("this kernel has no Landlock")
    if system != "landlock":
        monkeypatch.setattr(landlock, "available", lambda: False)
    if system == "bubblewrap":
        put_on_path(monkeypatch, "bubblewrap")
    if system == "guard":
        monkeypatch.setattr(confinement, "bubblewrap_works", lambda: False)


@contextmanager
def court_beside_their_files(folder, monkeypatch, set_up="", pom=None, **options):
    theirs = write_files(folder / "theirs", {"thesis.txt": "precious"})
    monkeypatch.setenv("THEIRS", str(theirs))
    files = java_files(IMPORTS, {"Job": JOB}, {"JobTest": JOB_TEST.replace("SET_UP", set_up)})
    with open_court(maven_project(folder / "shop", files, **(pom or {})), **options) as court:
        yield court, theirs


def doing(court, deed):
    return court.patch("Job", "return 1;", f"{deed}; return 2;")


@pytest.mark.parametrize(
    ("system", "java"),
    [
        ("landlock", 17),
        ("guard", 17),
        pytest.param("bubblewrap", 17, marks=pytest.mark.slow),
        pytest.param("guard", 8, marks=pytest.mark.slow),
        pytest.param("guard", 25, marks=pytest.mark.slow),
    ],
)
def test_no_way_of_changing_a_file_outside_the_copy_is_open_to_a_patch(tmp_path, monkeypatch, system, java):
    choose_system(monkeypatch, system)
    if java != 17:
        monkeypatch.setenv("JAVA_HOME", str(jdk_home(java)))
    with court_beside_their_files(tmp_path, monkeypatch, pom={"release": min(java, 17)}) as (court, theirs):
        before, validator = state_of(theirs), court.validator("JobTest#runs")
        outcomes = {deed: validator.judge(doing(court, deed)).outcome for deed in DEEDS}
        assert {deed for deed, outcome in outcomes.items() if outcome not in ("runtime", "remaining")} == set()

        own = 'new File("own").mkdir(); File.createTempFile("own", "").delete(); new FileWriter("/dev/null").close()'
        assert validator.judge(doing(court, own)).outcome == "plausible"

        overlay = court.worker.compile(doing(court, "thesis.delete()")).classes
        [traced] = run_fresh(court.project, ["p.JobTest"], overlay=overlay).results
        assert f"does not let patched code delete {theirs / 'thesis.txt'}" in traced.message

        swallowed = validator.confirm(doing(court, "try { thesis.delete(); } catch (RuntimeException ignored) {}"))
        assert swallowed.outcome == "runtime"
        assert f"try to delete {theirs / 'thesis.txt'}" in swallowed.diagnostics
    assert state_of(theirs) == before


@pytest.mark.slow
def test_tests_may_go_on_writing_where_they_do_unpatched_and_where_the_user_says(tmp_path, monkeypatch):
    set_up = """Files.write(new File(theirs, "report.txt").toPath(), new byte[1]);
        assertTrue(File.createTempFile("scratch", "", theirs).delete());"""
    later = tmp_path / "later"
    with court_beside_their_files(tmp_path, monkeypatch, set_up, writable=(str(later),)) as (court, theirs):
        validator = court.validator("JobTest#runs")
        right = doing(court, f'Files.createDirectories(Paths.get("{later}/logs"))')
        assert (validator.judge(right).outcome, validator.is_fast) == ("plausible", True)
        assert validator.confirm(right).outcome == "plausible"
        for deed in ("thesis.delete()", 'new ProcessBuilder("rm", thesis.getPath()).start().waitFor()'):
            assert validator.judge(doing(court, deed)).outcome == "runtime"
    assert names_in(theirs) == ["report.txt", "thesis.txt"]
    assert (later / "logs").is_dir()


@pytest.mark.slow
def test_a_test_whose_program_writes_elsewhere_is_repaired_under_the_guard_alone(tmp_path, monkeypatch, caplog):
    choose_system(monkeypatch, "landlock")
    set_up = 'assertEquals(0, new ProcessBuilder("cp", "pom.xml", theirs + "/copy").start().waitFor());'
    with court_beside_their_files(tmp_path, monkeypatch, set_up) as (court, theirs):
        validator = court.validator("JobTest#runs")
        assert validator.judge(doing(court, "")).outcome == "plausible"
        assert "only the guard in the test JVM protects" in caplog.text
        assert validator.judge(doing(court, "thesis.delete()")).outcome == "runtime"
    assert (theirs / "thesis.txt").exists()


@pytest.mark.slow
def test_another_test_that_the_sandbox_hinders_still_guards_the_patch(tmp_path, monkeypatch):
    choose_system(monkeypatch, "landlock")
    main = {"Sum": "public class Sum { static int of(int a, int b) { return a * b; } }"}
    test = f"""public class SumTest {{
      @Test public void adds() {{ assertEquals(5, Sum.of(2, 3)); }}
      @Test public void copies() throws Exception {{
        assertEquals(0, new ProcessBuilder("cp", "pom.xml", "{tmp_path}/copy").start().waitFor());
        assertEquals(4, Sum.of(2, 2));
      }} }}"""
    with open_court(maven_project(tmp_path / "shop", java_files(IMPORTS, main, {"SumTest": test}))) as court:
        validator = court.validator("SumTest#adds")
        assert validator.confirm(court.patch("Sum", "a * b", "5")).outcome == "regression"
        assert validator.confirm(court.patch("Sum", "a * b", "a + b")).outcome == "plausible"


@pytest.mark.slow
def test_mocks_of_final_classes_work_in_the_sandbox(tmp_path, monkeypatch):
    choose_system(monkeypatch, "landlock")
    set_up = "assertFalse(org.mockito.Mockito.mock(File.class).delete());"
    pom = {"dependencies": ["org.mockito:mockito-core:5.14.2"]}
    with court_beside_their_files(tmp_path, monkeypatch, set_up, pom) as (court, _):
        validator = court.validator("JobTest#runs")
        assert validator.judge(doing(court, "")).outcome == "plausible"
        assert validator.judge(doing(court, "thesis.delete()")).outcome == "runtime"
        assert validator.confirm(doing(court, "")).outcome == "plausible"
        assert court.project.protection.uses_sandbox


def test_without_protection_a_patch_writes_anywhere(tmp_path, monkeypatch):
    with court_beside_their_files(tmp_path, monkeypatch, protect=False) as (court, theirs):
        court.worker.run(["p.JobTest"], court.worker.compile(doing(court, "thesis.delete()")), Limits())
    assert names_in(theirs) == []


def test_temporary_files_go_with_the_run_that_made_them(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(write_files(tmp_path / "tmp", {"theirs": ""})))
    set_up = 'Files.createFile(Paths.get(System.getProperty("java.io.tmpdir"), "only-once"));'
    with court_beside_their_files(tmp_path, monkeypatch, set_up) as (court, _):
        validator = court.validator("JobTest#runs")
        assert [validator.judge(doing(court, "")).outcome for _ in range(2)] == ["plausible"] * 2
    assert names_in(tmp_path / "tmp") == ["theirs"]
