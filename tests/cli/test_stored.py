"""`show` and `apply` among the runs of several projects."""

import pytest

from pracrepair.runs import Run
from pracrepair.state import State
from tests.support.command import pracrepair


@pytest.fixture
def sources(tmp_path, monkeypatch):
    """A file in each of two projects. The second project has the later run."""
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path / "home"))
    files = [tmp_path / name / "src" / "A.java" for name in ("first", "second")]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text("old")
        run = Run(file.parents[1].name)
        run.save(State(project=str(file.parents[1]), run=run.id, status="plausible"))
        run.save_patch({"src/A.java": b"old"}, {"src/A.java": b"new"}, b"a diff")
    return files


def test_apply_does_not_guess_between_the_last_run_and_this_projects(sources, tmp_path):
    ran = pracrepair("apply", cwd=sources[0].parent)
    assert (ran.code, [file.read_text() for file in sources]) == (2, ["old", "old"])
    assert f"The last run, second, is on {tmp_path / 'second'}. The last here is first." in ran.stderr
    assert f"Changed src/A.java in {tmp_path / 'second'}" in pracrepair("apply", cwd=tmp_path).stderr
    assert [file.read_text() for file in sources] == ["old", "new"]


def test_a_page_goes_into_a_new_folder_and_is_not_given_a_folders_name(sources, tmp_path):
    ran = pracrepair("show", "--html", "out/page.html", cwd=tmp_path / "first")
    assert "The last here is first." in ran.stderr
    assert "<h1>second: a plausible patch" in (tmp_path / "first/out/page.html").read_text(encoding="utf-8")
    ran = pracrepair("show", "--html", tmp_path)
    assert (ran.code, "is a folder" in ran.stderr) == (2, True)
