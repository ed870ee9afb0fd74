import pytest

from pracrepair.project.focus import folder_focus, named_focus, reported_focus
from tests.support.projects import junit_class, price, price_test, write_files

REPORT = """<testsuite name="shop.{0}" tests="1" failures="{1}" errors="0">
<testcase classname="shop.{0}" name="a">{2}</testcase></testsuite>"""


@pytest.fixture
def project(tmp_path):
    return write_files(tmp_path, price(1, "core/") | price_test("core/") | junit_class("CartTest", "", "app/"))


def report(name, folder, *, fails):
    return {f"{folder}/TEST-shop.{name}.xml": REPORT.format(name, int(fails), "<failure/>" * fails)}


@pytest.mark.parametrize("name", ["PriceTest#isTwo", "isTwo(shop.PriceTest)", "PriceTest > isTwo() FAILED", "Price*"])
def test_a_name_leads_to_its_class_and_file(project, name):
    focus = named_focus(project, (), [name])
    assert (focus.classes, focus.files) == (("shop.PriceTest",), ("core/src/test/java/shop/PriceTest.java",))


def test_a_name_that_means_no_class_leaves_the_whole_project_in_view(project):
    assert not named_focus(project, (), ["PriceTest", "isTwo"])


@pytest.mark.parametrize("reports", ["target/surefire-reports", "build/test-results/test"])
def test_reports_give_the_classes_that_failed_and_still_exist(project, reports):
    write_files(project, report("CartTest", f"app/{reports}", fails=True))
    write_files(project, report("GoneTest", f"app/{reports}", fails=True))
    write_files(project, report("PriceTest", f"core/{reports}", fails=False))
    assert reported_focus(project, (), project).classes == ("shop.CartTest",)
    assert not reported_focus(project, (), project / "core")


def test_a_report_that_was_cut_off_is_passed_over(project):
    [(path, text)] = report("CartTest", "app/target/surefire-reports", fails=True).items()
    assert not reported_focus(write_files(project, {path: text[:70]}), (), project)


def test_a_module_gives_its_own_classes(project):
    assert folder_focus(project, (), project / "app").classes == ("shop.CartTest",)
