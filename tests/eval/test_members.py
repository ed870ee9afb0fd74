import pytest

from pracrepair.errors import UsageError
from pracrepair.eval.members import remove, source_path, transplant

OLD = """package p;

import java.util.List;

class A {
    int limit = 1;

    /** Kept. */
    int f(int x) { return 1; }

    int f(List<?> x) { return 1; }

    class B {
    }
}
"""
NEW = """package p;

import java.util.List;
import java.util.Map;
import java.util.Set;

class A {
    int limit = 2;

    int f(int x) { return 2; }

    int f(List<?> x) { return 2; }

    class B {
        Set<String> g() {
            return null;
        }
    }
}
"""


def test_one_overload_and_a_field_are_replaced_and_nothing_else():
    expected = OLD.replace("limit = 1", "limit = 2").replace("(int x) { return 1", "(int x) { return 2")
    assert transplant(OLD, NEW, ["p.A#f(int)", "p.A#limit"]) == expected


def test_a_new_method_goes_into_its_nested_class_with_the_import_it_needs():
    added = "class B {\n\n        Set<String> g() {\n            return null;\n        }\n"
    expected = OLD.replace("class B {\n", added).replace("List;\n", "List;\nimport java.util.Set;\n")
    assert transplant(OLD, NEW, ["p.A$B#g"]) == expected
    assert transplant(OLD.replace("\n", "\r\n"), NEW, ["p.A$B#g"]) == expected.replace("\n", "\r\n")


def test_removing_methods_takes_their_comments_and_imports():
    assert remove(OLD, ["p.A#f"]) == "package p;\n\n\nclass A {\n    int limit = 1;\n\n    class B {\n    }\n}\n"


def test_a_member_that_is_not_there_is_named():
    with pytest.raises(UsageError, match=r"p/A.java does not declare p.A#h"):
        transplant(OLD, NEW, ["p.A#h"])


def test_a_nested_class_lives_in_the_file_of_its_outer_class():
    assert source_path("p.q.A$B#g(int)") == "p/q/A.java"
