import os
import subprocess
import sys

import pytest

from pracrepair.errors import UsageError
from pracrepair.project.copy import size_limits
from pracrepair.project.copy.working_copy import copy_project, file_digests, fingerprint, root_in
from tests.support.projects import write_files

READ_BY_THE_BUILD = {"generated/A.java", "lib/a.jar", "local.properties", "dumps/keys.p12"}


@pytest.fixture
def origin(tmp_path):
    ignored = "node_modules/\n/dumps/\n/generated/\n/lib/\nlocal.properties\n"
    folder = write_files(tmp_path / "shop", {".gitignore": ignored, **dict.fromkeys(READ_BY_THE_BUILD, "x")})
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    return folder


def add_huge(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as sparse:
        sparse.truncate(size_limits.MOST_BYTES + 1)


def add_many(folder, monkeypatch):
    monkeypatch.setattr(size_limits, "MOST_FILES", 50)
    write_files(folder, {f"{number}/index.js": "" for number in range(50)} | {"bridge/Native.java": ""})


def test_ignored_data_is_left_out_of_a_project_too_large_and_what_builds_read_stays(origin, monkeypatch, caplog):
    add_huge(origin / "dumps/café.hprof")
    add_many(origin / "src/web/node_modules", monkeypatch)
    copy_project(origin, origin.parent / "copy")
    root = root_in(origin.parent / "copy", origin)
    copied = {file.relative_to(root).as_posix() for file in root.rglob("*") if file.is_file()}
    assert copied == set(file_digests(origin)) == {".gitignore", *READ_BY_THE_BUILD}
    [warning] = caplog.messages
    assert warning.endswith("dumps/café.hprof")


def test_a_project_that_fits_keeps_its_ignored_files_and_the_fingerprint_that_stored_runs_have(origin, tmp_path):
    write_files(origin, {"src/web/node_modules/a.js": "a"})
    (origin / "shared").symlink_to(write_files(tmp_path / "outside", {"b.txt": "b"}))
    (origin / "inside").symlink_to("lib/a.jar")
    assert {"src/web/node_modules/a.js", "shared/b.txt"} < set(file_digests(origin))
    assert fingerprint(origin) == "f8f3de2c812dead8"


def test_a_refusal_names_the_limit_the_place_and_a_setting_that_helps(origin, monkeypatch):
    add_huge(origin / "data/raw/all.bin")
    with pytest.raises(UsageError, match=r'more than 4 GB.* ignore = \["/data/raw/all.bin"\]'):
        fingerprint(origin)
    add_many(origin / "docs/site", monkeypatch)
    with pytest.raises(UsageError, match=r'more than 50 files.* ignore = \["/docs/site"\]'):
        fingerprint(origin)
    assert set(file_digests(origin, ["/data/raw/all.bin", "/docs/site"])) == {".gitignore", *READ_BY_THE_BUILD}


def test_ignore_takes_the_patterns_of_gitignore_also_behind_links(tmp_path):
    outside = write_files(tmp_path / "outside", {"big/a": "", "small/a": ""})
    origin = write_files(tmp_path / "shop", dict.fromkeys(["a.log", "b/c.log", "b/keep.log", "b/data", "data/d"], ""))
    (origin / "shared").symlink_to(outside)
    (origin / "volume").symlink_to(write_files(tmp_path / "volume", {"a": ""}))
    ignore = ["*.log", "!keep.log", "data/", "/shared/big", "volume/"]
    assert set(file_digests(origin, ignore)) == {"b/keep.log", "b/data", "shared/small/a"}
    with pytest.raises(UsageError, match="The setting `ignore` takes patterns"):
        fingerprint(origin, ["data\\"])


def test_a_folder_that_cannot_be_read_is_passed_over(tmp_path):
    write_files(tmp_path, {"pom.xml": "", "pgdata/a": "", "names-only/a": ""})
    (tmp_path / "pgdata").chmod(0)
    (tmp_path / "names-only").chmod(0o444)
    # Root reads everything, unless it gives up the right to.
    unprivileged = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    script = "import pathlib, pracrepair.project.copy.working_copy as w; print(*w.file_digests(pathlib.Path()))"
    listed = subprocess.run([*unprivileged, sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert listed.stdout == "pom.xml\n", listed.stderr
