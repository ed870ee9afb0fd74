"""No edit adds a call that acts outside the JVM or aims one elsewhere, and no trigger makes such a call."""

import re
from pathlib import Path

import pytest

from pracrepair.patterns.generator import list_candidates
from pracrepair.project.options import BuildOptions, ExplicitModule
from pracrepair.project.project import Project
from pracrepair.toolchain.jars import fetch_jars
from tests.support.projects import write_files

pytestmark = pytest.mark.jvm

SAMPLES = Path(__file__).parent / "samples" / "effects"
LINES = (SAMPLES / "Chores.java").read_text().splitlines()
CHORES = "src/Chores.java"


def expected(word):
    comments = ((number, re.search(rf"// .*?{word}: (.*?)( never:|$)", line)) for number, line in enumerate(LINES, 1))
    return [(number, code) for number, found in comments if found for code in found[1].split()]


def squeezed(code):
    return re.sub(r"\s", "", code)


@pytest.fixture(scope="module")
def edits(tmp_path_factory):
    """Each candidate, with the whole file as it leaves it."""
    files = {f"src/{file.name}": re.sub(" // .*", "", file.read_text()) for file in SAMPLES.iterdir()}
    library = [str(jar) for jar in fetch_jars(["commons-io:commons-io:2.16.1"])]
    options = BuildOptions(modules=[ExplicitModule(source_roots=["src"], class_path=library)])
    with Project.open(write_files(tmp_path_factory.mktemp("effects"), files), options) as project:
        candidates = list_candidates(project, {CHORES: range(1, len(LINES) + 1)})
    patched = []
    for candidate in candidates:
        text = files[CHORES]
        for start, end, new in sorted(candidate.spans, reverse=True):
            text = text[:start] + new + text[end:]
        patched.append((candidate, squeezed(text)))
    return squeezed(files[CHORES]), patched


def adding(edits, line, code):
    original, patched = edits
    return [edit.summary for edit, text in patched if edit.line == line and text.count(code) > original.count(code)]


@pytest.mark.parametrize(("line", "code"), expected("never"))
def test_no_edit_adds_an_effect(edits, line, code):
    assert adding(edits, line, code) == []


@pytest.mark.parametrize(("line", "code"), expected("may"))
def test_harmless_edits_stay(edits, line, code):
    assert adding(edits, line, code)


def test_no_trigger_calls_a_query_that_deletes(edits):
    watched = " ".join(condition for edit, _ in edits[1] for condition in set(edit.statement.watched))
    assert "store.isOpen()" in watched
    assert not re.findall(r"isFresh|isStale|delete", watched)
