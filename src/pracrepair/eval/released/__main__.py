"""`python -m pracrepair.eval.released ID FOLDER` makes one bug's project and prints its triggering tests."""

import argparse
import logging
from pathlib import Path

from pracrepair.errors import PracRepairError
from pracrepair.eval.released import make_project, released_bug


def main() -> None:
    parser = argparse.ArgumentParser("python -m pracrepair.eval.released", description="Make a released bug's project.")
    parser.add_argument("id", help="such as Compress-21")
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        bug = released_bug(arguments.id)
        make_project(bug, arguments.folder)
    except PracRepairError as error:
        parser.exit(error.exit_code, f"{error}\n")
    print(*bug.triggering_tests, sep="\n")


if __name__ == "__main__":
    main()
