"""What each kind of edit costs, and that the results are a clean build's."""

import logging
import shutil
import subprocess

import pytest

from pracrepair.errors import UsageError
from pracrepair.tools.toolbox import find_tool, run_tool
from pracrepair.workspace.investigation import Investigation
from pracrepair.workspace.workspace import Workspace
from tests.support.projects import contents, junit_class, main_class, maven_project, price, price_test, write_files

pytestmark = pytest.mark.jvm

PRICE = "shop.PriceTest#isTwo"
READS = 'new String(Greeting.class.getResourceAsStream("/greeting.txt").readAllBytes())'
FILES = {
    **price("Rates.BASE + 1"),
    **price_test(),
    **main_class("Rates", "public static final int BASE = 1;"),
    **main_class("Greeting", f"public static String text() throws Exception {{ return {READS}; }}"),
    **junit_class(
        "GreetingTest", '@Test public void greets() throws Exception { assertEquals("hi", Greeting.text()); }'
    ),
    **junit_class("OtherTest", "@Test public void one() {} @Test public void two() {}"),
    "src/main/resources/greeting.txt": "hi",
    "README.md": "A shop.",
}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    with Workspace.open(maven_project(tmp_path_factory.mktemp("shop"), FILES)) as workspace:
        workspace.run_tests()
        yield workspace


@pytest.fixture
def workspace(opened):
    """Green before and after. A test fails if it has made the build tool run."""
    origin, jobs = opened.project.origin, opened.project.lasting.with_name("jobs")
    before, builds = contents(origin), contents(jobs)
    yield opened
    shutil.rmtree(origin)
    write_files(origin, {path.relative_to(origin): data for path, data in before.items() if data is not None})
    run = opened.run_tests()
    assert (run.failing, run.passed) == ((), 4)
    assert builds and contents(jobs) == builds


def edited(workspace, files):
    write_files(workspace.project.origin, files)
    return workspace.run_tests()


def test_nothing_runs_if_nothing_that_matters_has_changed(workspace):
    run = edited(workspace, {"README.md": "Still a shop.", "src/main/java/shop/.Price.java.swp": "?"})
    assert (run.ran, run.unaffected, run.passed) == (0, 4, 4)


def test_an_edit_to_a_body_runs_the_tests_that_reach_it(workspace):
    run = edited(workspace, price(3))
    assert (run.ran, run.unaffected, run.failing, run.newly_failing) == (1, 3, (PRICE,), (PRICE,))
    assert "expected:<2> but was:<3>" in run.diagnostics
    assert "Still failing" in str(workspace.run_tests())
    run = edited(workspace, price(2))
    assert (run.ran, run.failing, run.newly_passing) == (1, (), (PRICE,))


def test_a_constant_reaches_the_classes_that_javac_copied_it_into(workspace):
    run = edited(workspace, main_class("Rates", "public static final int BASE = 5;"))
    assert (run.ran, run.failing) == (4, (PRICE,))


def test_a_resource_is_copied_and_all_tests_run(workspace):
    run = edited(workspace, {"src/main/resources/greeting.txt": "ho"})
    assert (run.ran, run.failing) == (4, ("shop.GreetingTest#greets",))


def test_a_resource_reaches_the_users_of_static_state_that_was_made_from_it(workspace):
    cached = "static final String TEXT; static { try { TEXT = Greeting.text(); } catch (Exception e) { throw null; } }"
    uses = '@Test public void {}() {{ assertEquals("hi", Sign.TEXT); }}'
    edited(workspace, main_class("Sign", cached) | junit_class("SignTest", uses.format("a") + uses.format("b")))
    run = edited(workspace, {"src/main/resources/greeting.txt": "ho"})
    assert run.failing == ("shop.GreetingTest#greets", "shop.SignTest#a", "shop.SignTest#b")


def test_new_and_deleted_tests(workspace):
    run = edited(workspace, junit_class("NewTest", "@Test public void fails() { fail(); }"))
    assert (run.ran, run.failing) == (5, ("shop.NewTest#fails",))
    (workspace.project.origin / "src/test/java/shop/NewTest.java").unlink()
    run = edited(workspace, junit_class("OtherTest", "@Test public void one() {}"))
    assert (run.failing, run.passed) == ((), 3)


def test_a_class_that_the_build_would_not_run_is_not_run(workspace):
    assert edited(workspace, junit_class("Helper", "@Test public void fails() { fail(); }")).failing == ()


def test_a_deletion_that_breaks_its_users_is_a_compile_error_until_it_is_mended(workspace):
    (workspace.project.origin / "src/main/java/shop/Rates.java").unlink()
    for _ in range(2):
        with pytest.raises(UsageError, match=r"(?s)does not compile.*Price\.java.*Rates"):
            workspace.run_tests()
    assert edited(workspace, price(2)).failing == ()


def test_a_named_test_runs_whatever_has_changed_and_speaks_only_of_itself(workspace):
    write_files(workspace.project.origin, price(3))
    run = workspace.run_tests(["OtherTest#two"])
    assert (run.ran, run.passed, run.failing) == (1, 1, ())
    assert workspace.run_tests().failing == (PRICE,)


def test_a_trace_shows_the_edited_code(workspace):
    edited(workspace, price("40 + Rates.BASE"))
    arguments = {"method": "Price#amount", "variable": "return"}
    assert "41" in run_tool(Investigation(workspace), find_tool("get_runtime_values"), arguments)


@pytest.mark.slow
def test_a_switch_of_branch_needs_no_build_and_a_changed_pom_does(tmp_path, caplog):
    def git(*arguments):
        subprocess.run(
            ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments], cwd=tmp_path, check=True
        )

    def builds_and_failing():
        caplog.clear()
        with Workspace.open(tmp_path) as workspace:
            failing = workspace.run_tests().failing
        return caplog.text.count(" anew"), failing

    caplog.set_level(logging.INFO, "pracrepair")
    maven_project(tmp_path, FILES)
    git("init", "-qb", "good")
    git("add", ".")
    git("commit", "-qm", "Good")
    git("switch", "-qc", "bad")
    write_files(tmp_path, price(3))
    git("commit", "-qam", "Bad")
    assert builds_and_failing() == (0, (PRICE,))
    git("switch", "-q", "good")
    assert builds_and_failing() == (0, ())
    git("switch", "-q", "bad")
    maven_project(tmp_path, {}, surefire="<excludes><exclude>**/PriceTest.java</exclude></excludes>")
    assert builds_and_failing() == (1, ())


@pytest.mark.slow
def test_a_filtered_resource_is_left_to_the_build(tmp_path):
    filtering = "<resources><resource><directory>src/main/resources</directory><filtering>true</filtering></resource>"
    project = maven_project(tmp_path, FILES | {"src/main/resources/greeting.txt": "ho"})
    text = (project / "pom.xml").read_text().replace("<build>", f"<build>{filtering}</resources>")
    (project / "pom.xml").write_text(text.replace("<properties>", "<properties><word>hi</word>"))
    with Workspace.open(project) as workspace:
        assert workspace.run_tests().failing == ("shop.GreetingTest#greets",)
        assert edited(workspace, {"src/main/resources/greeting.txt": "${word}"}).failing == ()


@pytest.mark.slow
def test_a_test_that_fails_only_in_a_reused_jvm_is_not_reported(tmp_path):
    loads = """@Test public void loads() throws Exception {
        ((ClassLoader) ClassLoader.class.getMethod("getSystemClassLoader").invoke(null)).loadClass("shop.Price");
    }"""
    with Workspace.open(maven_project(tmp_path, FILES | junit_class("LoaderTest", loads))) as workspace:
        assert workspace.run_tests().failing == ()
        assert edited(workspace, price(3)).failing == (PRICE,)


@pytest.mark.slow
def test_a_test_that_asks_the_system_loader_runs_only_when_an_edit_reaches_it(tmp_path):
    loads = """@Test public void loads() throws Exception {
        ClassLoader.getSystemClassLoader().loadClass("shop.LoaderTest");
        ClassLoader.getSystemResource("shop/LoaderTest.class").toString();
        ClassLoader.getSystemResources("shop/LoaderTest.class").nextElement();
        ClassLoader.getSystemResourceAsStream("greeting.txt").close();
    }"""
    with Workspace.open(maven_project(tmp_path, FILES | junit_class("LoaderTest", loads))) as workspace:
        assert workspace.run_tests().failing == ()
        run = edited(workspace, price(3))
        assert (run.failing, run.ran) == ((PRICE,), 1)
