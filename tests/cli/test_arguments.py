"""The command line as people type it."""

from importlib.metadata import version

import pytest

from pracrepair.cli.arguments import parse


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    (tmp_path / "a.diff").touch()
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("line", "project", "patches"),
    [
        ("shop a.diff b.diff", "shop", ["a.diff", "b.diff"]),
        ("shop --quick a.diff --json -", "shop", ["a.diff", "-"]),
        ("--quick -- shop a.diff", "shop", ["a.diff"]),
        ("shop --quick -- a.diff", "shop", ["a.diff"]),
        ("--test A#b B#c shop a.diff", "shop", ["a.diff"]),
        ("a.diff b.diff", ".", ["a.diff", "b.diff"]),
        ("-", ".", ["-"]),
        ("shoop a.diff", "shoop", ["a.diff"]),
    ],
)
def test_check_tells_the_project_from_the_patches(line, project, patches):
    args = parse(["check", *line.split()])
    assert (args.project, args.patches) == (project, patches)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", (".", None, [])),
        ("shop", ("shop", None, [])),
        ("find_class name=A", (".", "find_class", ["name=A"])),
        ("get_call_tree", (".", "get_call_tree", [])),
        ("shop --patch a.diff find_class name=A", ("shop", "find_class", ["name=A"])),
        ("shop --test A#b find_class name=A", ("shop", "find_class", ["name=A"])),
        ("shoop find_class name=A", ("shoop", "find_class", ["name=A"])),
    ],
)
def test_inspect_tells_the_project_from_the_tool(line, expected):
    args = parse(["inspect", *line.split()])
    assert (args.project, args.tool, args.arguments) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fix --tests CartTest", "pracrepair fix: error: there is no flag --tests. Did you mean --test?"),
        ("resume --max-cots=1", "Did you mean --max-cost?"),
        ("locate -Pci", "For Maven or Gradle, write --build-arg -Pci."),
        ("fix shop other", "unrecognized arguments: other"),
        ("check shop", "give a PATCH"),
    ],
)
def test_a_slip_is_answered_with_what_was_meant(line, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        parse(line.split())
    assert message in capsys.readouterr().err


def test_the_version_is_that_of_the_package(capsys):
    with pytest.raises(SystemExit, match="0"):
        parse(["--version"])
    assert capsys.readouterr().out == f"pracrepair {version('pracrepair')}\n"
