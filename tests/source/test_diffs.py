import quopri
import subprocess
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pracrepair.errors import EditRejected, UsageError
from pracrepair.project.copy.repository import repository_prefix
from pracrepair.source.diffs import readable_diff, unified_diff
from pracrepair.source.layout import Layout, Module, TestSettings
from pracrepair.source.patch_files import apply_patch, parse_patch
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.values.records import DELETED

PATH = "src/main/mes données/A.java"
BEFORE = 'class A {\n\n\tint x = 1;\n  String s = "é";\n  int y = 2;\n\n}\n'
AFTER = BEFORE.replace("y = 2", "y = 3; // ü")
SOURCES = Sources(
    [SourceFile(PATH, BEFORE.encode(), "UTF-8", "main"), SourceFile("src/test/T.java", b"a\n", "UTF-8", "test")]
)
DIFF = unified_diff(SOURCES, {PATH: AFTER.encode()}).decode()

contents = st.lists(st.sampled_from([b"a\n", b"b\r\n", b"\n", b"\xe9\n", b"\tc", b"-- d\n", b"\x0c\n", b"e\r"])).map(
    b"".join
)


@pytest.fixture
def read(tmp_path):
    roots = {"source_roots": (tmp_path / "src/main",), "test_roots": (tmp_path / "src/test",)}
    folders = dict.fromkeys(("directory", "jdk", "classes"), tmp_path)
    layout = Layout(
        root=tmp_path, modules=(Module(name="m", tests=TestSettings(directory=tmp_path), **roots, **folders),)
    )
    return lambda data, sources=SOURCES, **how: apply_patch(sources, layout, parse_patch(data, "fix.diff"), **how)


@settings(max_examples=60)
@given(before=contents, after=contents, from_the_top=st.booleans())
def test_git_apply_gives_exactly_the_validated_bytes(tmp_path_factory, before, after, from_the_top):
    after += b"x" * (after == before)
    top = tmp_path_factory.mktemp("repository")
    subprocess.run(["git", "init", "-q", top], check=True)
    project = top / "a service"
    (project / PATH).parent.mkdir(parents=True)
    (project / PATH).write_bytes(before)
    diff = unified_diff(
        Sources([SourceFile(PATH, before, "ISO-8859-1", "main")]), {PATH: after}, repository_prefix(project)
    )
    subprocess.run(
        ["git", "apply", "--whitespace=nowarn"], input=diff, cwd=top if from_the_top else project, check=True
    )
    assert (project / PATH).read_bytes() == after


MAIL = "From: a@example.org\nSubject: [PATCH] Mend it\nContent-Transfer-Encoding: quoted-printable\n\n"
SAVED = {
    "as git writes it": DIFF.encode(),
    "with CRLF": DIFF.replace("\n", "\r\n").encode(),
    "with a byte order mark": DIFF.encode("utf-8-sig"),
    "by PowerShell": DIFF.replace("\n", "\r\n").encode("utf-16"),
    "in Windows-1252": DIFF.encode("cp1252"),
    "with trailing blanks trimmed": "\n".join(line.rstrip() for line in DIFF.splitlines()).encode(),
    "with tabs as spaces": DIFF.replace("\tint", "    int").encode(),
    "with no-break spaces": DIFF.replace("\n  ", "\n\xa0 ").encode(),
    "with backslashes and no prefixes": DIFF.replace(" a/", " ")
    .replace(" b/", " ")
    .replace("main/", "main\\")
    .encode(),
    "with a quoted path": DIFF.replace(f"b/{PATH}\t", '"b/src/main/mes donn\\303\\251es/A.java"').encode(),
    "with wrong line numbers": DIFF.replace("@@ -2,", "@@ -40,").encode(),
    "in a chat reply": f"Try this:\n```diff\n{DIFF}```\nGood luck.".encode(),
    "quoted in a reply": "".join(f"> {line}\n" for line in DIFF.splitlines()).encode(),
    "as a mail": MAIL.encode() + quopri.encodestring(f"Why.\n---\n{DIFF}-- \n2.39\n".encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_patch_reads_the_same_however_it_was_saved(read, form):
    assert read(SAVED[form]) == {PATH: AFTER.encode()}


def test_added_lines_take_the_line_endings_of_the_file(read):
    crlf = Sources([SOURCES[PATH].with_data(BEFORE.replace("\n", "\r\n").encode())])
    assert read(DIFF.encode(), crlf) == {PATH: AFTER.replace("\n", "\r\n").encode()}


def test_a_patch_may_add_a_production_class(read):
    changes = {"src/main/B.java": b"class B {}\n"}
    assert read(unified_diff(SOURCES, changes)) == changes


@pytest.mark.parametrize("path", ["src/test/T.java", "src/test/New.java", "pom.xml", "../src/main/Out.java"])
def test_a_patch_to_anything_but_production_code_is_rejected(read, path):
    with pytest.raises(EditRejected, match="only the project's handwritten production Java sources"):
        read(unified_diff(SOURCES, {path: b"b\n"}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Dear all,\n", "holds no unified diff"),
        (DIFF[: DIFF.index("+  int y")], "does not have the lines it announces"),
        (DIFF.replace("3; //", "3;\n//"), "long lines wrapped"),
        (DIFF.replace("x = 1", "x = 9"), "does not match"),
    ],
)
def test_a_damaged_patch_is_refused_with_the_cause(read, text, message):
    with pytest.raises(UsageError, match=message):
        read(text.encode())


NEW = "@@ -0,0 +1 @@\n+class B {}\n"
NEW_FILES = {
    "svn": f"--- src/main/B.java\t(nonexistent)\n+++ src/main/B.java\t(working copy)\n{NEW}",
    "svn 1.6": f"--- src/main/B.java    (revision 0)\n+++ src/main/B.java    (revision 0)\n{NEW}",
    "diff -N": f"--- x/src/main/B.java\t1970-01-01 01:00:00.0 +0100\n+++ y/src/main/B.java\t2020-02-02 10:00:00\n{NEW}",
    "in America": f"--- x/src/main/B.java\t1969-12-31 19:00:00.0 -0500\n+++ y/src/main/B.java\t2020-02-02 1\n{NEW}",
    "on BSD": f"--- x/src/main/B.java\tThu Jan  1 00:00:00 1970\n+++ y/src/main/B.java\tSun Feb  2 2020\n{NEW}",
}


@pytest.mark.parametrize("tool", NEW_FILES)
def test_a_new_file_is_known_however_its_absence_is_written(read, tool):
    assert read((NEW_FILES[tool] + DIFF).encode()) == {"src/main/B.java": b"class B {}\n", PATH: AFTER.encode()}


def test_a_later_patch_of_a_series_may_change_a_new_file(read):
    later = "--- a/src/main/B.java\n+++ b/src/main/B.java\n@@ -1 +1 @@\n-class B {}\n+enum B {}\n"
    assert read((NEW_FILES["svn"] + later).encode()) == {"src/main/B.java": b"enum B {}\n"}


COMMIT = f"From {'0' * 40} Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Mend it\n\n"
STAT = "---\n A.java | 2 +-\n 1 file changed\n\n"
QUOTED = "diff --git a/Old.java b/Old.java\n--- a/Old.java\n+++ b/Old.java\n@@ -1 +1 @@\n-a\n+b\n"
PROPERTY = "\nProperty changes on: .\n______\nAdded: svn:ignore\n## -0,0 +1 ##\n+target\n"
SURROUNDED = {
    "a message that reads like headers": f"{COMMIT}rename from now on\n@@ marks\nBinary files grow\n{STAT}{DIFF}",
    "a message that quotes a diff": f"{COMMIT}Unlike\n{QUOTED}{STAT}{DIFF}-- \n2.39\n",
    "git show": f"commit {'0' * 40}\n\n{textwrap.indent(QUOTED, '    ')}\n{DIFF}",
    "prose": f"I kept the\nrename from last week.\n{DIFF}",
    "a folder's properties": f"Index: .\n--- .\t(revision 1)\n+++ .\t(working copy)\n{PROPERTY}Index: A\n{DIFF}",
    "the file's properties": DIFF + PROPERTY,
    "properties with trailing blanks": DIFF + f"--- .\n+++ .\n{PROPERTY}".replace("\n", " \n"),
    "files dated 1970": DIFF.replace("\t\n", "\t1970-01-01 00:00:01.0 +0000\n"),
}


@pytest.mark.parametrize("form", SURROUNDED)
def test_what_stands_around_a_diff_is_passed_over(read, form):
    assert read(SURROUNDED[form].encode()) == {PATH: AFTER.encode()}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"--- {PATH}\n+++ /dev/null\n@@ -1 +0,0 @@\n-class A {{\n", "lacks some of its lines"),
        (f"copy from {PATH}\ncopy to B.java\n" + DIFF.replace(f"b/{PATH}", "b/B.java"), "line 1: cannot use 'copy"),
        (DIFF.replace("ü", "\x1b[2J"), "control character U.001B"),
    ],
    ids=["partial deletion", "copy", "escape"],
)
def test_a_change_that_cannot_be_judged_is_refused_with_the_cause(read, text, message):
    with pytest.raises(UsageError, match=message):
        read(text.encode())


@pytest.mark.parametrize(("hunks", "content"), [("", BEFORE), (DIFF[DIFF.index("--- ") :], AFTER)])
def test_a_patch_may_rename_a_file(read, hunks, content):
    moved = "src/main/Moved.java"
    text = f"rename from {PATH}\nrename to {moved}\n" + hunks.replace(f"b/{PATH}", f"b/{moved}")
    changes = read(text.encode())
    assert (changes[PATH] is DELETED, changes[moved]) == (True, content.encode())


@pytest.mark.parametrize("path", ["src/test/T.java", "src/test/New.java", "src/test/resources/expected.txt"])
def test_tests_and_their_data_may_change_where_that_is_asked_for(read, path):
    assert read(unified_diff(SOURCES, {path: b"b\n"}), of_tests_too=True) == {path: b"b\n"}


@pytest.mark.parametrize("gone", ["/dev/null", f"{PATH}\t(nonexistent)"])
def test_a_patch_may_delete_a_file(read, gone):
    lines = "".join(f"-{line}\n" for line in BEFORE.splitlines())
    assert read(f"--- {PATH}\t(revision 3)\n+++ {gone}\n@@ -1,7 +0,0 @@\n{lines}".encode()) == {PATH: DELETED}


WORDS = [("GBK", "数量"), ("GBK", "小"), ("Shift_JIS", "表示"), ("Big5", "功能"), ("cp1251", "да"), ("latin-1", "é")]


@pytest.mark.parametrize("known", [True, False], ids=["also in the old lines", "only in the new"])
@pytest.mark.parametrize(("encoding", "word"), WORDS)
def test_hunks_are_read_in_each_files_own_encoding_or_as_an_editor_saved_them(read, encoding, word, known):
    before = f'// {word if known else ""}\nString s = "";\n'
    sources = Sources([SOURCES[PATH], SourceFile("src/main/B.java", before.encode(encoding), encoding, "main")])
    changes = {PATH: AFTER.encode(), "src/main/B.java": before.replace('""', f'"{word}"').encode(encoding)}
    assert read(unified_diff(sources, changes), sources) == changes
    text = readable_diff(sources, changes)
    for saved in (text, text.encode(), text.encode("utf-8-sig"), text.encode("utf-16")):
        assert read(saved, sources) == changes


def test_a_diff_that_a_shell_garbled_is_refused_only_if_it_would_add_garbled_text(read):
    with pytest.raises(EditRejected, match="If a shell garbled its letters"):
        read(DIFF.encode().decode("cp850").replace("donn├®es", "données").encode("utf-16"))
    harmless = DIFF.replace("ü", "u").replace('"é"', '"├®"')
    assert read(harmless.encode("utf-16")) == {PATH: AFTER.replace("ü", "u").encode()}
