"""The commands and their flags. Only the standard library is imported, so that `--help` is quick."""

import argparse
import difflib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pracrepair.cli import evaluate, flags
from pracrepair.system.plain_text import visible
from pracrepair.values.variants import VARIANTS

SETTING_FLAGS = (
    *("model", "base_url", "allow_http", "variant", "replay", "pause", "questions", "refinements", "attempts"),
    *("reasoning_effort", "input_price", "cached_input_price", "output_price"),
    *("max_cost", "max_tokens", "max_time", "build", "build_args", "exclude", "confine", "protect"),
    *("first_cause", "require_green", "since", "update_tests", "min_confidence", "guess", "allow_services"),
)
_BUILD_FLAGS_WITH_A_VALUE = {"-s", "--settings", "-gs", "-t", "--toolchains", "-P", "-D", "-pl", "-f", "-x", "-I"}
_EXIT_CODES = """exit codes:
  0    a patch that mends every failure that the run took on
  1    only a lead, a partial patch or none; with --require-green, any test that still fails
  2    bad usage, or nothing to repair
  3    the environment stopped the run; it can be resumed
  130  interrupted; it can be resumed"""


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser, commands = _parsers()
    if not argv or argv[0] not in commands:
        parser.parse_args(argv[:1])  # It prints the help, the version or an error, and exits.
    command = commands[argv[0]]
    args, left = command.parse_known_intermixed_args(list(_joined_build_args(argv[1:])))
    if flag := next((word for word in left if word.startswith("-") and word != "-"), None):
        command.error(f"there is no flag {flag}. {_advice(flag, command)}".rstrip())
    if left:
        command.error(visible(f"unrecognized arguments: {' '.join(left)}"))
    if hasattr(args, "project"):
        _settle_project(args, command)
    return args


def _settle_project(args: argparse.Namespace, command: argparse.ArgumentParser) -> None:
    """Fill in the project. Where other words follow it, the first word is the project only if it is a folder."""
    words: list[str] | None = getattr(args, "patches", getattr(args, "call", None))
    if words is not None and args.project is not None and not _is_folder(args.project):
        words.insert(0, args.project)
        args.project = None
    for flag in ("test", "at", "exclude"):
        if args.project is None and (folder := next(filter(_is_folder, getattr(args, flag, [])[1:]), None)):
            command.error(
                visible(
                    f"{folder} is ambiguous: it could be the project, or one more word for --{flag}. "
                    f"Name the project first, as in `{command.prog} . --{flag} ...`."
                )
            )
    if hasattr(args, "patches") and not words:
        command.error("give a PATCH, before any --test: the path of a unified diff, or - for standard input")
    if hasattr(args, "call") and not words and args.test:
        command.error("give a TOOL, before --test")
    args.project = "." if args.project is None else args.project


def _is_folder(word: str) -> bool:
    return os.path.isdir(word)  # noqa: PTH112 - Path.is_dir raises on a word too long for a name, as a test's may be.


def given_settings(args: argparse.Namespace) -> dict[str, object]:
    return {name: value for name in SETTING_FLAGS if (value := getattr(args, name, None)) not in (None, [])}


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """The program's parser, and each command's."""
    parser = argparse.ArgumentParser(
        prog="pracrepair",
        description="Repair a Java project that has a failing test. Start with `pracrepair fix` in the project.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, handler: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        sub.set_defaults(handler=handler)
        sub.add_argument("--verbose", action="store_true", help="also show each step, the suspects and the traces")
        return sub

    fix = command("fix", "repair:fix", "find the failing tests and repair the code; the diff alone goes to stdout")
    flags.project(fix)
    flags.words(fix, "--at", "PLACE", "the fault's location, if known: File.java:LINE or pkg.Class#method")
    flags.model(fix)
    flags.limits_and_result(fix)
    flags.since(fix)
    flags.from_reports(fix)
    flags.switch(fix, "--first-cause", "repair only the most promising group of failures")
    flags.switch(fix, "--require-green", "exit with 1 unless every failing test is mended")
    fix.add_argument("--min-confidence", choices=("low", "high"), help="with high, offer no patch of low confidence")
    fix.add_argument(
        "--report", metavar="FILE", help="a stack trace or bug report, where no test fails yet; - is stdin"
    )
    flags.switch(fix, "--update-tests", "allow a separate diff for tests that a deliberate change has outdated")
    fix.add_argument("--variant", metavar="NAME", help=f"one of {', '.join(VARIANTS)}")
    fix.add_argument("--questions", type=int, metavar="N", help="questions before each hypothesis (10)")
    flags.refinements(fix)
    fix.add_argument("--attempts", type=int, metavar="N", help="independent attempts (3)")
    flags.switch(fix, "--pause", "ask before patching on a hypothesis, and when passing patches disagree")
    fix.add_argument("--replay", metavar="RUN|FILE", help="feed recorded replies to the real tools; no model is asked")
    flags.words(fix, "--exclude", "PATTERN", "keep these files from the model")

    resume = command("resume", "repair:resume", "go on from a run's last checkpoint")
    resume.add_argument("run", nargs="?", metavar="RUN", help="by default the newest run that can go on")
    flags.model(resume)
    flags.limits_and_result(resume)

    flags.json(command("runs", "stored:runs", "list the stored runs"))
    show = command("show", "stored:show", "tell what a run asked, found and tried")
    flags.run(show)
    form = show.add_mutually_exclusive_group()
    form.add_argument("--html", type=Path, metavar="FILE", help="write a report as one self-contained page")
    form.add_argument("--markdown", action="store_true", help="print a short summary, as for a CI job")
    form.add_argument("--json", action="store_true", help="print one JSON object")
    form.add_argument("--replies", action="store_true", help="print the model's replies, for --replay")
    apply = command("apply", "stored:apply", "write a run's patch into its project")
    flags.run(apply)
    flags.switch(apply, "--guess", "write a lead too: an edit that was found with no model")
    clean = command("clean", "stored:clean", "delete the working copies and code graphs that nothing is using")
    clean.add_argument("--runs", action="store_true", help="delete the stored runs too, with their patches")

    test = command("test", "run_tests:run_tests", "run the tests that your edits can affect, or the named ones")
    flags.project(test)
    test.add_argument("--all", action="store_true", help="run every test, even if no edit can affect it")
    test.add_argument("--watch", action="store_true", help="do so again on every save, with warm JVMs")
    test.add_argument("--under", metavar="CONDITIONS", help="the conditions under which `why` made a flaky test fail")
    flags.json(test)

    why = command("why", "why:why", "tell all that is known of each failure, with no model and no patch")
    flags.project(why)
    flags.since(why)
    flags.from_reports(why)
    flags.json(why)

    locate = command("locate", "examine:locate", "rank the suspicious methods")
    flags.project(locate)
    flags.json(locate)

    inspect = command("inspect", "examine:inspect", "call one of the model's tools, with no model")
    flags.project(inspect)
    inspect.add_argument(
        "call", nargs="*", metavar="TOOL NAME=VALUE", help="as in find_class name=Cart; leave it out to list the tools"
    )
    inspect.add_argument("--patch", metavar="FILE", help="the unified diff that version=patched shows")

    check = command("check", "examine:check", "give the verdict and trace diff for anyone's patches")
    flags.project(check)
    check.add_argument("patches", nargs="*", metavar="PATCH", help="a unified diff, or - for standard input")
    check.add_argument("--quick", action="store_true", help="warm verdicts only: no trace diff, no confirming build")
    flags.from_reports(check)
    flags.allow_services(check)
    flags.json(check)

    review = command("review", "review:review", "show how the working tree behaves otherwise than its merge base")
    flags.folder(review)
    review.add_argument(
        "--base", metavar="REF", help="the branch or commit to compare with; the main branch by default"
    )
    flags.building(review)
    flags.allow_services(review)
    flags.json(review)

    flags.project(command("explore", "examine:explore", "load the project's code graph into Neo4j, to query it"))
    evaluate.add_arguments(command("eval", "evaluate:run", "repair a benchmark's bugs and tabulate the results"))
    flags.project(command("mcp", "serve_mcp:serve", "serve run_tests, the debugger and check to a coding agent"))
    trust = command("trust", "trust:trust", "accept this project's pracrepair.toml as it is now")
    flags.folder(trust)
    doctor = command("doctor", "doctor:doctor", "check the JDK, the build tool, the caches, the endpoint and Neo4j")
    flags.project(doctor)
    flags.model(doctor)
    return parser, commands.choices


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # As slow as all the rest of `--help`.

        print(f"{parser.prog} {version('pracrepair')}")
        parser.exit()


def _advice(flag: str, command: argparse.ArgumentParser) -> str:
    known = re.findall(r"--[a-z-]+", command.format_usage())
    if "--build-arg" in known and flag.startswith(("-D", "-P")):
        return f"For Maven or Gradle, write --build-arg {flag}."
    close = difflib.get_close_matches(flag.partition("=")[0], known, n=1, cutoff=0.7)
    return f"Did you mean {close[0]}?" if close else ""


def _joined_build_args(argv: Sequence[str]) -> Iterator[str]:
    """Join `--build-arg -Pci -Dx=1` into `--build-arg=` words, which argparse would take for flags of ours."""
    previous = ""
    for word in argv:
        short_flag = word.startswith("-") and not word.startswith("--") and word not in ("-", "-h")
        if previous == "--build-arg" or previous in _BUILD_FLAGS_WITH_A_VALUE or (previous and short_flag):
            yield f"--build-arg={word}"
            previous = word
        elif word == "--build-arg":
            previous = word
        else:
            yield word
            previous = ""
    if previous == "--build-arg":
        yield previous
