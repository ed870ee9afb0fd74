"""The command line as people type it."""

from importlib.metadata import version
from pathlib import Path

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


def make(*files):
    for file in map(Path, files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()


@pytest.mark.parametrize(
    ("line", "files", "message"),
    [
        ("fix --exclude vault billing", ["billing/A.java"], "billing is ambiguous: it could be the project, or one"),
        ("fix --exclude vault billing --json", ["pom.xml", "billing/pom.xml"], "`pracrepair fix . ...`"),
        ("fix --exclude vault billing", ["vault/pom.xml", "billing/pom.xml"], "pattern for --exclude"),
        ("fix --exclude vault {here}/shop", ["pom.xml"], "pattern for --exclude"),
        ("fix --test A#b shop --exclude vault billing", ["billing/A.java"], "billing is ambiguous"),
        ("fix --test A#b shop --at A.java:1 other", ["other/pom.xml"], "shop and other could each be the project"),
        ("locate --test A#b shop", ["pom.xml", "src/test/java/shop/B.java"], "one more name for --test"),
        ("check --test A#b shop a.diff", ["pom.xml", "src/test/java/shop/B.java"], "one more name for --test"),
        ("inspect get_call_tree", ["get_call_tree/pom.xml"], "it could be the project, or a tool"),
    ],
)
def test_a_line_with_two_readings_is_refused_with_both(line, files, message, capsys):
    make(*files)
    with pytest.raises(SystemExit, match="2"):
        parse([word.format(here=Path.cwd()) for word in line.split()])
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "files", "expected"),
    [
        ("fix . --exclude vault shop", ["pom.xml"], {"project": ".", "exclude": ["vault", "shop"]}),
        ("fix --exclude vault shop -- .", ["pom.xml"], {"project": ".", "exclude": ["vault", "shop"]}),
        ("fix --exclude vault .", ["pom.xml"], {"project": ".", "exclude": ["vault"]}),
        ("fix --exclude shop", ["pom.xml"], {"project": ".", "exclude": ["shop"]}),
        ("fix --exclude vault shop", ["shop/pom.xml"], {"project": "shop", "exclude": ["vault"]}),
        ("fix --test A#b shop", ["pom.xml"], {"project": "shop", "test": ["A#b"]}),
        ("fix --at A.java:1 shop", ["pom.xml"], {"project": "shop", "at": ["A.java:1"]}),
        ("check . --test A#b shop a.diff", [], {"project": ".", "test": ["A#b", "shop"], "patches": ["a.diff"]}),
        ("check missing.diff a.diff", [], {"project": ".", "patches": ["missing.diff", "a.diff"]}),
        ("inspect --test A#b get_call_tree", [], {"test": ["A#b"], "tool": "get_call_tree"}),
        ("inspect find_class name=A", ["find_class/A.java"], {"project": ".", "tool": "find_class"}),
        ("inspect find_class A", [], {"project": ".", "tool": "find_class", "arguments": ["A"]}),
    ],
)
def test_a_line_with_one_reading_gets_it(line, files, expected):
    make(*files)
    args = parse(line.split())
    assert {name: getattr(args, name) for name in expected} == expected
