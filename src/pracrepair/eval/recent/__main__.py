"""`python -m pracrepair.eval.recent` mines bugs, splits a file of them, or makes one bug's project."""

import argparse
import logging
from pathlib import Path

from pracrepair.errors import PracRepairError, UsageError
from pracrepair.eval.recent.manifest import HALVES, Manifest, packaged_manifest, read_manifest
from pracrepair.eval.recent.mining import mine
from pracrepair.eval.recent.pair import Pair


def _mine(arguments: argparse.Namespace) -> None:
    if arguments.verbose:
        logging.getLogger("pracrepair.eval.recent").setLevel(logging.DEBUG)
    before = read_manifest(arguments.out) if arguments.out.exists() else Manifest()
    before.write(arguments.out)  # A file that cannot be written should show before the work is done.
    after = mine(arguments.artifact, arguments.old, arguments.new, before)
    after.write(arguments.out)
    print(f"Bugs found: {len(after.bugs) - len(before.bugs)}. {arguments.out} now holds {len(after.bugs)}.")


def _split(arguments: argparse.Namespace) -> None:
    manifest = read_manifest(arguments.file)
    if arguments.most is not None:
        if arguments.most < 1:
            raise UsageError("--most must be 1 or more.")
        manifest = manifest.capped(arguments.most)
    for half in HALVES:
        part = manifest.only(half)
        part.write(arguments.folder / f"{half}.json")
        print(f"{half}: {len(part.bugs)}")


def _project(arguments: argparse.Namespace) -> None:
    manifest = read_manifest(arguments.data) if arguments.data else packaged_manifest()
    bug = manifest.bug(arguments.id)
    Pair.of(bug, manifest).make_project(bug.triggering_tests, arguments.folder)
    print(*bug.triggering_tests, sep="\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m pracrepair.eval.recent", description="Real bugs from two releases.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    mining = commands.add_parser("mine", help="find the bugs of one release that another mends")
    mining.add_argument("artifact", metavar="GROUP:ARTIFACT")
    mining.add_argument("old", metavar="OLD", help="the buggy version")
    mining.add_argument("new", metavar="NEW", help="a later version")
    mining.add_argument("--out", required=True, type=Path, metavar="FILE", help="the bugs are added to this file")
    mining.add_argument("--verbose", action="store_true", help="name each failing test, and say what became of it")
    mining.set_defaults(run=_mine)

    splitting = commands.add_parser("split", help="write each half of a file of bugs to a file of its own")
    splitting.add_argument("file", type=Path, metavar="FILE")
    splitting.add_argument("folder", type=Path, metavar="FOLDER")
    splitting.add_argument("--most", type=int, metavar="N", help="keep only the first N bugs of each library")
    splitting.set_defaults(run=_split)

    making = commands.add_parser("project", help="make one bug's Maven project, and print its triggering tests")
    making.add_argument("id", metavar="ID", help="such as Lang-r3")
    making.add_argument("folder", type=Path, metavar="FOLDER", help="a new or empty folder")
    making.add_argument("--data", type=Path, metavar="FILE", help="a file of mined bugs (the packaged ones)")
    making.set_defaults(run=_project)
    return parser


def main() -> None:
    parser = _parser()
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        arguments.run(arguments)
    except PracRepairError as error:
        parser.exit(error.exit_code, f"{error}\n")
    except OSError as error:
        parser.exit(UsageError.exit_code, f"Cannot use {error.filename}: {error.strerror}.\n")


if __name__ == "__main__":
    main()
