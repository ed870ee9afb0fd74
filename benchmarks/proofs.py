"""Whether the proof of a fix tells masking patches from real fixes.

python -m benchmarks.proofs [CASE ...]          each case of proofs.toml by default
python -m benchmarks.proofs --text [CASE ...]   only the rules that read a patch's text, with no JVM
"""

import argparse
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pracrepair.settings import load_settings
from pracrepair.source.sources import SourceFile
from pracrepair.values.records import Reproduction
from pracrepair.verdict.masked_failures import masking_in
from pracrepair.verdict.revision import Revision
from pracrepair.workspace.investigation import investigating
from tests.support.projects import changes, plain_project

CASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
IMPORTS = "".join(f"import java.{name}.*;\n" for name in ("time", "util", "util.concurrent", "util.concurrent.atomic"))
JUNIT = "import static org.junit.Assert.*;\nimport org.junit.*;\n"


def path_of(name: str) -> str:
    return f"src/{'test' if name.endswith('Test') else 'main'}/java/shop/{name}.java"


def files_of(case: dict) -> dict[str, str]:
    return {
        path_of(name): f"package shop;\n{IMPORTS}{JUNIT * name.endswith('Test')}public class {name} {{\n{body}\n}}\n"
        for name, body in case["classes"].items()
    }


def patches_of(case: dict) -> Iterator[tuple[str, str, dict[str, bytes]]]:
    """Yields each patch's label, its name and the files that it changes."""
    for label in ("fixes", "masks"):
        for name, edits in case[label].items():
            changed: dict[str, str] = {}
            for owner, old, new in edits:
                text = changed.get(path_of(owner)) or files_of(case)[path_of(owner)]
                assert old in text, f"{name} does not apply"
                changed[path_of(owner)] = text.replace(old, new, 1)
            yield label, name, changes(changed)


def by_text(case: dict) -> Iterator[tuple[str, str, str]]:
    """Yields each patch's label and name, and why it is rejected if it is."""
    found = Reproduction(kind=case["kind"], under="", culprit="", failed=1, runs=1, at_fault=case.get("at_fault"))
    files = {
        path: SourceFile(path, data, "utf-8", "test" if "/test/" in path else "main")
        for path, data in changes(files_of(case)).items()
    }
    for label, name, changed in patches_of(case):
        revisions = [Revision(files[path], files[path].with_data(data)) for path, data in changed.items()]
        yield label, name, " ".join(masking_in(revisions, found))


def by_proof(case: dict) -> Iterator[tuple[str, str, str]]:
    """The same, from the test's name alone. A test that is not reproduced counts against all its patches."""
    test = f"shop.{case['test']}"
    with tempfile.TemporaryDirectory() as folder:
        project = plain_project(Path(folder), files_of(case))
        with investigating(project, load_settings(project, {"model": "none"}), [test]) as investigation:
            investigation.reproduce_unsteady()
            if not (found := investigation.reproductions.of([test])):
                for label, name, _ in patches_of(case):
                    yield label, name, "not reproduced" if label == "fixes" else ""
                return
            print(f"  {found.kind}, {found.failed} of {found.runs} runs under {found.under or 'no conditions'}")
            validator = investigation.validator_for([test])
            for label, name, changed in patches_of(case):
                verdict = validator.judge(changed)
                assert verdict.outcome != "compilation", f"{name}: {verdict.diagnostics}"
                yield label, name, "" if verdict.outcome == "plausible" else f"{verdict.outcome}: {verdict.diagnostics}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--text", action="store_true")
    args = parser.parse_args()
    right: Counter[str] = Counter()
    every: Counter[str] = Counter()
    for case in args.cases:
        print(case, flush=True)
        for label, name, objection in (by_text if args.text else by_proof)(CASES[case]):
            is_right = bool(objection) == (label == "masks")
            right[label] += is_right
            every[label] += 1
            outcome = " ".join(objection.split())[:200] or "accepted"
            print(f"  {'     ' if is_right else 'WRONG'} {label} {name}: {outcome}", flush=True)
    print(f"Masking patches rejected: {right['masks']} of {every['masks']}")
    print(f"Real fixes accepted: {right['fixes']} of {every['fixes']}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
