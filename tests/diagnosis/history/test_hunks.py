from hypothesis import given
from hypothesis import strategies as st

from pracrepair.diagnosis.history.hunks import edits_of, hunks_undoing, parts_of, undone
from pracrepair.diagnosis.history.narrowing import narrowed
from pracrepair.source.patching import changes_of
from pracrepair.source.sources import SourceFile, Sources

TEXTS = st.lists(st.sampled_from([b"a", b"b", b"c", b"  a", b"", "é".encode()]), min_size=1, max_size=12).map(
    lambda lines: b"".join(line + b"\n" for line in lines)
)


def file_of(today):
    return {"f": SourceFile("f", today, "utf-8", "resource")}


def undo(before, after, today):
    return undone(file_of(today), hunks_undoing("f", before, after, today)).get("f", today)


@given(TEXTS, TEXTS)
def test_undoing_the_last_change_gives_the_file_before_it(before, after):
    assert undo(before, after, after) == before


@given(TEXTS, TEXTS)
def test_the_parts_of_the_hunks_and_their_edits_undo_the_same(before, after):
    files = file_of(after)
    parts = [part for hunk in hunks_undoing("f", before, after, after) for part in parts_of(hunk, after)]
    assert undone(files, parts).get("f", after) == before
    assert changes_of(Sources(files.values()), edits_of(files, parts)).get("f", after) == before


def test_later_work_stays():
    assert undo(b"a\nb\nc\n", b"a\nB\nc\n", b"new\na\nB\nc\nend\n") == b"new\na\nb\nc\nend\n"


def test_todays_line_endings_and_missing_last_newline_stay():
    assert undo(b"a\nb\n", b"a\nB\n", b"a\r\nB") == b"a\r\nb"


def test_a_changed_line_is_apart_from_an_added_one_beside_it():
    today = b"DE=18\nIT=22\n"
    [hunk] = hunks_undoing("f", b"DE=19\n", today, today)
    alone = [undone(file_of(today), [part])["f"] for part in parts_of(hunk, today)]
    assert alone == [b"DE=19\nIT=22\n", b"DE=18\n"]


@given(st.sets(st.integers(0, 19), min_size=1, max_size=4))
def test_narrowing_keeps_exactly_what_is_needed(needed):
    assert set(narrowed(list(range(20)), lambda some: needed <= set(some))) == needed
