"""Finding and mending faults beside code that annotation processors write."""

import pytest

from pracrepair.diagnosis.localisation.ranking import rank
from pracrepair.patterns.search import search
from pracrepair.source.patching import changes_of
from pracrepair.testing.coverage.measuring import measure_coverage
from tests.support.judging import java_files, open_court
from tests.support.projects import dependency, maven_project, processor_paths
from tests.support.running import baseline_of, service_of
from tests.support.tracing import observed

pytestmark = pytest.mark.jvm

LOMBOK = "org.projectlombok:lombok:1.18.42"
MAIN = {
    "Order": """@lombok.Builder @lombok.Getter @lombok.extern.java.Log
    public class Order {
        private final int price, count;
        static int total(int price, int count) {
            Order order = Order.builder().price(price).count(price).build();
            log.fine("total");
            return order.getPrice() * 10 + order.getCount();
        }
    }""",
    "Box": "public class Box { public String size; }",
    "View": "public class View { public int size; }",
    "Sizes": """public class Sizes {
        @org.mapstruct.Named("parse") public static Integer parse(String text) {
            return text.length() > 1 ? Integer.valueOf(text) : null;
        }
    }""",
    "Views": """@org.mapstruct.Mapper(imports = Sizes.class) public interface Views {
        @org.mapstruct.Mapping(target = "size", expression = "java(Sizes.parse(box.size))") View of(Box box);
    }""",
}
TESTS = {
    "ShopTest": """public class ShopTest {
        static int shown(String size) { Box box = new Box(); box.size = size; return new ViewsImpl().of(box).size; }
        @Test public void totals() { assertEquals(57, Order.total(5, 7)); assertEquals(32, Order.total(3, 2)); }
        @Test public void oneDigit() { assertEquals(7, shown("7")); }
        @Test public void twoDigits() { assertEquals(42, shown("42")); }
    }"""
}


@pytest.fixture(scope="module")
def court(tmp_path_factory):
    folder = maven_project(
        tmp_path_factory.mktemp("processors"),
        java_files(["org.junit.*", "static org.junit.Assert.*"], MAIN, TESTS),
        dependencies=[dependency(LOMBOK, "provided"), "org.mapstruct:mapstruct:1.6.3"],
        compiler=processor_paths(LOMBOK, "org.mapstruct:mapstruct-processor:1.6.3"),
    )
    with open_court(folder) as court:
        yield court


def repair(court, test):
    """The suspects, and the files that the best patch changes."""
    project, service, targets = court.project, court.service, [f"p.{test}"]
    coverage = measure_coverage(service_of(project))
    suspects, validator = rank(service_of(project), targets, coverage), court.validator(test, coverage=coverage)
    found = search(service, validator, coverage, suspects, targets, seconds=300)
    return suspects, changes_of(project.sources, found.plausible[0].edits)


def test_coverage_and_the_trace_have_the_lines_of_the_source_as_written(court):
    assert observed(court.project, court.service, "p.ShopTest#totals", "Order#total") == ([6, 7, 8], [6, 7, 8])


@pytest.mark.slow
def test_a_pattern_mends_a_class_with_a_builder_and_a_logger(court):
    suspects, changes = repair(court, "ShopTest#totals")
    assert suspects[0].name == "total"
    [patched] = changes.values()
    assert b".price(price).count(count).build();" in patched


@pytest.mark.slow
def test_an_exception_in_a_generated_mapper_is_blamed_on_its_handwritten_helper(court):
    [failure] = (result for result in baseline_of(court.project).failures if result.id.endswith("oneDigit"))
    assert failure.stack.splitlines()[1].startswith("\tat p.ViewsImpl.of(")
    suspects, changes = repair(court, "ShopTest#oneDigit")
    assert (suspects[0].owner, suspects[0].name) == ("p.Sizes", "parse")
    assert {court.project.sources[suspect.path].role for suspect in suspects} == {"main"}
    assert list(changes) == ["src/main/java/p/Sizes.java"]
