"""`locate`, `explore`, `inspect` and `check`: the debugger and the judge, with no model."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pracrepair.cli.arguments import given_settings
from pracrepair.cli.explore import explore as serve_graph
from pracrepair.cli.live_line import working
from pracrepair.cli.output import harmless, print_json, show
from pracrepair.cli.results import ranking, ranking_text
from pracrepair.cpg_loader.server import users_neo4j
from pracrepair.diagnosis.failed_runs.reading import read_failed_run
from pracrepair.errors import UsageError
from pracrepair.project.copy.build_top import build_top
from pracrepair.project.integration_tests import with_integration_tests_settled
from pracrepair.report.reviews import check_screen
from pracrepair.settings import existing_folder, load_settings, settings_folder
from pracrepair.source.patch_files import FilePatch, apply_patch, parse_patch
from pracrepair.source.test_names import select_tests
from pracrepair.tools.static_tools import GRAPH_TOOLS
from pracrepair.tools.toolbox import ALL_TOOLS, NEED_NO_FAILURE, find_tool, run_tool
from pracrepair.workspace.investigation import Investigation, starting_focus
from pracrepair.workspace.patch_checks import PatchChecker
from pracrepair.workspace.workspace import Workspace


@contextmanager
def investigation_for(
    args: argparse.Namespace, *, with_tests: bool = True, graph_first: bool = False, focused: bool = False
) -> Iterator[Investigation]:
    """Opens the project for a command.

    With `focused` it starts from the tests that are named, or that failed in the user's last build.
    """
    named = existing_folder(args.project)
    project = build_top(named)
    settings = load_settings(settings_folder(named, project), given_settings(args))
    from_reports = getattr(args, "from_reports", ())
    failed_run = read_failed_run(project, settings.ignore, from_reports) if from_reports else None
    tests = args.test or (failed_run.tests if failed_run else [])
    settings = with_integration_tests_settled(project, settings, tests)
    with Workspace(project, settings) as workspace:
        with working("Following the edits"):
            if graph_first:
                workspace.code_graph.start()
            focus = starting_focus(project, settings, tests, named) if focused else None
            workspace.refresh(focus, with_tests=with_tests)
        yield Investigation(workspace, args.test, focus=focus, failed_run=failed_run)


def locate(args: argparse.Namespace) -> int:
    with investigation_for(args, focused=True) as investigation:
        with working("Finding the failing tests"):
            suspects = investigation.rank_suspects()
        if args.json:
            print_json(
                {
                    "methods": ranking(suspects),
                    "targets": investigation.choose_targets(),
                    "other_failures": investigation.find_causes()[1:],
                }
            )
        else:
            print(harmless(ranking_text(investigation)))
    return 0


def explore(args: argparse.Namespace) -> int:
    with investigation_for(args, with_tests=False) as investigation:
        serve_graph(investigation.project, users_neo4j())
    return 0


def inspect(args: argparse.Namespace) -> int:
    if not args.call:
        for tool in ALL_TOOLS:
            fields = tool.arguments.model_fields.items()
            names = " ".join(f"{name}=" if field.is_required() else f"[{name}=]" for name, field in fields)
            print(f"{tool.name} {names}\n    {tool.description}")
        return 0
    tool, words = find_tool(args.call[0]), args.call[1:]
    if bare := [word for word in words if "=" not in word]:
        raise UsageError(f"Write {bare[0]} as NAME=VALUE. {tool.name} takes {', '.join(tool.arguments.model_fields)}.")
    arguments = dict(word.split("=", 1) for word in words)
    tool.check(arguments)
    if arguments.get("version") == "patched" and not args.patch:
        raise UsageError("version=patched needs a patch. Give one with --patch FILE.")
    patch = _read(args.patch) if args.patch else None
    with_tests = tool not in NEED_NO_FAILURE and not arguments.get("test")
    with investigation_for(
        args, with_tests=with_tests, graph_first=tool in GRAPH_TOOLS, focused=with_tests
    ) as investigation:
        patched = apply_patch(investigation.project.sources, investigation.project.layout, patch) if patch else None
        with working(f"Calling {tool.name}"):
            output = run_tool(investigation, tool, arguments, patched)
        print(harmless(output))
    return 0


def check(args: argparse.Namespace) -> int:
    patches = [(name, _read(name)) for name in args.patches]
    results = []
    with investigation_for(args) as investigation:
        with working("Finding the failing tests"):
            checker = PatchChecker(investigation, quick=args.quick)
            select_tests(args.test, investigation.service.results.known())  # A green suite is no excuse for a typo.
        for name, patch in patches:
            with working(f"Judging {name}"):
                results.append(checker.check(name, patch))
            if not args.json:
                show(check_screen(results[-1], verbose=args.verbose), sys.stdout)
    if args.json:
        print_json({"results": [result.model_dump() for result in results]})
    return 0 if any(result.verdict == "plausible" for result in results) else 1


def _read(name: str) -> list[FilePatch]:
    try:
        return parse_patch(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes(), name)
    except OSError as error:
        raise UsageError(f"Cannot read the patch {name}: {error.strerror}. Give the path of a unified diff.") from None
