import pytest

from pracrepair.source.sources import SourceFile
from pracrepair.verdict.weakening import weakenings

BEFORE = "@Test void fee() { assertEquals(5, fee(49)); assertEquals(0.5, rate(), 1e-9); assertTrue(free(50)); }"


def found(old, new):
    assert old in BEFORE
    files = (f"class T {{ {body} }}".encode() for body in (BEFORE, BEFORE.replace(old, new)))
    return list(weakenings(*(SourceFile("T.java", data, "utf-8", "test") for data in files)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("5, fee(49)", "7, fee(74)"),
        ("assertTrue(free(50));", "assertFalse(free(50)); assertTrue(free(75));"),
        ("assertTrue", "assertFalse"),
        ("@Test", "/* not @Disabled */ @Test"),
    ],
)
def test_new_values_and_further_checks_are_no_weakening(old, new):
    assert found(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("assertEquals(5, fee(49));", "", "drops"),
        ("assertEquals(5, fee(49));", "/* assertEquals(5, fee(49)); */", "drops"),
        ("assertEquals(5, fee(49))", "assertNotNull(fee(49))", "drops"),
        ("assertEquals(5, fee(49));", "try { assertEquals(5, fee(49)); } catch (Error e) {}", "catches"),
        ("assertEquals(5", "if (false) assertEquals(5", "condition"),
        ("assertEquals(5", "assumeTrue(false); assertEquals(5", "skipped"),
        ("@Test", "@Disabled @Test", "skipped"),
        ("@Test", "@Test(expected = Error.class)", "skipped"),
        ("@Test", "", "removes a test"),
        ("1e-9", "0.5f", "tolerance"),
        ("5, fee(49)", "5, fee(49), 2", "tolerance"),
        ("5, fee(49)", "fee(49), fee( 49 )", "cannot fail"),
        ("free(50)", "true", "cannot fail"),
    ],
)
def test_each_way_to_check_less_is_named(old, new, told):
    [weakening] = found(old, new)
    assert told in weakening
