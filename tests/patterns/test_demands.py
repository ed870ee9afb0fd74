import pytest

from pracrepair.patterns.demands import demanded_exceptions
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.values.records import TestResult

TEST = b"""package shop;
import java.io.IOException;
class TillTest {
    void closes() {
        try {
            till.close();
            fail("closed twice");
        } catch (IOException expected) {
        } catch (RuntimeException other) {
            fail("another");
        }
        assertThatThrownBy(() -> till.open())
            .isInstanceOf(ClosedException.class);
        assertEquals(1, till.size());
    }
}
"""
SOURCES = Sources([SourceFile("src/test/java/shop/TillTest.java", TEST, "utf-8", "test")])


def demanded(message, line=14):
    stack = f"java.lang.AssertionError\n\tat shop.TillTest.closes(TillTest.java:{line})"
    failure = TestResult(id="shop.TillTest#closes", status="failed", message=message, stack=stack)
    return demanded_exceptions(SOURCES, [failure])


@pytest.mark.parametrize(
    "message",
    [
        "Expected java.io.IOException to be thrown, but nothing was thrown.",
        "Unexpected exception type thrown, expected: <java.io.IOException> but was: <java.lang.NullPointerException>",
        "Expected exception: java.io.IOException",
        "Unexpected exception, expected<java.io.IOException> but was<java.lang.NullPointerException>",
        "Method TillTest.closes() should have thrown an exception of type class java.io.IOException",
        "Expected IOException to be thrown, but nothing was thrown",
    ],
)
def test_each_framework_names_the_exception_in_its_message(message):
    assert demanded(message) == ["java.io.IOException"]


@pytest.mark.parametrize("line", [6, 7])
def test_a_try_that_ends_by_failing_waits_for_what_it_catches_quietly(line):
    assert demanded("closed twice", line) == ["java.io.IOException"]


def test_a_name_that_is_not_imported_is_looked_for_where_java_would():
    names = demanded("Expecting code to raise a throwable.", 12)
    assert names == ["java.lang.ClosedException", "shop.ClosedException"]


def test_a_wrong_value_demands_no_exception():
    assert demanded("expected:<1> but was:<2>") == []
