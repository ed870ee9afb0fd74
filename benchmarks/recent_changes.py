"""How much likelier a recently changed method is to be the one mended: `python -m benchmarks.recent_changes REPO ...`.

A fix is a commit that says so, changes a test, and changes at most three production files. The mended methods are
compared with the other methods of their packages. The logarithm of the odds ratio is what the ranking should add.
"""

import argparse
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from pracrepair.diagnosis.localisation.evidence import WEIGHTS
from pracrepair.diagnosis.localisation.recent_changes import RECENCY
from pracrepair.project.copy.git import git_text
from pracrepair.source.syntax import Outline

FIX = re.compile(r"\b(fix|bug|wrong|incorrect|NPE|regression)", re.IGNORECASE)
SPANS = sorted(back for back in RECENCY if back)


def fixes(repository: Path, most: int) -> list[tuple[str, list[str]]]:
    found = []
    log = git_text(repository, "log", "--first-parent", "-m", "--name-only", "--format=%x00%H %s", "-3000")
    for entry in log.split("\0")[1:]:
        heading, *paths = entry.split("\n")
        main = [path for path in paths if "src/main/" in path and path.endswith(".java")]
        if FIX.search(heading) and 0 < len(main) <= 3 and any("src/test/" in path for path in paths):
            found.append((heading.split()[0], main))
    return found[:most]


def methods_in(repository: Path, commit: str, path: str) -> dict[str, str]:
    text = git_text(repository, "show", f"{commit}:{path}")
    return {f"{m.owner}#{m.signature}": "".join(text[m.start : m.end].split()) for m in Outline(path, text).methods}


def changed(repository: Path, buggy: str, other: str, folders: list[str]) -> set[str]:
    """The methods of the buggy commit that the other has otherwise."""
    names: set[str] = set()
    for path in git_text(repository, "diff", "--name-only", other, buggy, "--", *folders).splitlines():
        own, others = (methods_in(repository, commit, path) for commit in (buggy, other))
        names.update(name for name in own if own[name] != others.get(name))
    return names


def observations(repository: Path, fix: str, paths: list[str]) -> Iterator[tuple[int | None, bool]]:
    """For each method nearby: within how many commits it had changed, and whether the fix changes it."""
    buggy, folders = f"{fix}^", sorted({f"{PurePosixPath(path).parent}/" for path in paths})
    files = git_text(repository, "ls-tree", "--name-only", buggy, "--", *folders).splitlines()
    mended = changed(repository, buggy, fix, folders)
    recent = {back: changed(repository, buggy, f"{buggy}~{back}", folders) for back in SPANS}
    for path in (file for file in files if file.endswith(".java") and mended):
        for name in methods_in(repository, buggy, path):
            yield next((back for back in SPANS if name in recent[back]), None), name in mended


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--fixes", type=int, default=30, help="the newest of each repository")
    arguments = parser.parse_args()
    chosen = [(folder, *fix) for folder in arguments.repositories for fix in fixes(folder, arguments.fixes)]
    counts = Counter(seen for fix in chosen for seen in observations(*fix))
    unchanged = counts[None, True] + counts[None, False]
    print(f"{len(chosen)} fixes; {counts[None, True]} of {unchanged} unchanged methods mended")
    for back in SPANS:
        cells = [counts[span, is_mended] + 0.5 for span in (back, None) for is_mended in (True, False)]
        weight = math.log(cells[0] / cells[1] / (cells[2] / cells[3]))
        error = 1.96 * math.sqrt(sum(1 / cell for cell in cells))
        figures = f"{counts[back, True]} of {counts[back, True] + counts[back, False]} mended"
        used = WEIGHTS["recent"] * RECENCY[back]
        print(f"Changed within {back}: {figures}; weight {weight:.1f} +/- {error:.1f}; the ranking uses {used:.1f}")


if __name__ == "__main__":
    main()
