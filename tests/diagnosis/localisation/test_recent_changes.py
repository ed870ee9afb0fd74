import subprocess

import pytest

from pracrepair.diagnosis.localisation.recent_changes import recent_changes
from pracrepair.project.copy.working_copy import fingerprint
from pracrepair.source.sources import SourceFile, Sources
from tests.support.projects import write_files

PATH = "src/Café au lait.java"


def git(folder, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def save(project, *lines, commit=True):
    write_files(project, {PATH: "".join(f"{line}\n" for line in lines)})
    if commit:
        git(project, "add", ".")
        git(project, "commit", "-m", "Change")


def changed(project):
    paths = (file.relative_to(project).as_posix() for file in project.rglob("*.java"))
    sources = Sources(SourceFile(path, (project / path).read_bytes(), "UTF-8", "main") for path in paths)
    return {(place.path, place.line): recency for place, recency in recent_changes(project, sources).items()}


@pytest.fixture
def project(tmp_path):
    git(tmp_path, "init")
    return tmp_path / "below the root"


def test_no_repository_gives_no_signal(tmp_path):
    save(tmp_path, "a", commit=False)
    assert changed(tmp_path) == {}


def test_no_commit_or_a_single_one_gives_no_signal(project):
    save(project, "a", commit=False)
    assert changed(project) == {}
    save(project, "a")
    assert changed(project) == {}


def test_newer_changes_count_for_more_and_have_todays_line_numbers(project):
    save(project, "a", "b", "c", "d")
    save(project, "a", "B", "c", "d")
    save(project, "a", "B", "c", "D")
    save(project, "new", "  a", "B", "c", "D", commit=False)
    assert changed(project) == {(PATH, 1): 1.0, (PATH, 3): 0.5, (PATH, 5): 0.8}


def test_a_deletion_marks_the_lines_around_it_and_a_new_file_all_of_its_own(project):
    save(project, "a", "b", "c", "d")
    save(project, "a", "b", "d", commit=False)
    write_files(project, {"New.java": "x"})
    assert changed(project) == {(PATH, 2): 1.0, (PATH, 3): 1.0, ("New.java", 1): 1.0}


def test_a_project_that_the_surrounding_repository_does_not_track_gives_no_signal(project):
    save(project.parent, "a")
    save(project, "b", commit=False)
    assert changed(project) == {}


def test_the_repository_is_left_as_it_was(project):
    save(project, "a")
    save(project, "a", commit=False)
    index = project.parent / ".git/index"
    before = index.read_bytes(), fingerprint(project)
    changed(project)
    assert (index.read_bytes(), fingerprint(project)) == before
