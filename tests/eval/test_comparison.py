"""A patch and the developers' fix, run on generated programs in a real JVM."""

import pytest

from pracrepair.eval.judge.comparison import compare_with_fix
from pracrepair.workspace.workspace import Workspace
from tests.support import fees
from tests.support.projects import junit_class, main_class, maven_project

pytestmark = [pytest.mark.jvm, pytest.mark.slow]

STACK = "src/main/java/shop/Stack.java"
STACK_CODE = """private final java.util.List<String> items = new java.util.ArrayList<>();
  private final long made = System.nanoTime();
  private int pushes;
  public void push(String item) { BODY }
  public int size() { return items.size(); }"""
STACK_TEST = '@Test public void grows() { Stack s = new Stack(); s.push("a"); assertEquals(1, s.size()); }'


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    files = fees.FILES | main_class("Stack", STACK_CODE.replace("BODY", "")) | junit_class("StackTest", STACK_TEST)
    with Workspace.open(maven_project(tmp_path_factory.mktemp("shop"), files)) as opened:
        opened.refresh()
        yield opened


def sharing(statements):
    return {fees.FEES: fees.FILES[fees.FEES].replace(fees.SHARE, statements).encode()}


def pushing(statements):
    return {STACK: main_class("Stack", STACK_CODE.replace("BODY", statements))[STACK].encode()}


@pytest.mark.parametrize(
    ("patch", "outcome"),
    [
        ("return heads < 1 ? 0 : total / heads;", "agrees"),
        (fees.guard("heads == 0"), "differs"),
        (f"if (heads < 0) throw new IllegalStateException(); {fees.guard('heads == 0')}", "differs"),
    ],
)
def test_results_and_exceptions_are_compared(workspace, patch, outcome):
    fix = sharing(fees.guard("heads <= 0"))
    found = compare_with_fix(workspace, [fees.TARGET], fix, sharing(patch), programs=2000)
    assert found.outcome == outcome
    assert ("share" in found.difference) == (outcome == "differs")


def test_state_is_compared_but_not_a_clock(workspace):
    fix = pushing("items.add(item); pushes++;")
    patches = ("pushes += 1; items.add(item);", "items.add(0, item); pushes++;")
    found = [compare_with_fix(workspace, ["shop.StackTest#grows"], fix, pushing(p), programs=1000) for p in patches]
    assert [one.outcome for one in found] == ["agrees", "differs"]


def test_a_change_that_no_program_shows_is_unreached(workspace):
    fix = sharing(f"if (String.valueOf(total).hashCode() == heads + 1234567) return 1; {fees.SHARE}")
    assert compare_with_fix(workspace, [fees.TARGET], fix, fix, programs=300).outcome == "unreached"


def test_agreement_on_a_few_programs_is_not_enough(workspace):
    fix = sharing(fees.guard("heads <= 0"))
    found = compare_with_fix(workspace, [fees.TARGET], fix, fix, programs=3_000_000, seconds=2)
    assert (found.outcome, found.reached > 0) == ("unreached", True)
