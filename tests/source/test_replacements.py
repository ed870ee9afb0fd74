import pytest
from hypothesis import given
from hypothesis import strategies as st

from pracrepair.errors import EditRejected
from pracrepair.source.patching import changed_methods, changes_of
from pracrepair.source.replacements import add_imports, replace
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.values.records import Edit

TWINS = """package p;

import java.io.File;
import java.util.Map;

class A {
    int f(int x) {
        return x + 1;
    }

    long f(long x) {
        return x + 1;
    }
}
"""


def source(text, encoding="UTF-8", role="main"):
    return SourceFile("src/A.java", text.encode(encoding), encoding, role)


def patched(file, edits):
    return changes_of(Sources([file]), edits).get(file.path, file.data).decode(file.encoding)


def test_code_that_stands_twice_needs_its_line():
    file = source(TWINS)
    with pytest.raises(EditRejected, match="stands at lines 8, 12"):
        replace(file, "return x + 1;", "return x;")
    edits = replace(file, "return x + 1;", "return x;", 12)
    assert patched(file, edits) == TWINS.replace("x + 1;\n    }\n}", "x;\n    }\n}")
    assert list(map(str, changed_methods(Sources([file]), changes_of(Sources([file]), edits)))) == ["A#f(long)"]


def test_a_miss_returns_the_real_text():
    with pytest.raises(EditRejected, match=r"The file has:\n(.*\n)*11\|     long f\(long x\) \{"):
        replace(source(TWINS), "long f(long y) {", "")


@pytest.mark.parametrize("unit", ["\t", "  ", "    "])
@pytest.mark.parametrize(
    "new",
    [
        "if (x < 0)\n{unit}return 0;\nreturn x + 1;",
        "{unit}{unit}if (x < 0)\n{unit}{unit}{unit}return 0;\n{unit}{unit}return x + 1;",
        "if (x < 0)\n{unit}{unit}{unit}return 0;\n{unit}{unit}return x + 1;",
    ],
    ids=["not indented", "indented", "indented after the first line"],
)
def test_new_lines_take_the_files_indentation_and_line_endings(unit, new):
    file = source(TWINS.replace("    ", unit).replace("\n", "\r\n"))
    edits = replace(file, "return x+1;", new.format(unit=unit.expandtabs(4)), 8)
    guarded = TWINS.replace("(int x) {\n", "(int x) {\n        if (x < 0)\n            return 0;\n")
    assert patched(file, edits) == guarded.replace("    ", unit).replace("\n", "\r\n")


def test_a_replacement_may_begin_further_left_than_the_code_that_it_replaces():
    before = "class A {\n  void f() {\n    if (a) {\n      g();\n      h();\n    }\n  }\n}\n"
    after = "class A {\n  void f() {\n    if (a) {\n      g();\n    }\n    h();\n  }\n}\n"
    file = source(before)
    assert patched(file, replace(file, "      h();\n    }", "    }\n    h();")) == after


def test_line_numbers_copied_from_a_listing_are_ignored_and_an_empty_replacement_deletes_the_line():
    file = source(TWINS)
    assert patched(file, replace(file, "3| import java.io.File;", "")) == TWINS.replace("import java.io.File;\n", "")


@pytest.mark.parametrize("comment", ["// ... rest stays", "/* existing code */", "// unchanged", "..."])
def test_a_comment_that_stands_for_code_is_rejected(comment):
    with pytest.raises(EditRejected, match="stands for code that was left out"):
        replace(source(TWINS), "return x + 1;", f"x++;\n{comment}", 8)


def test_imports_go_in_order_and_only_once():
    file = source(TWINS)
    edits = add_imports(file, ["java.util.List", "import java.util.Map;", "java.awt.Point"])
    imports = [line for line in patched(file, edits).splitlines() if line.startswith("import")]
    assert imports == [f"import java.{name};" for name in ("awt.Point", "io.File", "util.List", "util.Map")]


def test_what_a_wildcard_imports_is_not_imported_again():
    file = source("package p;\n\nimport java.util.*;\n\nclass A {}\n")
    assert [edit.text.strip() for edit in add_imports(file, ["java.util.List", "java.util.regex.Pattern"])] == [
        "import java.util.regex.Pattern;"
    ]


def test_the_first_import_goes_after_the_package():
    file = source("package p;\n\nclass A {}\n")
    assert patched(file, add_imports(file, ["a.B"])) == "package p;\n\nimport a.B;\n\nclass A {}\n"


def test_a_character_that_the_encoding_lacks_is_rejected_with_the_way_out():
    file = source('class A { String s = "é"; }', "ISO-8859-1")
    with pytest.raises(EditRejected, match=r"ISO-8859-1, which has no '\\u20ac'"):
        patched(file, replace(file, '"é"', '"€"'))


@pytest.mark.parametrize(("role", "reason"), [("test", "is test code"), ("generated", "is generated")])
def test_only_handwritten_production_code_may_change(role, reason):
    with pytest.raises(EditRejected, match=reason):
        patched(source(TWINS, role=role), [Edit(path="src/A.java", start=0, end=1, text="")])


def test_edits_that_overlap_apply_not_at_all():
    file = source(TWINS)
    with pytest.raises(EditRejected, match="overlap at line 8"):
        patched(file, replace(file, "x + 1", "x + 2", 8) + replace(file, "x + 1", "x + 3", 8))


@given(
    st.lists(
        st.tuples(st.sampled_from(["", "  ", "\t"]), st.sampled_from(["\n", "\r\n", " \n", " // é\r\n"])), min_size=1
    ),
    st.sampled_from(["UTF-8", "ISO-8859-1", "GBK"]),
    st.booleans(),
    st.data(),
)
def test_a_replacement_changes_its_own_characters_and_no_other_byte(shapes, encoding, final_newline, data):
    text = "".join(f"{margin}call{n}();{ending}" for n, (margin, ending) in enumerate(shapes))
    text = text if final_newline else text.rstrip("\r\n")
    number = data.draw(st.integers(0, len(shapes) - 1))
    file = source(text, encoding)
    changes = changes_of(Sources([file]), replace(file, f"call{number} ( );", "other();"))
    assert changes[file.path] == text.replace(f"call{number}();", "other();").encode(encoding)


@pytest.mark.parametrize(
    ("code", "old", "new", "expected"),
    [
        ("f(MAX_SIZE, DEFAULT_MAX_SIZE, MAX_SIZE_2);", "MAX_SIZE", "N", "f(N, DEFAULT_MAX_SIZE, MAX_SIZE_2);"),
        ("f(n, $n, n$);", "n", "m", "f(m, $n, n$);"),
        ("f(1, 1.5, 0.1);", "1", "2", "f(2, 1.5, 0.1);"),
        ("f(a < b, c <= d, e << 1);", "<", ">", "f(a > b, c <= d, e << 1);"),
        ("List<Set<X>> all;", "Set<X>", "X", "List<X> all;"),
    ],
)
def test_a_quotation_matches_whole_names_numbers_and_operators(code, old, new, expected):
    file = source(code)
    assert patched(file, replace(file, old, new, 1)) == expected


@pytest.mark.parametrize(
    ("code", "old", "message"),
    [
        ("f(DEFAULT_MAX_SIZE);", "MAX_SIZE", "is not in src/A.java"),
        ("f(a >= 0);", "= 0", "is not in src/A.java"),
        ("mid = lo + (hi - lo) / 2;", "lo", "stands twice in line 1"),
        ("f(a + a + a);", "a + a", "stands twice in line 1"),
    ],
)
def test_a_quotation_that_fits_no_place_or_several_edits_none(code, old, message):
    with pytest.raises(EditRejected, match=message):
        replace(source(code), old, "x", 1)


@pytest.mark.parametrize(
    "line",
    [
        "// other cases are handled by the caller",
        "// The rest of the method assumes that x is positive.",
        "/* existing code relies on this order */",
        "// remaining cases cannot overflow",
        "// ... but never below zero",
        'log("see http://... or /* ... */");',
    ],
)
def test_a_comment_that_only_speaks_of_other_code_is_kept(line):
    file = source(TWINS)
    assert line in patched(file, replace(file, "return x + 1;", f"{line}\nreturn x;", 8))


@pytest.mark.parametrize(
    "line",
    [
        "// other cases",
        "// other cases remain the same",
        "// rest of the method is unchanged",
        "// (remaining code omitted for brevity)",
        "// existing logic here",
        "// existing code for parsing",
        "// ... and so on",
        'log("a"); /* other methods ... */',
    ],
)
def test_a_placeholder_is_known_in_its_usual_wordings(line):
    with pytest.raises(EditRejected, match="stands for code that was left out"):
        replace(source(TWINS), "return x + 1;", line, 8)


@pytest.mark.parametrize("control", ["\x1b", "\x07", "\x9b", "\u202e", "\u2066"])
def test_a_replacement_may_keep_a_control_character_and_add_none(control):
    file = source(f'f("{control}", 1);\ng();')
    assert patched(file, replace(file, f'"{control}", 1', f'"{control}", 2')) == f'f("{control}", 2);\ng();'
    with pytest.raises(EditRejected, match=f"control character U.{ord(control):04X}"):
        replace(file, "g();", f"g(); // {control}")
