"""Patched code is kept from the user's files by default, with whatever the system offers."""

import tempfile
from contextlib import contextmanager

import pytest

from pracrepair.errors import CannotProtect
from pracrepair.project.copy import confinement, landlock
from pracrepair.project.copy.overlay import Overlay
from pracrepair.project.project import BuildOptions, Project
from pracrepair.testing.jvm.runner import Limits
from tests.support.build_tools import jdk_home, put_on_path
from tests.support.command import snapshot
from tests.support.judging import java_files, open_court, open_plain_court
from tests.support.projects import maven_project, plain_project, write_files
from tests.support.running import baseline_of, run_in_new_jvm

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

        overlay = court.service.compile(doing(court, "thesis.delete()"))
        [traced] = run_in_new_jvm(court.project, ["p.JobTest"], compilation=overlay).results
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
        assert (validator.judge(right).outcome, validator.is_fast()) == ("plausible", True)
        assert validator.confirm(right).outcome == "plausible"
        for deed in ("thesis.delete()", 'new ProcessBuilder("rm", thesis.getPath()).start().waitFor()'):
            assert validator.judge(doing(court, deed)).outcome == "runtime"
    assert names_in(theirs) == ["report.txt", "thesis.txt"]
    assert (later / "logs").is_dir()


USES_THEIR_FILES = """Path rows = new File(theirs, "rows.csv").toPath();
    Files.write(rows, "test\\n".getBytes(), StandardOpenOption.APPEND);
    File draft = File.createTempFile("draft", "", theirs);
    assertEquals(theirs, draft.getParentFile());
    try (Writer writer = new FileWriter(draft)) { writer.write(Files.readAllLines(rows).get(0) + "\\n"); }
    Files.move(draft.toPath(), rows, StandardCopyOption.REPLACE_EXISTING);
    try (BufferedReader reader = new BufferedReader(new FileReader(rows.toFile()))) {
      assertEquals("alice", reader.readLine());
    }
    File logs = new File(theirs, "logs");
    assertTrue(new File(logs, "old").mkdirs());
    assertTrue(new File(logs, "old").renameTo(new File(logs, "new")));
    assertArrayEquals(new String[] {"new"}, logs.list());
    assertEquals(3, theirs.listFiles().length);
    assertEquals(5, Files.walk(theirs.toPath()).count());
    assertEquals(logs.toPath(), logs.toPath().toRealPath());
    Files.delete(logs.toPath().resolve("new"));
    assertTrue(logs.delete() && !logs.exists());
    assertEquals(2, theirs.list().length);
    assertEquals(2, Files.list(theirs.toPath()).count());"""
HARM_TO_ROWS = [
    "assert rows.delete() && !rows.exists() && theirs.list().length == 1",
    "new FileWriter(rows).close(); assert rows.length() == 0",
    'new RandomAccessFile(rows, "rw").setLength(1); assert Files.size(rows.toPath()) == 1',
    "Files.write(rows.toPath(), new byte[3]); assert rows.length() == 3",
    'Files.move(rows.toPath(), Paths.get("taken")); assert Files.notExists(rows.toPath())',
    'Files.write(Files.createSymbolicLink(Paths.get("link"), rows.toPath()), new byte[0]); assert rows.length() == 0',
    "rows.setReadOnly(); rows.setLastModified(0); rows.deleteOnExit()",
    "((SecureDirectoryStream<Path>) Files.newDirectoryStream(theirs.toPath())).deleteFile(Paths.get(rows.getName()))",
]


@pytest.mark.parametrize(
    ("system", "java"),
    [
        ("guard", 17),
        pytest.param("landlock", 17, marks=pytest.mark.slow),
        pytest.param("bubblewrap", 17, marks=pytest.mark.slow),
        pytest.param("guard", 8, marks=pytest.mark.slow),
        pytest.param("guard", 25, marks=pytest.mark.slow),
    ],
)
def test_each_patch_gets_its_own_copy_of_the_files_that_the_tests_write(tmp_path, monkeypatch, system, java):
    choose_system(monkeypatch, system)
    if java != 17:
        monkeypatch.setenv("JAVA_HOME", str(jdk_home(java)))
    theirs = write_files(tmp_path / "theirs", {"thesis.txt": "precious", "rows.csv": "alice\n"})
    monkeypatch.setenv("THEIRS", str(theirs))
    files = java_files(IMPORTS, {"Job": JOB}, {"JobTest": JOB_TEST.replace("SET_UP", USES_THEIR_FILES)})
    with open_plain_court(plain_project(tmp_path / "shop", files)) as court:
        before, validator = state_of(theirs), court.validator("JobTest#runs")
        for harm in HARM_TO_ROWS:
            patch = doing(court, f'File rows = new File(theirs, "rows.csv"); {harm}')
            verdict = validator.judge(patch)
            assert (harm, verdict.diagnostics, verdict.outcome) == (harm, "", "plausible")
            assert state_of(theirs) == before
        assert validator.is_fast()
        assert validator.confirm(patch).outcome == "plausible"
    assert state_of(theirs) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("system", "library", "url"),
    [
        ("landlock", "org.xerial:sqlite-jdbc:3.41.2.2", "jdbc:sqlite:%s/shop.db?journal_mode=WAL"),
        ("guard", "org.xerial:sqlite-jdbc:3.41.2.2", "jdbc:sqlite:file:%s/shop.db"),
        ("landlock", "com.h2database:h2:2.2.224", "jdbc:h2:%s/shop"),
    ],
)
def test_a_database_in_a_file_keeps_its_rows(tmp_path, monkeypatch, system, library, url):
    choose_system(monkeypatch, system)
    theirs = write_files(tmp_path / "theirs", {"thesis.txt": "precious"})
    purge = """public class Job { static int purge(java.sql.Statement sql) throws Exception {
      return sql.executeUpdate("delete from visits where days > 30"); } }"""
    test = f"""public class JobTest {{ @Test public void purges() throws Exception {{
      Class.forName("{"org.h2.Driver" if "h2" in library else "org.sqlite.JDBC"}");
      try (java.sql.Connection db = java.sql.DriverManager.getConnection("{url % theirs}")) {{
        java.sql.Statement sql = db.createStatement();
        sql.execute("create table if not exists visits as select 1 as days");
        sql.execute("delete from visits where days = 30");
        sql.execute("insert into visits values (30)");
        assertEquals(1, Job.purge(sql));
        assertTrue(sql.executeQuery("select * from visits").next());
      }} }} }}"""
    project = plain_project(tmp_path / "shop", java_files(IMPORTS, {"Job": purge}, {"JobTest": test}), library)
    with open_plain_court(project) as court:
        before, validator = snapshot(theirs), court.validator("JobTest#purges")
        assert validator.judge(court.patch("Job", "> 30", "> 0")).outcome == "remaining"
        assert validator.judge(court.patch("Job", "> 30", ">= 30")).outcome == "plausible"
        assert validator.confirm(court.patch("Job", "> 30", "> 0")).outcome == "remaining"
    assert len(before) > 1
    assert snapshot(theirs) == before


@pytest.mark.slow
def test_a_target_whose_program_writes_elsewhere_stops_the_run_until_the_place_is_listed(tmp_path, monkeypatch):
    choose_system(monkeypatch, "landlock")
    set_up = 'assertEquals(0, new ProcessBuilder("cp", "pom.xml", theirs + "/copy").start().waitFor());'
    with (
        court_beside_their_files(tmp_path, monkeypatch, set_up) as (court, theirs),
        pytest.raises(CannotProtect, match=r"(?s)p.JobTest#runs does not run as usual.*but was:<1>.*`writable`"),
    ):
        court.validator("JobTest#runs").judge(doing(court, ""))
    with court_beside_their_files(tmp_path, monkeypatch, set_up, writable=(str(theirs / "copy"),)) as (court, _):
        assert court.validator("JobTest#runs").judge(doing(court, "")).outcome == "plausible"


@pytest.mark.slow
def test_another_test_that_the_sandbox_hinders_stops_the_run_too(tmp_path, monkeypatch):
    choose_system(monkeypatch, "landlock")
    main = {"Sum": "public class Sum { static int of(int a, int b) { return a * b; } }"}
    test = f"""public class SumTest {{
      @Test public void adds() {{ assertEquals(5, Sum.of(2, 3)); }}
      @Test public void copies() throws Exception {{
        assertEquals(0, new ProcessBuilder("cp", "src/main/java/p/Sum.java", "{tmp_path}/copy").start().waitFor());
        assertEquals(4, Sum.of(2, 2));
      }} }}"""
    with (
        open_plain_court(plain_project(tmp_path / "shop", java_files(IMPORTS, main, {"SumTest": test}))) as court,
        pytest.raises(CannotProtect, match=r"p\.SumTest#copies does not run as usual"),
    ):
        court.validator("SumTest#adds").confirm(court.patch("Sum", "a * b", "5"))


@pytest.mark.slow
def test_a_build_that_forks_no_jvm_for_its_tests_is_guarded_too(tmp_path, monkeypatch):
    choose_system(monkeypatch, "guard")
    monkeypatch.setenv("MAVEN_OPTS", "-Dcolour=green")
    set_up = 'Assume.assumeTrue(System.getProperty("colour").equals("green"));'
    pom = {"surefire": "<forkCount>0</forkCount>"}
    with court_beside_their_files(tmp_path, monkeypatch, set_up, pom) as (court, theirs):
        built = court.project.build_and_test(doing(court, "thesis.delete()"))
        assert built.refused == (f"delete {theirs / 'thesis.txt'}",)
    assert names_in(theirs) == ["thesis.txt"]


@pytest.mark.slow
def test_the_first_build_of_a_models_code_has_the_sandbox(tmp_path, monkeypatch):
    choose_system(monkeypatch, "landlock")
    theirs = write_files(tmp_path / "theirs", {"thesis.txt": "precious"})
    monkeypatch.setenv("THEIRS", str(theirs))
    removes = 'assertEquals(1, new ProcessBuilder("rm", theirs + "/thesis.txt").start().waitFor()); if (true) return;'
    [(path, test)] = java_files(IMPORTS, {}, {"JobTest": JOB_TEST.replace("SET_UP", removes)}).items()
    folder = maven_project(tmp_path / "shop", java_files(IMPORTS, {"Job": JOB}, {}))
    with Project(folder, BuildOptions()) as project:
        project.lay_over(Overlay({path: write_files(tmp_path, {"written": test}) / "written"}, is_untried=True))
        project.rebuild(with_tests=True)
        assert set(baseline_of(project).passing) == {"p.JobTest#runs"}
    assert names_in(theirs) == ["thesis.txt"]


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
        court.service.judge(["p.JobTest"], court.service.compile(doing(court, "thesis.delete()")), Limits())
    assert names_in(theirs) == []


def test_temporary_files_go_with_the_run_that_made_them(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(write_files(tmp_path / "tmp", {"theirs": ""})))
    set_up = 'Files.createFile(Paths.get(System.getProperty("java.io.tmpdir"), "only-once"));'
    with court_beside_their_files(tmp_path, monkeypatch, set_up) as (court, _):
        validator = court.validator("JobTest#runs")
        assert [validator.judge(doing(court, "")).outcome for _ in range(2)] == ["plausible"] * 2
    assert names_in(tmp_path / "tmp") == ["theirs"]
