"""The graph is built only as far as a question needs, follows edits, and outlasts code that Joern cannot finish."""

import pytest

from pracrepair.cpg_loader import joern
from pracrepair.cpg_loader.usage import parts_folder
from pracrepair.tools.static_tools import get_callers_of_method, get_def_use_of_variable, get_structure_of_method
from pracrepair.workspace.workspace import Workspace

pytestmark = pytest.mark.jvm

NESTED = "n"
for depth in range(14):
    NESTED = f"Optional.of({NESTED}).map(v{depth} -> v{depth} + 1).get()"

FILES = {
    "src/Scale.java": "class Scale {\n  static long weigh(long grams) { return grams; }\n}",
    "src/Till.java": "class Till {\n  long sum() { return Scale.weigh(1); }\n}",
    "src/Lazy.java": "class Lazy {\n  void never() { if (false) Scale.weigh(2); }\n}",
    "src/Slow.java": "class Slow {\n  int slow(int n) { if (n > 0) return 1; return 0; }\n}",
    "src/Deep.java": f"import java.util.*;\nclass Deep {{\n  int deep(int n) {{\n    return {NESTED};\n  }}\n}}",
    "test/TillTest.java": "class TillTest {}",
    "pracrepair.toml": '[[module]]\nsource_roots = ["src"]\ntest_roots = ["test"]\n',
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scale")
    for path, text in FILES.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    with Workspace.open(folder) as workspace:
        workspace.refresh()
        yield workspace


@pytest.fixture(scope="module")
def graph(workspace):
    return workspace.code_graph


def calling_files(graph, method):
    return [row for row in get_callers_of_method(graph, method=method).splitlines() if row.startswith("src/")]


def test_a_question_builds_only_its_files_and_an_edit_only_what_it_touches(workspace, graph):
    def built_by_asking(method, expected):
        before = set(parts_folder().glob("*"))
        assert calling_files(graph, method) == expected
        return len(set(parts_folder().glob("*")) - before)

    def edit(path, old, new):
        file = workspace.project.origin / path
        file.write_text(file.read_text().replace(old, new))
        workspace.refresh()

    # The classes lack the call in Lazy, so it is built beside Scale.
    assert built_by_asking("Scale#weigh", ["src/Lazy.java", "src/Till.java"]) == 2
    edit("src/Slow.java", "return 0", "return (int) Scale.weigh(n)")
    assert built_by_asking("Scale#weigh", ["src/Lazy.java", "src/Slow.java", "src/Till.java"]) == 0
    # A new overload takes the calls of files that were not edited.
    edit("src/Scale.java", "\n}", "\n  static long weigh(int grams) { return grams; }\n}")
    assert calling_files(graph, "Scale#weigh(int)") == ["src/Lazy.java", "src/Slow.java", "src/Till.java"]
    assert calling_files(graph, "Scale#weigh(long)") == []


def test_a_method_whose_types_take_exponential_work_is_still_analysed(graph):
    assert (
        get_def_use_of_variable(graph, method="Deep#deep", variable="n").splitlines()[1] == "3 parameter -> read at 4"
    )


def test_a_file_that_takes_too_long_is_marked_and_the_others_are_answered(graph, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(joern, "FILE_SECONDS", 0)
        assert get_structure_of_method(graph, method="Slow#slow").splitlines()[1:3] == [
            "Not in the code graph; read from the syntax alone.",
            "2 if (n > 0)",
        ]
    assert "Joern did not finish src/Slow.java" in caplog.text
    assert get_structure_of_method(graph, method="Till#sum").splitlines()[1:] == ["2 return Scale.weigh(1)"]
