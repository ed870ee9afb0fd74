"""The newest JDK, and what Joern cannot read."""

import pytest

from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.project.project import Project
from pracrepair.tools.source_tools import find_method, get_code_of_method
from pracrepair.tools.static_tools import get_callers_of_method, get_def_use_of_variable, get_structure_of_method
from tests.support.build_tools import jdk_home
from tests.support.projects import maven_project

pytestmark = [pytest.mark.jvm, pytest.mark.slow]

FILES = {
    "src/main/java/Old.java": """class Old {
  static int twice(int n) { return 2 * n; }
  static int twice(String s) { return 0; }
  int use(java.util.List<String> all) { /* café */ return twice(all.getFirst().length()) + new Recent(1).size(); }
}""".encode("latin-1"),
    "src/main/java/Recent.java": """import module java.base;
class Recent {
  Recent(int n) {
    if (n < 0) throw new Error();
    super();
  }
  int size() {
    int n = 1;
    if (n > 0) return Old.twice(n);
    return 0;
  }
}""",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_HOME", str(jdk_home(25)))
        folder = maven_project(tmp_path_factory.mktemp("recent"), FILES, release=25, encoding="ISO-8859-1")
        with Project.open(folder) as project, CodeGraph(project) as graph:
            yield graph


def test_a_file_that_joern_drops_is_still_found_and_shown(graph):
    assert find_method(graph, name="size") == "Methods named size:\nsrc/main/java/Recent.java\n  7 Recent#size()"
    assert "\n5     super();" in get_code_of_method(graph, method="Recent#Recent")
    assert get_structure_of_method(graph, method="Recent#size").splitlines()[1:] == [
        "Not in the code graph; read from the syntax alone.",
        "9 if (n > 0)",
        "9   return Old.twice(n)",
        "10 return 0",
    ]


def test_in_a_dropped_file_variables_are_marked_as_not_analysed_and_calls_are_found(graph):
    assert get_def_use_of_variable(graph, method="Recent#size", variable="n").splitlines()[1:] == [
        "Not analysed, so writes and reads may be missing. The name also occurs at:",
        "8 int n = 1;",
        "9 if (n > 0) return Old.twice(n);",
    ]
    assert get_callers_of_method(graph, method="Old#twice(int)").endswith(
        "\n  9 in size: if (n > 0) return Old.twice(n);"
    )
    assert "\n  4 in use: " in get_callers_of_method(graph, method="Recent#size")


def test_calls_resolve_through_the_projects_own_jdk_in_a_latin_1_file(graph):
    sure = [caller for caller in graph.callers(graph.sources.method("Old#twice(int)")) if caller.certain]
    assert sorted((caller.path, caller.line) for caller in sure) == [
        ("src/main/java/Old.java", 4),
        ("src/main/java/Recent.java", 9),
    ]
    assert "Old.java" not in get_callers_of_method(graph, method="Old#twice(String)")
