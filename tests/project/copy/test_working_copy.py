import os

import pytest

from pracrepair.errors import UsageError
from pracrepair.project.copy import size_limits
from pracrepair.project.copy.slot import Slot, remove_unused_copies
from pracrepair.project.copy.working_copy import copy_project, fingerprint, root_in
from tests.support.projects import contents, write_files


@pytest.fixture
def origin(tmp_path):
    return write_files(tmp_path / "shop", {"pom.xml": "", "src/main/A.java": b"\xef\xbb\xbfcaf\xe9\r\n"})


def copy_of(origin):
    copy_project(origin, origin.parent / "copy")
    return root_in(origin.parent / "copy", origin)


def files_in(root):
    return {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}


def test_the_copy_has_every_input_byte_for_byte_and_no_build_output(origin):
    kept = {"untracked.txt", "build/checkstyle.xml", "src/test/data/pom.xml", "src/test/data/target/expected.txt"}
    left_out = {"pracrepair.toml", ".git/HEAD", "target/A.class", "core/target/B.class"}
    write_files(origin, dict.fromkeys({"core/pom.xml", *kept, *left_out}, ""))
    root = copy_of(origin)
    assert files_in(root) == {"pom.xml", "core/pom.xml", "src/main/A.java", *kept}
    assert (root / "src/main/A.java").read_bytes() == b"\xef\xbb\xbfcaf\xe9\r\n"


def test_gradle_output_is_left_out_but_a_package_named_build_is_not(tmp_path):
    kept = {"settings.gradle.kts", "core/src/main/java/build/A.java"}
    origin = write_files(tmp_path / "shop", dict.fromkeys({*kept, "build/a", "core/build/b", ".gradle/c"}, ""))
    assert files_in(copy_of(origin)) == kept


def test_the_fingerprint_follows_content_and_names_but_not_build_output(origin):
    first = fingerprint(origin)
    write_files(origin, {"target/A.class": "", ".git/index": ""})
    assert fingerprint(origin) == first
    write_files(origin, {"pom.xml": " "})
    second = fingerprint(origin)
    (origin / "src/main/A.java").rename(origin / "src/main/B.java")
    assert len({first, second, fingerprint(origin)}) == 3


def test_no_write_through_a_link_reaches_the_users_files(origin, tmp_path):
    outside = write_files(tmp_path / "outside", {"data.txt": "theirs"})
    (origin / "absolute").symlink_to(origin / "pom.xml")
    (origin / "shared").symlink_to("../outside")
    (outside / "back").symlink_to(origin / "src")
    (origin / "above").symlink_to(tmp_path)
    (origin / "dangling").symlink_to(tmp_path / "absent")
    before = contents(origin), contents(outside)
    root = copy_of(origin)
    assert (root / "shared/data.txt").read_text() == "theirs"
    for name in ("absolute", "shared/data.txt", "shared/back/main/A.java", "dangling"):
        (root / name).write_text("ours")
    assert (contents(origin), contents(outside)) == before
    assert (root / "pom.xml").read_text() == "ours"
    assert not (root / "shared").resolve().is_relative_to(root)
    assert not (root / "above").exists()
    assert not (tmp_path / "absent").exists()


def test_scripts_stay_executable_and_pipes_are_passed_over(origin):
    write_files(origin, {"generate.sh": ""}).joinpath("generate.sh").chmod(0o555)
    os.mkfifo(origin / "pipe")
    root = copy_of(origin)
    assert (root / "generate.sh").stat().st_mode & 0o777 == 0o755
    assert not (root / "pipe").exists()


def test_our_home_inside_the_project_is_not_copied(origin, monkeypatch):
    monkeypatch.setenv("PRACREPAIR_HOME", str(write_files(origin / "cache", {"runs/a": ""})))
    assert "cache/runs/a" not in files_in(copy_of(origin))


def test_a_project_past_the_size_limit_is_refused_before_it_is_read(origin):
    with (origin / "huge.bin").open("wb") as file:
        file.truncate(size_limits.MOST_BYTES + 1)
    with pytest.raises(UsageError, match="more than 4 GB"):
        fingerprint(origin)


def test_a_second_user_of_the_same_content_gets_a_folder_of_its_own():
    first, second = Slot("key"), Slot("key")
    first.release()
    third = Slot("key")
    assert second.folder != first.folder == third.folder
    second.release()
    third.release()


def test_old_copies_are_removed_unless_they_are_open(tmp_path, monkeypatch):
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path))
    old, old_but_open, recent = Slot("a"), Slot("b"), Slot("c")
    for slot in (old, old_but_open):
        os.utime(slot.folder, (0, 0))
    old.release()
    recent.release()
    remove_unused_copies()
    assert [slot.folder.exists() for slot in (old, old_but_open, recent)] == [False, True, True]
    old_but_open.release()
