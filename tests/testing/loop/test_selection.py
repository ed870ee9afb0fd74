"""A test is skipped only on evidence that nothing which it depends on has changed."""

import shutil
import socket

import pytest

from pracrepair.errors import UsageError
from pracrepair.workspace.workspace import Workspace
from tests.support.indirect_edits import KINDS, LIBRARY, files_of, victim
from tests.support.mill import save
from tests.support.projects import junit_class, main_class, maven_project, plain_project, price, price_test, write_files

pytestmark = pytest.mark.jvm

PRICE = "shop.PriceTest#isTwo"
QUICK = ("DefaultMethod", "ListedFolder", "SharedList", "Library", "Bytecode")


def files_with(*broken):
    files = price(2) | price_test()
    for kind in KINDS:
        files |= files_of(kind, kind in broken)
    return files


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    project = plain_project(tmp_path_factory.mktemp("shop"), files_with(), LIBRARY)
    with (project / "pracrepair.toml").open("a") as settings:
        settings.write("resource_roots = ['src/main/resources']\n")
    with Workspace.open(project) as workspace:
        yield workspace


def run_with(workspace, files):
    origin = workspace.project.origin
    save(origin, files | {"pracrepair.toml": (origin / "pracrepair.toml").read_text()})
    return workspace.run_tests()


@pytest.mark.parametrize("kind", [pytest.param(kind, marks=[pytest.mark.slow] * (kind not in QUICK)) for kind in KINDS])
def test_an_edit_fails_a_test_that_runs_none_of_the_edited_code(opened, kind):
    assert run_with(opened, files_with()).failing == ()
    assert run_with(opened, files_with(kind)).failing == (victim(kind),)
    assert opened.run_tests().failing == (victim(kind),)


def test_an_edit_to_a_body_runs_only_its_tests_and_those_that_may_depend_on_any_code(opened):
    run_with(opened, files_with())
    run = run_with(opened, files_with() | price(3))
    assert (run.failing, run.ran) == ((PRICE,), len([PRICE, victim("ChildProcess"), victim("Bytecode")]))


def test_a_deleted_folder_is_followed_like_any_edit(opened):
    run_with(opened, files_with("ListedFolder") | {"notes/old/a.md": ""})
    for folder in ("notes", "isted/more"):
        shutil.rmtree(opened.project.origin / folder)
    assert run_with(opened, files_with() | price(3)).failing == (PRICE,)


@pytest.mark.slow
def test_a_deleted_folder_of_resources_is_gone_from_the_class_path(tmp_path):
    finds = junit_class("FolderTest", '@Test public void finds() { assertNotNull(getClass().getResource("/pages")); }')
    with Workspace.open(
        maven_project(tmp_path, price(2) | finds | {"src/main/resources/pages/a.txt": ""})
    ) as workspace:
        assert workspace.run_tests().failing == ()
        shutil.rmtree(tmp_path / "src/main/resources/pages")
        assert workspace.run_tests().failing == ("shop.FolderTest#finds",)


@pytest.mark.slow
def test_a_class_that_an_edit_makes_a_polluter_takes_its_victim_along(tmp_path):
    def mode(code):
        return main_class("Mode", f"static final int[] LEVEL = {{0}}; static void load() {{ {code} }}")

    files = junit_class("LoaderTest", "@Test public void loads() { Mode.load(); }")
    files |= junit_class("ParserTest", "@Test public void isLenient() { assertEquals(0, Mode.LEVEL[0]); }")
    with Workspace.open(plain_project(tmp_path, files | mode(""))) as workspace:
        assert workspace.run_tests().failing == ()
        write_files(tmp_path, mode("LEVEL[0]++;"))
        assert workspace.run_tests().failing == ("shop.ParserTest#isLenient",)
        assert workspace.run_tests(["ParserTest#isLenient"]).failing == ()
        assert workspace.run_tests().failing == ("shop.ParserTest#isLenient",)


@pytest.mark.slow
def test_a_failure_that_depends_on_a_librarys_state_does_not_pass_by_running_alone(tmp_path):
    style = "org.apache.commons.lang3.builder.ToStringBuilder"
    sets = f"{style}.setDefaultStyle(org.apache.commons.lang3.builder.ToStringStyle.JSON_STYLE);"
    tests = f"""@Test public void fills() {{ {sets} }}
        @Test public void holds() {{ assertNotEquals("{{}}", new {style}("").toString()); }}"""
    plain_project(tmp_path, price(2) | junit_class("StyleTest", tests), "org.apache.commons:commons-lang3:3.14.0")
    with Workspace.open(tmp_path) as workspace:
        assert [workspace.run_tests().failing for _ in range(2)] == [(victim("Style"),)] * 2


@pytest.mark.slow
@pytest.mark.parametrize("surefire", ["", "<argLine>-Dshop.mode=${env.SHOP_MODE}</argLine>"])
def test_results_do_not_outlive_the_environment(tmp_path, monkeypatch, surefire):
    read = 'System.getProperty("shop.mode")' if surefire else 'System.getenv("SHOP_MODE")'
    files = price(2) | junit_class("ModeTest", f'@Test public void isOn() {{ assertEquals("on", {read}); }}')
    maven_project(tmp_path, files, surefire=surefire)
    for mode, failing in (("on", ()), ("off", ("shop.ModeTest#isOn",))):
        monkeypatch.setenv("SHOP_MODE", mode)
        with Workspace.open(tmp_path) as workspace:
            assert workspace.run_tests().failing == failing


@pytest.mark.slow
def test_results_follow_a_service_and_a_file_outside_the_project(tmp_path):
    flag = tmp_path / "flag"
    with socket.socket() as service:
        service.bind(("127.0.0.1", 0))
        connects = f'new java.net.Socket("127.0.0.1", {service.getsockname()[1]}).close();'
        tests = f"""@Test public void connects() throws Exception {{ {connects} }}
            @Test public void looks() {{ assertFalse(new java.io.File("{flag.as_posix()}").exists()); }}"""
        project = plain_project(tmp_path / "shop", price(2) | price_test() | junit_class("OuterTest", tests))
        with Workspace.open(project) as workspace:
            assert workspace.run_tests().failing == ("shop.OuterTest#connects",)
            service.listen()
            assert workspace.run_tests().failing == ()
            service.close()
            flag.touch()
            run = workspace.run_tests()
            assert (run.failing, run.unaffected) == (("shop.OuterTest#connects", "shop.OuterTest#looks"), 1)


@pytest.mark.slow
def test_each_run_in_a_warm_jvm_finds_the_jdbc_drivers(tmp_path):
    opens = 'java.sql.DriverManager.getConnection("jdbc:sqlite::memory:").close();'
    files = price(2) | junit_class("OrdersTest", f"@Test public void opens() throws Exception {{ {opens} }}")
    with Workspace.open(plain_project(tmp_path, files, "org.xerial:sqlite-jdbc:3.41.2.2")) as workspace:
        assert [workspace.run_tests(again=True).failing for _ in range(3)] == [()] * 3
        assert workspace.ledger.ways() == {"shop.OrdersTest": "warm"}


@pytest.mark.slow
def test_a_new_declaration_runs_the_tests_of_the_modules_that_can_load_it(tmp_path):
    other = junit_class("OtherTest", "@Test public void passes() {}", "app/")
    plain_project(tmp_path, price(2) | price_test() | other | main_class("Till", "", "app/"))
    core = (tmp_path / "pracrepair.toml").read_text()
    write_files(tmp_path, {"pracrepair.toml": core + core.replace("'src/", "'app/src/")})
    with Workspace.open(tmp_path) as workspace:
        workspace.run_tests()
        for module, ran in (("app/", 1), ("", 2)):
            write_files(tmp_path, main_class(f"Added{ran}", "", module))
            assert workspace.run_tests().ran == ran


@pytest.mark.slow
def test_conditions_are_imposed_on_named_tests_and_leave_no_result_behind(tmp_path):
    files = main_class("Mode", "static boolean strict;")
    files |= junit_class("ZealousTest", "@Test public void loads() { Mode.strict = true; }")
    files |= junit_class("ParserTest", "@Test public void isLenient() { assertFalse(Mode.strict); }")
    with Workspace.open(plain_project(tmp_path, files)) as workspace:
        for name in ("ParserTest", "ParserTest#isLenient"):
            run = workspace.run_tests([name], under="after=ZealousTest#loads")
            assert (run.failing, run.under) == (("shop.ParserTest#isLenient",), "after=shop.ZealousTest#loads")
        assert workspace.run_tests(["ParserTest"], under="alone").passed == 1
        assert workspace.run_tests().failing == ()
        with pytest.raises(UsageError, match="no test named ZelousTest"):
            workspace.run_tests(["ParserTest"], under="after=ZelousTest")
        with pytest.raises(UsageError, match="name its test too"):
            workspace.run_tests(under="alone")


@pytest.mark.slow
def test_a_class_gets_nothing_from_another_where_the_build_gives_each_a_jvm(tmp_path):
    files = main_class("Mode", "static boolean loaded;")
    files |= junit_class("LoaderTest", "@Test public void loads() { Mode.loaded = true; }")
    files |= junit_class("ParserTest", "@Test public void parses() { assertTrue(Mode.loaded); }")
    maven_project(tmp_path, files, surefire="<reuseForks>false</reuseForks><runOrder>alphabetical</runOrder>")
    with Workspace.open(tmp_path) as workspace:
        assert workspace.run_tests().failing == ("shop.ParserTest#parses",)
