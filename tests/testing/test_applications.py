"""A Spring application that is kept between runs, and the evidence that its failing tests give."""

import contextlib

import pytest

from pracrepair.diagnosis.localisation.queries import with_queries
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import Route
from pracrepair.tools.exchange_rows import exchange_rows
from pracrepair.values.records import Suspect
from pracrepair.workspace.workspace import Workspace
from tests.support.command import pracrepair
from tests.support.endpoint import Endpoint
from tests.support.lending import WEB_TEST, edit, lending
from tests.support.projects import write_files
from tests.support.shop import conclusion

pytestmark = pytest.mark.jvm

LENDS = f"{WEB_TEST}#lendsUpToTheLimit"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with Workspace.open(lending(tmp_path_factory.mktemp("application") / "lending")) as workspace:
        assert failing(workspace) == set()
        yield workspace


@contextlib.contextmanager
def edited(workspace, name, old, new):
    edit(workspace.project.origin, name, old, new)
    try:
        yield
    finally:
        edit(workspace.project.origin, name, new, old)


@contextlib.contextmanager
def in_one_jvm(workspace):
    assert failing(workspace) == set()
    replaced = workspace.service.replaced
    yield
    assert workspace.service.replaced == replaced


def failing(workspace, *tests):
    return {test.partition("#")[2] for test in workspace.run_tests(tests, again=True).failing}


def test_each_run_finds_rows_sequences_counters_and_static_fields_as_new(workspace):
    for _ in range(2):
        seen = workspace.service.run([WEB_TEST, "lending.BooksTest", "lending.CounterTest"], route=Route.WARM_JVM)
        assert (seen.route, len(seen.report.passing), seen.report.failures) == (Route.KEPT_APPLICATION, 8, [])


def test_an_edit_is_swapped_in_and_no_cached_result_hides_it(workspace):
    with in_one_jvm(workspace):
        with edited(workspace, "Fines.java", "500", "400"):
            assert failing(workspace) == {"capsTheFine"}
        assert failing(workspace) == set()


def test_an_edit_to_code_that_made_the_context_gets_a_new_context(workspace):
    with in_one_jvm(workspace), edited(workspace, "Lending.java", "20", "21"):
        assert failing(workspace, WEB_TEST) == {"finesLateReaders"}


def test_traces_need_no_new_jvm_and_see_the_making_of_the_context(workspace):
    with in_one_jvm(workspace):
        for name, calls in (("Desk#lend", 3), ("Book#takeCopy", 2), ("Lending#dailyRate", 1)):
            trace = workspace.tracer.trace([LENDS], [workspace.project.sources.method(name)])[LENDS]
            assert (trace.result.status, len(trace.invocations)) == ("passed", calls)


def test_a_failing_request_is_shown_with_its_queries_and_its_response(workspace):
    with edited(workspace, "Desk.java", "author.trim()", "author.toUpperCase()"):
        assert failing(workspace, WEB_TEST) == {"listsWhatIsOnTheShelf"}
        assert exchange_rows(workspace.tracer, f"{WEB_TEST}#listsWhatIsOnTheShelf") == [
            "Its last requests and queries:",
            "Request: GET /books?author=Marsh",
            "Response: 200 []",
            "  Books.onShelf('MARSH') -> [size 0]",
            "    SQL, 0 rows, with ('MARSH'): select ... from book b1_0 "
            "where b1_0.author=? and b1_0.copies>0 order by b1_0.title",
        ]


def test_secrets_in_a_request_are_masked(workspace):
    with edited(workspace, "LendingTest.java", '?days=17"', '?password=plum-tree&days=18"'):
        assert failing(workspace, WEB_TEST) == {"finesLateReaders"}
        rows = exchange_rows(workspace.tracer, f"{WEB_TEST}#finesLateReaders")
    assert rows[1:] == ["Request: GET /fine?password=[masked]&days=18", "Response: 200 80 cents"]


def test_an_edit_to_a_file_that_the_context_read_starts_it_anew(workspace):
    assert failing(workspace, WEB_TEST) == set()
    with edited(workspace, "data.sql", "'Tides'", "'Waves'"):
        assert failing(workspace, WEB_TEST) == {"listsWhatIsOnTheShelf"}


@pytest.mark.slow
def test_an_edit_to_code_that_initialized_a_class_starts_it_anew(workspace):
    assert failing(workspace) == set()
    with edited(workspace, "Fines.java", "return 14", "return 15"):
        assert failing(workspace, WEB_TEST) == {"finesLateReaders"}


@pytest.mark.slow
def test_patches_are_swapped_in_and_out(workspace):
    workspace.refresh()
    service, file = workspace.service, workspace.project.sources.file("Desk.java")
    wrong = service.compile({file.path: file.data.replace(b"+= 1", b"+= 2")})
    assert not service.judge([LENDS], None, Limits()).failures
    replaced = service.replaced
    assert [bool(service.judge([LENDS], one, Limits()).failures) for one in (wrong, None, wrong)] == [True, False, True]
    assert service.replaced == replaced


@pytest.mark.parametrize("wrong", ["b.copies >= 0", pytest.param("b.kopies > 0", marks=pytest.mark.slow)])
def test_a_wrong_query_is_the_first_suspect(workspace, wrong):
    test = "lending.BooksTest#leavesOutWhatIsLent"
    constructor = Suspect(owner="lending.Book", name="Book", path="src/main/java/lending/Book.java", line=18, score=1)
    with edited(workspace, "Books.java", "b.copies > 0", wrong):
        workspace.refresh()
        first, second = with_queries(workspace.service, [test], [constructor])
    assert (first.owner, first.name, first.lines[0].line) == ("lending.Books", "onShelf", 8)
    assert first.score + second.score == pytest.approx(1)


@pytest.mark.slow
def test_fix_shows_a_model_the_wrong_query_with_its_sql_and_takes_a_patch_of_it(tmp_path):
    project = lending(tmp_path / "lending")
    edit(project, "Books.java", "copies > 0", "copies >= 0")
    patch = conclusion({"path": "src/main/java/lending/Books.java", "old": "copies >= 0", "new": "copies > 0"})
    with Endpoint([patch, {"source": ""}]) as server:
        ran = pracrepair("fix", project, "--test", "BooksTest", "--model", "m", "--base-url", server.url, "--apply")
    assert ran.code == 0, ran.stderr
    assert '@Query("select b from Book b where b.author = :author and b.copies >= 0' in server.prompts[0]
    assert "SQL, 2 rows, with ('Marsh'): select ... from book" in server.prompts[0]
    assert "copies > 0" in (project / "src/main/java/lending/Books.java").read_text()
    assert "only methods with no body have changed" in " ".join(ran.stderr.split())


_IMPORTS = """package lending;
import static org.junit.jupiter.api.Assertions.*;
import static org.mockito.Mockito.*;
import java.util.*;
import org.junit.jupiter.api.*;
import org.springframework.beans.factory.annotation.*;
import org.springframework.boot.test.context.*;
import org.springframework.context.annotation.*;
import org.springframework.test.context.junit.jupiter.*;
"""
LEFTOVERS = {
    "MockBeanTest": """@SpringJUnitConfig class MockBeanTest {
      @Configuration static class Beans { @Bean Runnable task() { return mock(Runnable.class); } }
      @Autowired Runnable task;
      @Test void runsOnce() { task.run(); verify(task).run(); } }""",
    "HolderTest": """@SpringJUnitConfig class HolderTest {
      static final List<String> NAMES = new ArrayList<>();
      @Configuration static class Beans { @Bean String name() { NAMES.add("made"); return ""; } }
      @Test void seesTheMaking() { NAMES.add("ran"); assertEquals(List.of("made", "ran"), NAMES); } }""",
    "WithoutContextTest": """class WithoutContextTest {
      @Test void seesNoMaking() { assertEquals(List.of(), HolderTest.NAMES); } }""",
    "PropertyTest": """@SpringJUnitConfig class PropertyTest {
      @BeforeAll static void set() { System.setProperty("shelf", "top"); }
      @Configuration static class Beans {
        @Bean String shelf() {
          TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo")); return System.getProperty("shelf"); } }
      @Autowired String shelf;
      @Test void readsIt() { assertEquals("top Asia/Tokyo", shelf + " " + TimeZone.getDefault().getID()); } }""",
    "LazyTest": """@SpringJUnitConfig class LazyTest {
      @Configuration static class Beans { @Bean @Lazy StringBuilder text() { return new StringBuilder("lazy"); } }
      @Autowired org.springframework.context.ApplicationContext context;
      @Test void appends() { assertEquals("lazy!", context.getBean(StringBuilder.class).append("!").toString()); } }""",
    "ServerTest": """@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT) class ServerTest {
      @Autowired org.springframework.boot.test.web.client.TestRestTemplate web;
      @Test void lends() { assertEquals(new Desk.Receipt(1, 1, 0, "R1 Tides"),
        web.postForObject("/loans", Map.of("book", 1, "reader", "Bo"), Desk.Receipt.class)); } }""",
    "ConstantTest": """class ConstantTest {
      static class Way { static final String NAME = System.getProperty("way"); }
      @Test void readsItOnce() { System.setProperty("way", "up"); assertEquals("up", Way.NAME); } }""",
    "RowsTest": """@SpringJUnitConfig class RowsTest {
      @Configuration static class Beans {}
      @Test void makesATable() throws Exception {
        try (var database = java.sql.DriverManager.getConnection("jdbc:h2:mem:own;DB_CLOSE_DELAY=-1")) {
          database.createStatement().execute("create table shelf (id int)"); } } }""",
}


@pytest.mark.slow
def test_no_kind_of_leftover_reaches_a_later_run(tmp_path):
    project = lending(tmp_path / "lending")
    write_files(project, {f"src/test/java/lending/{name}.java": _IMPORTS + text for name, text in LEFTOVERS.items()})
    with Workspace.open(project) as workspace:
        workspace.refresh()
        for name in LEFTOVERS:
            runs = [workspace.service.run([f"lending.{name}"], route=Route.WARM_JVM) for _ in range(3)]
            assert [(len(run.report.passing), run.report.failures) for run in runs] == [(1, [])] * 3
            assert (runs[-1].route == Route.KEPT_APPLICATION) == (name not in ("ConstantTest", "RowsTest")), name
        workspace.service.run(["lending.PropertyTest"])
        with edited(workspace, "PropertyTest.java", '"top")', '"low")'):
            assert failing(workspace, "lending.PropertyTest") == {"readsIt"}
        assert failing(workspace, "lending.PropertyTest", "lending.ConstantTest") == set()
        with edited(workspace, "ConstantTest.java", '"up")', '"down")'):
            assert failing(workspace, "lending.ConstantTest") == {"readsItOnce"}
