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
        ("shop a.diff --test A#b B#c", "shop", ["a.diff"]),
        ("a.diff b.diff", ".", ["a.diff", "b.diff"]),
        ("-", ".", ["-"]),
        ("missing.diff a.diff", ".", ["missing.diff", "a.diff"]),
    ],
)
def test_check_tells_the_project_from_the_patches(line, project, patches):
    args = parse(["check", *line.split()])
    assert (args.project, args.patches) == (project, patches)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", (".", [])),
        ("shop", ("shop", [])),
        ("find_class name=A", (".", ["find_class", "name=A"])),
        ("get_call_tree", (".", ["get_call_tree"])),
        ("shop --patch a.diff find_class name=A", ("shop", ["find_class", "name=A"])),
        (". find_class name=A --test A#b", (".", ["find_class", "name=A"])),
    ],
)
def test_inspect_tells_the_project_from_the_tool(line, expected):
    args = parse(["inspect", *line.split()])
    assert (args.project, args.call) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fix --tests CartTest", "pracrepair fix: error: there is no flag --tests. Did you mean --test?"),
        ("resume --max-cots=1", "Did you mean --max-cost?"),
        ("locate -Pci", "For Maven or Gradle, write --build-arg -Pci."),
        ("fix shop other", "unrecognized arguments: other"),
        ("check shop", "give a PATCH"),
        ("check --test A#b a.diff", "give a PATCH, before any --test"),
        ("inspect --test A#b get_call_tree", "give a TOOL, before --test"),
        ("fix --test A#b shop", "shop is ambiguous: it could be the project, or one more word for --test"),
        ("fix --exclude vault shop --json", "`pracrepair fix . --exclude ...`"),
        ("check --test A#b shop a.diff", "shop is ambiguous"),
        ("fxi", "invalid choice: 'fxi'"),
        ("-- fix", "pracrepair: error:"),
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


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("fix . --exclude vault shop", {"project": ".", "exclude": ["vault", "shop"]}),
        ("fix --exclude vault shop -- .", {"project": ".", "exclude": ["vault", "shop"]}),
        ("fix --exclude shop", {"project": ".", "exclude": ["shop"]}),
        ("fix --json -- shop", {"project": "shop", "json": True}),
        ("fix --test A#b --json shop --test B", {"project": "shop", "test": ["A#b", "B"]}),
        ("fix --at Cart.java:42 Cart#total", {"project": ".", "at": ["Cart.java:42", "Cart#total"]}),
        ("fix --build-arg -Pci -Dshop.db=h2", {"build_args": ["-Pci", "-Dshop.db=h2"]}),
        ("fix --report -", {"project": ".", "report": "-"}),
        ("show --json 1a2b", {"run": "1a2b", "json": True}),
        ("trust", {"project": "."}),
    ],
)
def test_a_line_with_one_reading_gets_it(line, expected):
    args = parse(line.split())
    assert {name: getattr(args, name) for name in expected} == expected
