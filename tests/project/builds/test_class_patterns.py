import pytest

from pracrepair.project.builds.class_patterns import USUAL_EXCLUDES, USUAL_INCLUDES, select_classes
from tests.support.projects import write_files

CLASSES = ("TopTest", "a.OneTest", "a.OneTest$Inner", "a.Fixture", "a.b.TestTwo", "a.b.SlowIT", "module-info")


@pytest.mark.parametrize(
    ("includes", "excludes", "expected"),
    [
        (USUAL_INCLUDES, USUAL_EXCLUDES, {"TopTest", "a.OneTest", "a.b.TestTwo"}),
        (["**/*IT.java, OneTest#adds"], [], {"a.OneTest", "a.b.SlowIT"}),
        (["a.b.*"], ["**/Slow*"], {"a.b.TestTwo"}),
        (["**/*.class"], ["a/**"], {"TopTest"}),
        (["%regex[.*(Two|IT).*]"], [], {"a.b.TestTwo", "a.b.SlowIT"}),
        (["*Test", "!Top*", "!OneTest#adds"], [], {"a.OneTest"}),
    ],
)
def test_patterns_select_what_surefire_selects(tmp_path, includes, excludes, expected):
    write_files(tmp_path, {f"{name.replace('.', '/')}.class": "" for name in CLASSES})
    assert set(select_classes([tmp_path], includes, excludes)) == expected
