"""We say that no test fails only if every test has run."""

from types import SimpleNamespace

import pytest

from pracrepair.errors import UsageError
from pracrepair.source.layout import Layout, Module, TestSettings
from pracrepair.testing.failing import failing_tests
from pracrepair.values.records import TestReport, TestResult
from tests.support.projects import junit_class, main_class, price_test, write_files

A_TEST = "@Test public void a() {}"


def refusal(root, files, *, named=(), skipped=(), tests=None, **layout):
    write_files(root, price_test() | files)
    module = Module(
        name="shop",
        directory=root,
        jdk=root,
        classes=root / "target",
        test_roots=[root / "src/test/java"],
        tests=TestSettings(directory=root, **tests or {}),
    )
    results = [TestResult(id="shop.PriceTest#isTwo", status="passed")]
    results += [TestResult(id=test, status="skipped") for test in skipped]
    project = SimpleNamespace(origin=root, layout=Layout(root=root, modules=[module], **layout))
    known = SimpleNamespace(is_whole=lambda: True, known=lambda: TestReport(results=results))
    with pytest.raises(UsageError) as raised:
        failing_tests(SimpleNamespace(project=project, results=known), named)
    return str(raised.value)


def test_helpers_base_classes_and_test_data_are_no_tests(tmp_path):
    files = {
        **junit_class("Fixtures", "/** For a @Test. */ int n;"),
        "src/test/java/shop/Base.java": f"abstract class Base {{\n{A_TEST} }}",
        "src/test/resources/SampleTest.java": A_TEST,
        **main_class("Generator", 'String text = "@Test";'),
    }
    assert refusal(tmp_path, files) == "Nothing to repair: no test fails (1 passed). Add a test that shows the bug."


@pytest.mark.parametrize(
    ("files", "settings", "told"),
    [
        (
            junit_class("PriceIT", A_TEST),
            {"tool": "Maven", "lacks_integration_tests": True},
            "Not run: PriceIT. Failsafe's integration tests were not run.",
        ),
        (junit_class("OldTest", A_TEST, "in-profile/"), {"tool": "Maven"}, "Switch on a profile"),
        (junit_class("WebTest", A_TEST, source_set="e2e"), {"tool": "Gradle"}, "add it with --build-arg=TASK"),
        (junit_class("Checks", A_TEST), {"tool": "javac"}, "Not run: Checks. Check `test_roots`"),
        ({"src/test/groovy/PriceSpec.groovy": "class PriceSpec extends Specification {}"}, {}, "Not run: PriceSpec."),
        ({}, {"skipped": ["shop.PriceTest#later"]}, "Skipped: shop.PriceTest#later."),
        ({}, {"tests": {"excluded_groups": ["slow"]}}, "leaves out the tests in these groups: slow."),
    ],
)
def test_tests_that_did_not_run_are_named(tmp_path, files, settings, told):
    message = refusal(tmp_path, files, **settings)
    assert "no test fails" not in message
    assert told in message


def test_the_tests_of_an_android_module_are_named_as_such(tmp_path):
    message = refusal(tmp_path, junit_class("ViewTest", A_TEST, "app/"), android_folders=[tmp_path / "app"])
    assert "Not run: ViewTest. PracRepair does not repair Android modules" in message


@pytest.mark.parametrize(
    ("name", "told"),
    [("PriceIT", "Failsafe"), ("PriceTest#later", "the build skips"), ("PriceTest#isTwo", "any other test that ran")],
)
def test_a_named_test_is_not_said_to_pass_unless_it_ran(tmp_path, name, told):
    files = junit_class("PriceIT", A_TEST)
    layout = {"tool": "Maven", "lacks_integration_tests": True}
    assert told in refusal(tmp_path, files, named=[name], skipped=["shop.PriceTest#later"], **layout)
