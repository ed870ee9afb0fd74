"""The commands and their flags. Only the standard library is imported, so that `--help` is quick."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from pracrepair.cli import evaluate
from pracrepair.variants import VARIANTS

SETTING_FLAGS = (
    *("model", "base_url", "variant", "replay", "pause", "questions", "refinements", "attempts"),
    *("max_cost", "max_tokens", "max_time", "build_args", "exclude", "confine"),
)
_BUILD_FLAGS_WITH_A_VALUE = {"-s", "--settings", "-gs", "-t", "--toolchains", "-P", "-D", "-pl", "-f", "-x", "-I"}
_EXIT_CODES = """exit codes:
  0    a plausible patch
  1    none within the budget
  2    bad usage, or nothing to repair
  3    the environment stopped the run; it can be resumed
  130  interrupted; it can be resumed"""


def parse(argv: Sequence[str]) -> argparse.Namespace:
    args = _parser().parse_args(list(_joined_build_args(argv)))
    if getattr(args, "project", "") is None:
        # In `fix --test ID PROJECT`, the flag has taken the project too.
        lists = (getattr(args, name, []) for name in ("test", "at", "exclude"))
        args.project = next((words.pop() for words in lists if words[1:] and Path(words[-1]).is_dir()), ".")
    return args


def given_settings(args: argparse.Namespace) -> dict[str, object]:
    return {name: value for name in SETTING_FLAGS if (value := getattr(args, name, None)) not in (None, [])}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pracrepair",
        description="Repair a Java project that has a failing test. Start with `pracrepair fix` in the project.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, handler: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        sub.set_defaults(handler=handler)
        return sub

    fix = command("fix", "repair:fix", "find the failing tests and repair the code; the diff alone goes to stdout")
    _project(fix, optional=True)
    _words(fix, "--at", "PLACE", "the fault's location, if known: File.java:LINE or pkg.Class#method")
    _model_and_result(fix)
    fix.add_argument("--variant", metavar="NAME", help=f"one of {', '.join(VARIANTS)}")
    fix.add_argument("--questions", type=int, metavar="N", help="questions before each hypothesis (10)")
    fix.add_argument("--refinements", type=int, metavar="N", help="further patches in each attempt (3)")
    fix.add_argument("--attempts", type=int, metavar="N", help="independent attempts (3)")
    fix.add_argument("--pause", action="store_true", default=None, help="ask before patching on a hypothesis")
    fix.add_argument("--replay", metavar="RUN|FILE", help="feed recorded replies to the real tools; no model is asked")
    _words(fix, "--exclude", "PATTERN", "keep these files from the model")

    resume = command("resume", "repair:resume", "go on from a run's last checkpoint")
    resume.add_argument("run", nargs="?", metavar="RUN", help="the newest unfinished run by default")
    _model_and_result(resume)

    _json(command("runs", "stored:runs", "list the stored runs"))
    show = command("show", "stored:show", "tell what a run asked, found and tried")
    _run(show)
    form = show.add_mutually_exclusive_group()
    form.add_argument("--html", type=Path, metavar="FILE", help="write a report as one self-contained page")
    form.add_argument("--markdown", action="store_true", help="print a short summary, as for a CI job")
    form.add_argument("--json", action="store_true", help="print one JSON object")
    form.add_argument("--replies", action="store_true", help="print the model's replies, for --replay")
    _run(command("apply", "stored:apply", "write a run's patch into its project"))
    clean = command("clean", "stored:clean", "delete the working copies and code graphs that nothing is using")
    clean.add_argument("--runs", action="store_true", help="delete the stored runs too, with their patches")

    locate = command("locate", "examine:locate", "rank the suspicious methods")
    _project(locate, optional=True)
    _json(locate)

    inspect = command("inspect", "examine:inspect", "call one of the model's tools, with no model")
    _project(inspect)
    inspect.add_argument("tool", nargs="?", metavar="TOOL", help="leave it out to list the tools")
    inspect.add_argument("arguments", nargs="*", metavar="NAME=VALUE")
    inspect.add_argument("--patch", metavar="FILE", help="the unified diff that version=patched shows")

    check = command("check", "examine:check", "give the verdict and trace diff for anyone's patches")
    _project(check)
    check.add_argument("patches", nargs="+", metavar="PATCH", help="a unified diff, or - for standard input")
    check.add_argument("--quick", action="store_true", help="warm verdicts only: no trace diff, no confirming build")
    _json(check)

    _project(
        command("explore", "examine:explore", "load the project's code graph into Neo4j, to query it"), optional=True
    )
    evaluate.add_arguments(command("eval", "evaluate:run", "repair a benchmark's bugs and tabulate the results"))
    _project(command("mcp", "serve_mcp:serve", "serve locate, the tools and check to a coding agent"), optional=True)
    doctor = command("doctor", "doctor:doctor", "check the JDK, the build tool, the caches, the endpoint and Neo4j")
    _project(doctor, optional=True)
    _model(doctor)
    return parser


def _project(parser: argparse.ArgumentParser, *, optional: bool = False) -> None:
    summary = "the project's folder" + ("; this one by default" if optional else "")
    parser.add_argument("project", nargs="?" if optional else None, metavar="PROJECT", help=summary)
    _words(parser, "--test", "ID", "only these targets: pkg.Class or pkg.Class#method")
    parser.add_argument(
        "--build-arg", dest="build_args", action="append", metavar="ARG", help="passed to Maven or Gradle, such as -Pci"
    )
    parser.add_argument("--confine", action="store_true", default=None, help="run the project's code in bubblewrap")


def _model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="NAME", help="the model's name; `none` searches fix patterns instead")
    parser.add_argument("--base-url", metavar="URL", help="any OpenAI-compatible endpoint")


def _model_and_result(parser: argparse.ArgumentParser) -> None:
    _model(parser)
    parser.add_argument("--max-cost", type=float, metavar="USD", help="spend no more than this on the model")
    parser.add_argument("--max-tokens", type=int, metavar="N", help="use no more tokens than this (2,000,000)")
    parser.add_argument("--max-time", type=float, metavar="SECONDS", help="stop looking for a patch after this long")
    parser.add_argument("--apply", action="store_true", help="write the patch into the project")
    _json(parser)


def _words(parser: argparse.ArgumentParser, flag: str, name: str, summary: str) -> None:
    parser.add_argument(flag, nargs="+", action="extend", default=[], metavar=name, help=summary)


def _json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", nargs="?", default="last", metavar="RUN", help="a run's name or a part of it; the last by default"
    )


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
