import pytest

from pracrepair.source.layout import Layout, Module, TestSettings
from pracrepair.verdict.validation.computed_tests import TestClasses
from tests.support.projects import junit_class, write_files

COMPUTES = '@ParameterizedTest @MethodSource("cases") void many(int n) {}'


def classes_of(root, files):
    tests = TestSettings(directory=root, classes=["shop.ATest"])
    module = Module(name="shop", directory=root, classes=root / "target", jdk=root, test_roots=[root], tests=tests)
    return TestClasses(Layout(root=write_files(root, files), modules=[module]))


def test_cases_that_an_annotation_spells_out_are_not_computed(tmp_path):
    spelt = "@ParameterizedTest @ValueSource(ints = {1, 2}) void many(int n) {}"
    assert classes_of(tmp_path, junit_class("ATest", spelt)).computed() == set()


@pytest.mark.parametrize(
    ("files", "to_count"),
    [
        (junit_class("ATest", f"@Test void one() {{}} {COMPUTES}"), ["shop.ATest#many"]),
        (junit_class("ATest", f"@Nested class Inner {{ {COMPUTES} }}"), ["shop.ATest"]),
        (junit_class("ATest", "@Parameters public static Object[] data() { return null; }"), ["shop.ATest"]),
        ({"ATest.java": "package shop; class ATest extends Base {}"} | junit_class("Base", COMPUTES), ["shop.ATest"]),
    ],
)
def test_only_the_computing_methods_are_counted_where_they_are_known(tmp_path, files, to_count):
    classes = classes_of(tmp_path, files)
    assert (classes.computed(), classes.computing("shop.ATest")) == ({"shop.ATest"}, to_count)


@pytest.mark.parametrize(
    ("declaration", "is_helper"),
    [
        (f"abstract class ATest {{ {COMPUTES} }}", True),
        ("class ATest { /** @param id its key */ static int find(int id) { return id; } }", True),
        ("abstract class ATest { static class Inner { @Test void one() {} } }", False),
        ("class ATest extends LibrarysTestCase {}", False),
        ("class ATest { @org.junit.Test void one() {} }", False),
    ],
)
def test_a_class_that_can_have_no_tests_is_a_helper(tmp_path, declaration, is_helper):
    classes = classes_of(tmp_path, {"ATest.java": f"package shop; {declaration}"})
    assert (classes.is_helper("shop.ATest"), classes.computed()) == (is_helper, set())
