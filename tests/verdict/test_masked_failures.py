"""What the text of a patch shows of masking, on the benchmark's patches."""

import pytest

from benchmarks.proofs import CASES, by_text

ONLY_RUNS_TELL = {
    *("the polluter is renamed", "another hour", "another capacity", "the readings are swapped", "volatile alone"),
    *("an atomic get and set", "a latch that nobody opens", "the locks are swapped"),
}


@pytest.mark.parametrize("case", CASES)
def test_no_fix_is_taken_for_masking_and_what_no_run_can_refute_is(case):
    rejected = {name for _, name, objection in by_text(CASES[case]) if objection}
    assert rejected == CASES[case]["masks"].keys() - ONLY_RUNS_TELL


def objection(kind, old, new):
    patch = {"fixes": {"it": [["ListTest", old, new]]}, "masks": {}}
    ((_, _, said),) = by_text({"kind": kind, "classes": {"ListTest": f"@Test public void t() {{ {old} }}"}, **patch})
    return said


@pytest.mark.parametrize(
    ("new", "is_masking"),
    [
        ('assertTrue(keys.contains("tea"));', False),
        ('boolean seen = false; for (String k : keys) { if (k.equals("tea")) seen = true; } assertTrue(seen);', False),
        ("assertTrue(keys.size() > 0);", True),
        ('assertNotNull(keys.contains("tea"));', True),
    ],
)
def test_an_element_of_a_hash_table_may_be_found_by_its_content(new, is_masking):
    assert bool(objection("hash", 'assertEquals("tea", keys.iterator().next());', new)) == is_masking


def test_an_edit_within_a_loop_that_the_test_had_is_no_retry():
    loop = "log.add(1); while (!done.get()) { log.add(1); %s }"
    assert not objection("race", loop % "", loop % "latch.countDown();")


def test_a_fixed_seed_masks_a_fault_of_the_production_code():
    patches = {"fixes": {}, "masks": {"seed": [["Voucher", "new Random()", "new Random(42)"]]}}
    ((_, _, said),) = by_text(CASES["random"] | patches)
    assert "fixes the production code's seed" in said
