import pytest

from pracrepair.source.sources import SourceFile, Sources
from pracrepair.witnesses.near_tests import only_moves_bounds

CODE = 'class A { void f(int a) { if (a < 3) { a = a << 1; say("a > 1"); } } }'


@pytest.mark.parametrize(
    ("old", "new", "moves"),
    [("a < 3", "a <= 3", True), ("a < 3", "a > 3", False), ("a << 1", "a <<= 1", False), ("a > 1", "a >= 1", False)],
)
def test_only_a_comparison_has_a_bound_to_move(old, new, moves):
    sources = Sources([SourceFile("A.java", CODE.encode(), "utf-8", "main")])
    assert only_moves_bounds(sources, {"A.java": CODE.replace(old, new).encode()}) is moves
