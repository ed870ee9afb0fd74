"""Which changes to a project let its run go on."""

import os

import pytest

from pracrepair.errors import UsageError
from pracrepair.nodes.project_changes import patterns_of_new_files, record_files
from pracrepair.project.copy.working_copy import fingerprint
from pracrepair.runs import Run
from pracrepair.settings import Settings
from pracrepair.state import State
from tests.support.projects import write_files
from tests.support.shop import PACKER, shop_project

NEW = {"report [1]*.html": "", "out/deep/a.txt": "", "src/main/java/shop/Draft.java": "does not compile", "#a ": ""}


@pytest.fixture(params=["with digests", "with a fingerprint alone"])
def state(request, tmp_path):
    shop_project(tmp_path, {"fix.log": "", "README.md": "", "pracrepair.toml": "", "data/rates.csv": ""})
    for file in tmp_path.rglob("*"):
        os.utime(file, (1e9, 1e9))
    settings = Settings(module=[{"resource_roots": ["./data"]}])
    begun = State(project=str(tmp_path), run=Run.new().id, settings=settings, fingerprint=fingerprint(tmp_path))
    return begun.model_copy(update={"files": record_files(begun)}) if request.param == "with digests" else begun


def write_later(folder, files):
    write_files(folder, files)
    for name in files:  # The clock of files is coarse, and may lag.
        later = (folder / name).stat().st_mtime + 2
        os.utime(folder / name, (later, later))


def test_new_files_are_left_out_so_the_run_sees_the_project_as_it_was(state, tmp_path):
    assert patterns_of_new_files(state) == []
    write_later(tmp_path, NEW)
    assert fingerprint(tmp_path, patterns_of_new_files(state)) == state.fingerprint


def test_a_log_a_document_or_the_settings_may_change(state, tmp_path):
    write_later(tmp_path, {"fix.log": "more", "README.md": "more", "pracrepair.toml": "max_time = 900"})
    assert patterns_of_new_files(state) == []


@pytest.mark.parametrize("path", [PACKER, "pom.xml", "data/rates.csv"])
def test_an_edit_of_code_data_or_the_build_is_refused_by_name(state, tmp_path, path):
    write_later(tmp_path, {path: "edited", "fix.log": "more"})
    with pytest.raises(UsageError, match=f"began: {path} was edited") as refusal:
        patterns_of_new_files(state)
    assert "fix.log" not in str(refusal.value)


@pytest.mark.parametrize("state", ["with digests"], indirect=True)
def test_a_deleted_source_is_refused_by_name(state, tmp_path):
    (tmp_path / PACKER).unlink()
    with pytest.raises(UsageError, match=f"{PACKER} was deleted"):
        patterns_of_new_files(state)
