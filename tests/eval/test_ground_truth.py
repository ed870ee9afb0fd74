import pytest

from pracrepair.eval.benchmark import Case
from pracrepair.eval.ground_truth import GroundTruth

BUGGY = """package p;

import java.util.List;
import java.util.Map;

class A {
    int limit = 1;

    int f(int x) {
        int y = x + 1;
        y *= 2;
        y -= 3;
        return y;
    }

    String g() {
        return "caf\u00e9 b";
    }
}
"""


@pytest.fixture
def truth(tmp_path):
    def of(*replacements, encoding="utf-8", **known):
        (tmp_path / "A.java").write_bytes(BUGGY.encode(encoding))
        return GroundTruth(Case(project=tmp_path, fix=changed(*replacements, encoding=encoding), **known))

    return of


def changed(*replacements, encoding="utf-8"):
    text = BUGGY
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return {"A.java": text.encode(encoding)}


ONE_LINE = ("x + 1", "x + 2")
HELPER = ("    String g", "    int h() {\n        return 1;\n    }\n\n    String g")


@pytest.mark.parametrize(
    ("replacements", "scenario", "lines", "methods"),
    [
        ([ONE_LINE], "SL", [10], ["p.A#f(int)"]),
        ([("        y *= 2;\n", "")], "SL", [11], ["p.A#f(int)"]),
        ([("        return y", "        // Why.\n        y++;\n        return y")], "SL", [13], ["p.A#f(int)"]),
        (
            [ONE_LINE, ("(int x)", "(final int x)"), ("y -= 3", "y\n-=\n3"), ("util.Map", "util.Set")],
            "SL",
            [10],
            ["p.A#f(int)"],
        ),
        ([ONE_LINE, ("*= 2", "*= 3")], "SH", [10, 11], ["p.A#f(int)"]),
        ([ONE_LINE, ("-= 3", "-= 4")], "SF", [10, 12], ["p.A#f(int)"]),
        ([ONE_LINE, (" b", " c")], "MF", [10, 17], ["p.A#f(int)", "p.A#g()"]),
        ([ONE_LINE, HELPER], "MF", [10], ["p.A#f(int)"]),
        ([HELPER], "MF", [6], ["p.A"]),
        ([("limit = 1", "limit = 2")], "SL", [7], ["p.A"]),
        ([("limit = 1;", "limit = 2;\n    int floor;")], "SH", [7], ["p.A"]),
        ([("limit = 1", "limit = 2"), ONE_LINE], "MF", [10, 7], ["p.A#f(int)", "p.A"]),
        ([("f(int x)", "f(long x)")], "SL", [9], ["p.A#f(int)"]),
        ([("class A", "class A implements Cloneable")], "SL", [6], ["p.A"]),
        ([("util.List", "awt.List")], "SL", [6], ["p.A"]),
    ],
)
def test_the_fix_gives_the_scenario_and_the_places(truth, replacements, scenario, lines, methods):
    known = truth(*replacements)
    assert (known.scenario, known.methods()) == (scenario, methods)
    assert known.statements() == [f"A.java:{line}" for line in lines]


def test_a_resource_is_part_of_the_fix(tmp_path):
    (tmp_path / "A.java").write_bytes(BUGGY.encode())
    (tmp_path / "rules.txt").write_bytes(b"wrong\n")
    known = GroundTruth(Case(project=tmp_path, fix=changed(ONE_LINE) | {"rules.txt": b"right\n"}))
    assert (known.scenario, known.statements()) == ("MF", ["A.java:10"])
    assert known.is_identical(changed(ONE_LINE) | {"rules.txt": b"right\r\n"})
    assert known.is_identical(changed(ONE_LINE)) is False


def test_named_methods_leave_out_what_else_a_release_changed(truth):
    assert truth(ONE_LINE, (" b", " c"), methods=["p.A#g()"]).statements() == ["A.java:17"]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_layout_comments_and_import_order_do_not_make_a_patch_different(truth, encoding):
    order = ("List;\nimport java.util.Map", "Map;\nimport java.util.List")
    patch = changed(("x + 1", "x\n  +2 /* two */"), order, ("\n", "\r\n"), encoding=encoding)
    assert truth(ONE_LINE, encoding=encoding).is_identical(patch)


@pytest.mark.parametrize(
    "patch",
    [{}, changed(("x + 1", "2 + x")), changed(ONE_LINE, (" b", "  b")), changed(ONE_LINE) | {"B.java": b"class B {}"}],
)
def test_any_other_difference_does(truth, patch):
    assert truth(ONE_LINE).is_identical(patch) is False


def test_the_rank_is_that_of_the_first_faulty_method(truth):
    known = truth(ONE_LINE)
    assert known.rank([("B.java", 9), ("A.java", 16), ("A.java", 9)]) == 3
    assert known.rank([("A.java", 16)]) is None


def test_nothing_is_claimed_without_a_fix(tmp_path):
    known = GroundTruth(Case(project=tmp_path, at=["A.java:3"]))
    assert (known.scenario, known.is_identical({}), known.statements()) == (None, None, ["A.java:3"])
