"""Our compiler sees what the build's sees: other modules, inlined constants, processors, flags and encodings."""

import re
from dataclasses import replace

import pytest

from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.service import TestService
from tests.support.judging import java_files, open_court, statuses
from tests.support.projects import dependency, maven_project, parent_pom, pom, processor_paths, write_files
from tests.support.running import run_in_new_jvm

pytestmark = pytest.mark.jvm

IMPORTS = ["org.junit.*", "static org.junit.Assert.*"]
CORE = {
    "Sizes": """public class Sizes {
        public static final int WORD = 7;
        public static int half(int n) { return n / 2; }
        public static String unit() { return "é"; }
    }""",
    "Frame": "public class Frame extends Sizes { public static final int BYTES = 2 * WORD; }",
    "Shape": "public interface Shape { int sides(); }",
    "Bystander": """public class Bystander {
        private static int secret() { return 2; }
        public static int first() { return 1; }
        public static int later() {
            return ((java.util.function.IntSupplier) () -> new Object() {
                int get() { return secret() / (first() - 7); }
            }.get()).getAsInt();
        }
    }""",
}
APP = {
    "Buffer": """public class Buffer {
        public static int size() { return Frame.BYTES; }
        public static long middle() { return Sizes.half(10); }
        public static int sides() { return measure(() -> 4); }
        static int measure(Shape shape) { return shape.sides(); }
    }""",
}
APP_TESTS = {
    "BufferTest": """public class BufferTest {
        @Test public void holdsTwoWords() { assertEquals(16, Buffer.size()); }
        @Test public void hasAMiddle() { assertEquals(5, Buffer.middle()); }
        @Test public void hasAUnit() { assertEquals("\\u00e9", Sizes.unit()); }
    }""",
}
FIX = ("WORD = 7", "WORD = 8")


@pytest.fixture(scope="module")
def court(tmp_path_factory):
    strict = "<compilerArgs><arg>-Xlint:cast</arg><arg>-Werror</arg></compilerArgs><showWarnings>true</showWarnings>"
    core = {path: text.encode("latin-1") for path, text in java_files([], CORE, {}, "core/").items()}
    files = core | java_files(IMPORTS, APP, APP_TESTS, "app/")
    files["pom.xml"] = parent_pom("core", "app")
    files["core/pom.xml"] = pom("core", encoding="ISO-8859-1", compiler=strict)
    files["app/pom.xml"] = pom("app", dependencies=["org.example:core:1"], compiler="<release>8</release>")
    with open_court(write_files(tmp_path_factory.mktemp("modules"), files)) as court:
        yield court


@pytest.fixture(scope="module")
def validator(court):
    return court.validator("BufferTest#holdsTwoWords")


def test_a_change_to_a_body_compiles_one_file(court):
    assert list(court.service.compile(court.patch("Sizes", "n / 2", "n >> 1")).bytecode) == ["p.Sizes"]


@pytest.mark.parametrize(
    ("body", "classes"),
    [
        ("return 7;", 1),
        ('String s = "a" + secret();\n\nreturn 5 + s.length();', 2),
        ("return ((java.util.function.IntSupplier) () -> 7).getAsInt();", 2),
        ("return new Object() { int get() { return 7; } }.get();", 3),
        ("assert secret() == 2;\nreturn 7;", 2),
        ("return added(); }\nprivate static int added() { return 7;", 2),
    ],
)
def test_a_method_compiled_alone_behaves_as_in_its_whole_file(court, body, classes):
    test = b"package p; public class NewTest { @org.junit.Test public void divides() { Bystander.later(); } }"
    tests = court.service.compile({"app/src/test/java/p/NewTest.java": test})
    patch = court.patch("Bystander", "return 1;", body)
    with TestService(court.project) as service:  # A method that once needed its whole file is not tried alone again.
        quick = service.compile(patch)
    frames = []
    for compilation in (quick, court.service.compile(patch, also=list(patch))):
        both = replace(tests, bytecode={**tests.bytecode, **compilation.bytecode})
        [result] = court.service.judge(["p.NewTest"], both, Limits()).results
        frames.append((result.exception, re.findall(r"Bystander.java:(\d+)", result.stack)))
    assert frames[0] == frames[1]
    assert (frames[0][0], len(quick.bytecode)) == ("java.lang.ArithmeticException", classes)


def test_a_constant_is_followed_through_other_constants_into_other_modules(court, validator):
    patch = court.patch("Sizes", *FIX)
    assert set(court.service.compile(patch).bytecode) == {"p.Sizes", "p.Frame", "p.Buffer"}
    assert validator.judge(patch).outcome == "plausible"
    assert validator.is_fast()


def test_callers_are_compiled_against_a_changed_signature(court, validator):
    assert validator.judge(court.patch("Sizes", *FIX, "int half(int", "long half(long")).outcome == "plausible"
    verdict = validator.judge(court.patch("Sizes", *FIX, "half(int n)", "half(int n, int m)"))
    assert verdict.outcome == "compilation"
    assert verdict.diagnostics.startswith("app/src/main/java/p/Buffer.java:4: error: method half")


def test_a_new_abstract_method_breaks_a_file_that_never_names_it(court, validator):
    verdict = validator.judge(court.patch("Shape", "int sides();", "int sides(); int corners();"))
    assert "p.Shape is not a functional interface" in verdict.diagnostics


def test_a_patch_that_breaks_another_module_is_a_regression(court, validator):
    verdict = validator.judge(court.patch("Sizes", *FIX, "n / 2", "n / 3"))
    assert (verdict.outcome, verdict.failures[0].id) == ("regression", "p.BufferTest#hasAMiddle")


def test_the_builds_flags_apply(court, validator):
    verdict = validator.judge(court.patch("Sizes", "n / 2", "(int) n / 2"))
    assert verdict.outcome == "compilation"
    assert verdict.diagnostics.startswith("core/src/main/java/p/Sizes.java:4: warning: redundant cast to int")


def test_each_module_has_the_api_of_its_own_release(court):
    assert court.service.compile(court.patch("Sizes", "n / 2", "java.util.List.of(n).get(0) / 2")).ok
    older = court.service.compile(court.patch("Buffer", "Frame.BYTES", "java.util.List.of(16).get(0)"))
    assert older.diagnostics.startswith("app/src/main/java/p/Buffer.java:3: error: cannot find symbol")


def test_unchanged_files_compile_with_further_flags_into_a_folder(court):
    compilation = court.service.compile({}, also=["core/src/main/java/p/Sizes.java"], flags=["-Xjcov"])
    assert b"CharacterRangeTable" in (compilation.classes / "p" / "Sizes.class").read_bytes()


def test_a_new_test_class_runs_in_the_module_that_it_is_written_for(court):
    test = b"package p; public class NewTest { @org.junit.Test public void fills() { assert Buffer.size() == 14; } }"
    compilation = court.service.compile({"app/src/test/java/p/NewTest.java": test})
    warm = court.service.judge(["p.NewTest"], compilation, Limits())
    fresh = run_in_new_jvm(court.project, ["p.NewTest"], compilation=compilation)
    assert statuses(warm) == statuses(fresh) == [("NewTest#fills", "passed")]


def test_lombok_runs_and_errors_keep_their_lines(tmp_path):
    main = """@lombok.Builder @lombok.Getter @lombok.extern.java.Log
    public class Order {
        int price, count;
        static int total(int price, int count) {
            Order order = Order.builder().price(price).count(count).build();
            log.fine("total");
            return order.getPrice() + order.getCount();
        }
    }"""
    test = "public class OrderTest { @Test public void totals() { assertEquals(6, Order.total(2, 3)); } }"
    processors = processor_paths("org.projectlombok:lombok:1.18.42")
    lombok = dependency("org.projectlombok:lombok:1.18.42", "provided")
    files = java_files(IMPORTS, {"Order": main}, {"OrderTest": test})
    with open_court(maven_project(tmp_path, files, dependencies=[lombok], compiler=processors)) as court:
        validator = court.validator("OrderTest#totals")
        wrong = validator.judge(court.patch("Order", "getCount", "getAmount"))
        assert wrong.diagnostics.startswith("src/main/java/p/Order.java:8: error: cannot find symbol")
        thrown = validator.judge(court.patch("Order", "() + order", "() / 0 + order"))
        assert "at Order.total (src/main/java/p/Order.java:8)" in thrown.diagnostics
        assert validator.judge(court.patch("Order", "() + order", "() * order")).outcome == "plausible"
        assert (validator.is_fast(), validator.notes) == (True, [])


@pytest.mark.slow
def test_a_processor_that_writes_sources_runs_in_memory(tmp_path):
    main = {
        "Item": "public class Item { public int size; }",
        "View": "public class View { public String size; }",
        "Views": """@org.mapstruct.Mapper public interface Views {
            View of(Item item);
            default String show(int size) { return size + "kg"; }
        }""",
    }
    test = """public class ViewsTest {
        @Test public void shows() { assertEquals("0 kg", new ViewsImpl().of(new Item()).size); }
    }"""
    parts = [dependency(f"org.mapstruct:{name}:1.6.3") for name in ("mapstruct", "mapstruct-processor")]
    with open_court(
        maven_project(tmp_path, java_files(IMPORTS, main, {"ViewsTest": test}), dependencies=parts)
    ) as court:
        validator = court.validator("ViewsTest#shows")
        assert validator.judge(court.patch("Views", '"kg"', '" kg"')).outcome == "plausible"
        assert validator.judge(court.patch("Views", '"kg"', '" kg"', "show", "describe")).outcome == "plausible"
        assert (validator.is_fast(), validator.notes) == (True, [])


@pytest.mark.slow
def test_a_named_module_is_judged_warm_with_the_providers_of_its_descriptor(tmp_path):
    main = {
        "Greeter": "public interface Greeter { String greet(); }",
        "Polite": 'public class Polite implements Greeter { public String greet() { return "Hi"; } }',
    }
    test = """class GreeterTest {
        @Test void direct() { assertEquals("Hello", new Polite().greet()); }
        @Test void provided() {
            assertEquals("Hello", java.util.ServiceLoader.load(Greeter.class).iterator().next().greet());
        }
    }"""
    imports = ["org.junit.jupiter.api.*", "static org.junit.jupiter.api.Assertions.*"]
    files = java_files(imports, main, {"GreeterTest": test})
    files["src/main/java/module-info.java"] = "module m { uses p.Greeter; provides p.Greeter with p.Polite; }"
    with open_court(maven_project(tmp_path, files, junit="5.14.5")) as court:
        fix = court.patch("Polite", "Hi", "Hello")
        verdicts = [court.validator(f"GreeterTest#{name}").judge(fix) for name in ("direct", "provided")]
        assert [(v.outcome, v.confirmed) for v in verdicts] == [("plausible", False), ("plausible", False)]


@pytest.mark.slow
def test_classes_of_one_name_in_two_modules_are_not_mixed_up(tmp_path):
    files = {"pom.xml": parent_pom("a", "b")}
    for module in "ab":
        main = {"Port": f"public class Port {{ public static int {module}() {{ return 1; }} }}"}
        test = f"public class PortTest {{ @Test public void {module}() {{ assertEquals(2, Port.{module}()); }} }}"
        files |= {f"{module}/pom.xml": pom(module), **java_files(IMPORTS, main, {"PortTest": test}, f"{module}/")}
    patch = {path: text.replace("return 1", "return 2").encode() for path, text in files.items() if "Port.java" in path}
    with open_court(write_files(tmp_path, files)) as court:
        assert court.validator("PortTest#a", "PortTest#b").judge(patch).outcome == "plausible"
