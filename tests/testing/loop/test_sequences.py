"""After seeded sequences of edits, `test` fails exactly what a clean build fails, with the same messages."""

import contextlib

import pytest

from tests.support.build_tools import put_on_path
from tests.support.edit_sequences import Player

pytestmark = pytest.mark.jvm


# Gradle's order of classes is the file system's, which may differ between two folders. Its seeds do not end on that.
@pytest.mark.parametrize(("tool", "seeds"), [("Maven", (0, 27, 41)), ("Gradle", (5, 24, 30))], ids=["Maven", "Gradle"])
def test_sequences_of_edits_end_as_clean_builds_do(tmp_path, monkeypatch, tool, seeds):
    if tool == "Gradle":
        put_on_path(monkeypatch, "gradle")
    with contextlib.closing(Player(tmp_path / "mill", tool)) as player:
        played = [player.play(seed) for seed in seeds]
        assert [one.results for one in played] == player.clean_results(played, tmp_path / "clean")
    assert len({str(one.results) for one in played}) == len(seeds)
