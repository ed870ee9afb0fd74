"""The arguments that several commands share."""

from argparse import ArgumentParser


def folder(parser: ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", metavar="PROJECT", help="the project's folder; this one by default")


def project(parser: ArgumentParser) -> None:
    folder(parser)
    words(parser, "--test", "ID", "only these targets: pkg.Class or pkg.Class#method")
    building(parser)


def building(parser: ArgumentParser) -> None:
    build(parser)
    parser.add_argument(
        "--build-arg", dest="build_args", action="append", metavar="ARG", help="passed to Maven or Gradle, such as -Pci"
    )
    confinement = parser.add_mutually_exclusive_group()
    confinement.add_argument(
        "--confine", action="store_true", default=None, help="run patched code in bubblewrap, with no network either"
    )
    confinement.add_argument(
        "--no-confine", dest="protect", action="store_false", default=None, help="run patched code with no protection"
    )


def build(parser: ArgumentParser) -> None:
    parser.add_argument("--build", metavar="TOOL", help="maven, gradle, or a program such as mvn or ./gradlew")


def model(parser: ArgumentParser) -> None:
    parser.add_argument("--model", metavar="NAME", help="NAME or PROVIDER:NAME; `none` searches fix patterns instead")
    base_url(parser)
    switch(parser, "--allow-http", "send the key to another machine even over plain HTTP")
    effort_and_prices(parser)


def base_url(parser: ArgumentParser) -> None:
    parser.add_argument("--base-url", metavar="URL", help="any OpenAI-compatible endpoint")


def effort_and_prices(parser: ArgumentParser) -> None:
    parser.add_argument("--reasoning-effort", metavar="LEVEL", help="none, minimal, low, medium, high, xhigh or max")
    parser.add_argument("--input-price", type=float, metavar="USD", help="your price for a million tokens in")
    parser.add_argument("--cached-input-price", type=float, metavar="USD", help="and for those read from the cache")
    parser.add_argument("--output-price", type=float, metavar="USD", help="and for a million tokens out")


def refinements(parser: ArgumentParser) -> None:
    parser.add_argument("--refinements", type=int, metavar="N", help="further patches in each attempt (3)")


def limits_and_result(parser: ArgumentParser) -> None:
    parser.add_argument("--max-cost", type=float, metavar="USD", help="spend no more than this on the model")
    parser.add_argument("--max-tokens", type=int, metavar="N", help="use no more tokens than this (2,000,000)")
    parser.add_argument("--max-time", type=float, metavar="SECONDS", help="stop looking when the run is this old")
    parser.add_argument("--apply", action="store_true", help="write the patch into the project")
    switch(parser, "--guess", "offer what is found with no model as a patch, and not only as a lead")
    allow_services(parser)
    json(parser)


def allow_services(parser: ArgumentParser) -> None:
    switch(parser, "--allow-services", "let changed code reach the outside servers that the tests use")


def since(parser: ArgumentParser) -> None:
    parser.add_argument("--since", metavar="REF", help="the last commit known to be good")


def from_reports(parser: ArgumentParser) -> None:
    summary = "what failed in CI: JUnit XML (a file, a folder or a zip), or the build's log"
    parser.add_argument("--from", dest="from_reports", action="append", default=[], metavar="PATH", help=summary)


def switch(parser: ArgumentParser, flag: str, summary: str) -> None:
    parser.add_argument(flag, action="store_true", default=None, help=summary)


def json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(parser: ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", metavar="RUN", help="a run's name or a part of it; the last by default")


def words(parser: ArgumentParser, flag: str, name: str, summary: str) -> None:
    parser.add_argument(flag, nargs="+", action="extend", default=[], metavar=name, help=summary)
