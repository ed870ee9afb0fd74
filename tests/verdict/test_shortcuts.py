import pytest

from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import parse
from pracrepair.verdict import shortcuts
from pracrepair.verdict.revision import Revision

TEST = parse('class T { void t() { assertEquals(4711, f("Lyon", 0)); } }').root_node
FAILURE = "java.lang.NumberFormatException"


def source(body):
    return SourceFile("src/A.java", f"class A {{\nObject f(Object given) {{\n{body}\n}}\n}}".encode(), "UTF-8", "main")


def revision(before, after):
    return Revision(source(before), source(after))


def doubts(before, after):
    return " ".join(map(str, shortcuts.shortcuts_in([revision(before, after)], [TEST], FAILURE)))


@pytest.mark.parametrize(
    ("before", "after", "doubt"),
    [
        ("g();", 'if (s.equals("Lyon")) h(); g();', 'A.java:3: `"Lyon"` is copied from the test'),
        ("g();", "if (n > 0) return 4711; g();", "`4711` is copied from the test"),
        ("g();", 'rates.setProperty("Lyon", rate); g();', '`"Lyon"` is copied from the test'),
        ("g();", 'rates.put(city, "4711"); g();', '`"4711"` is copied from the test'),
        ("g();", "n = 4_711L; g();", "`4_711L` is copied from the test"),
        ("g();", "g(new int[] {4711});", "`4711` is copied from the test"),
        ("g();", "try { g(); } catch (Exception e) {}", "Exception is caught and swallowed"),
        ("g();", "try { g(); } catch (E | NumberFormatException e) { log(e); }", "NumberFormatException is caught"),
        ("if (n < 0) throw new E(); g();", "if (n < 0) n = 0; g();", "the check `throw new E();` was removed"),
        ("g(requireNonNull(s));", "h(s);", "the check `requireNonNull(s)` was removed"),
        ("g(); h();", "g();", "only takes code away"),
        ("if (a && b) g();", "if (a) g();", "only takes code away"),
        ("if (a) { g(); } h();", "if (a) {\n// ... rest of the code\n} k();", "stand for code that was left out"),
        ("if (a) g();", "if (false) g();", "a constant in place of a condition"),
        ("if (a) g();", "if (a || true) g();", "a constant in place of a condition"),
        ("if (a == b) g();", "if (c == c) g();", "a constant in place of a condition"),
        ("n += 4;", "n += 0;", "`n += 0` has no effect"),
    ],
)
def test_a_shortcut_is_named(before, after, doubt):
    assert doubt in doubts(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if (i <= n) g();", "if (i < n) g();"),
        ("g();", "if (n == 0) return 0; g();"),
        ('if (s.equals("Lyon")) g();', 'if (s.equals("Lyon") || t.equals("Lyon")) g();'),
        ("g();", "try { g(); } catch (Exception e) { throw new E(e); }"),
        ("g();", "try { g(); } catch (IOException cannotHappen) {}"),
        ("try { g(); } catch (Exception e) { h(); }", "try { g(); } catch (Exception e) { k(); }"),
        ('if (a) throw new E("old");', 'if (a) throw new E("new");'),
        ("g();\nh();", "h();\ng();"),
        ("g();", "while (true) { if (g()) break; }"),
        ("g(); h();", "if (a) return; g(); h();"),
        ("return g(given);", "if (given == null) return null; return g(given);"),
        ("g(n - 1);", "g(n);"),
        ("g();", 'if (a) throw new E("Lyon"); g();'),
        ("g(4711);", "g(4711); h(4711);"),
        ("n = 4711; if (n > 0) g();", "n = 4711; if (n != 4711) g();"),
        ("g(); // note", "g();"),
    ],
)
def test_an_ordinary_edit_raises_no_doubt(before, after):
    assert doubts(before, after) == ""


@pytest.mark.parametrize(
    ("after", "doubted"),
    [
        ('T a = usual().in("Lyon");', False),
        ('T a = Map.of("Lyon", 5);', True),
        ('T a = usual(); String b = "Lyon";', True),
    ],
)
def test_a_field_may_be_set_to_a_tests_value_but_not_made_to_list_it(after, doubted):
    files = (source("").with_data(f"class A {{ {field} }}".encode()) for field in ("T a = usual();", after))
    assert bool(list(shortcuts.shortcuts_in([Revision(*files)], [TEST], ""))) == doubted
